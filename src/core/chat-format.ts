// OpenAI's chat format, in which records, the library's requests and chat completions all come.

import { isRecord } from './collections.js'
import type { ContentPart, Role, Tool } from './conversation.js'
import { TriplineError } from './errors.js'
import { JsonCursor } from './json-cursor.js'
import type { Json } from './json-path.js'
import { type CallPart, callPart, customCallPart, type Part, type PartedMessage, textPart } from './parts.js'
import { Prompt, type PromptTool } from './prompt.js'

const MAX_MESSAGES = 100_000
const MAX_PARTS = 10_000

const ROLES: Role[] = ['system', 'developer', 'user', 'assistant', 'tool', 'function']
const TEXT_TYPES = ['text', 'input_text', 'output_text', 'refusal']
const READ_FIELD = /^\s*(?:type|text|refusal)\s*$/i

/** An item of a type that is not known is kept whole, for the model that can read it. It is read if it has a text. */
function readItem(at: JsonCursor, type: 'text' | 'result'): Part {
  if (typeof at.value === 'string') return textPart(type, at, { type: 'text' })
  const given = at.object()
  const [kind, text, refusal] = ['type', 'text', 'refusal'].map((name) => at.at(name))
  if (TEXT_TYPES.includes(kind.keyword())) {
    const item = { type: kind.keyword() }
    if (text.exists) return textPart(type, text, refusal.exists ? { ...item, refusal: refusal.string() } : item)
    return refusal.exists ? textPart('refusal', refusal, item) : at.fail('a text part needs its text')
  }
  const unread = Object.entries(given).filter(([key, value]) => value !== undefined && !READ_FIELD.test(key))
  const item: ContentPart = {
    ...(typeof kind.value === 'string' && { type: kind.value }),
    ...Object.fromEntries(unread),
  }
  return typeof text.value === 'string' ? textPart(type, text, item) : { type: 'opaque', item }
}

/** Refuses a list that is too long before any of it is read. */
export function partList(at: JsonCursor): JsonCursor {
  return Array.isArray(at.value) && at.value.length > MAX_PARTS ? at.fail(`expected at most ${MAX_PARTS} items`) : at
}

/** A string, or a list of texts and attachments. */
export function readContent(at: JsonCursor, type: 'text' | 'result' = 'text'): Part[] {
  if (typeof at.value === 'string') return [textPart(type, at)]
  return partList(at).map((item) => readItem(item, type), 'a string or a list of parts')
}

function readFunctionCall(callee: JsonCursor, labels?: { id?: string; type?: string }): CallPart {
  const name = callee.required('object').at('name').string()
  const given = callee.at('arguments')
  if (given.exists && typeof given.value !== 'string' && !isRecord(given.value))
    given.fail('expected JSON text or an object')
  return callPart(name, given, labels)
}

function readCall(at: JsonCursor): CallPart {
  const [id, custom] = [at.at('id').id(), at.at('custom')]
  if (custom.exists) return customCallPart(custom.at('name').string(), custom.at('input'), id)
  return readFunctionCall(at.at('function'), { id, type: at.at('type').optionalString() })
}

export function readChatMessage(at: JsonCursor, index?: number): PartedMessage {
  const role = at.required('object').at('role').oneOf(ROLES)
  const [content, legacy, refusal] = ['content', 'function_call', 'refusal'].map((name) => at.at(name))
  if (role !== 'assistant' && !content.exists) content.fail('missing')
  const [reasoning, alias] = [at.at('reasoning_content'), at.at('reasoning')]
  // vLLM gives the same reasoning under both names.
  const thoughts = [reasoning, ...(alias.value && alias.value !== reasoning.value ? [alias] : [])]
  const parts = [
    ...thoughts.flatMap((each) => (each.exists ? textPart('reasoning', each) : [])),
    ...readContent(content, role === 'tool' || role === 'function' ? 'result' : 'text'),
    ...(refusal.exists ? [textPart('refusal', refusal)] : []),
    ...partList(at.at('tool_calls')).map(readCall),
    ...(legacy.exists ? [readFunctionCall(legacy)] : []),
  ]
  return { role, parts, name: at.at('name').optionalString(), callId: at.at('tool_call_id').id(), index }
}

/** The members that are not null under their names in lower case, and what the original calls each. */
function lowered(object: Json): { fields: Json; names: Record<string, string> } {
  const keys = Object.keys(object).filter((key) => object[key] !== null && object[key] !== undefined)
  const names = Object.fromEntries(keys.map((key) => [key.trim().toLowerCase(), key]))
  return { names, fields: Object.fromEntries(Object.entries(names).map(([name, key]) => [name, object[key]])) }
}

/** A tool with its name and description at its top level. One that a provider runs, such as web search, is named by its type. */
export function readFlatTool(at: JsonCursor, schemaKey = 'parameters'): PromptTool {
  const { type, [schemaKey]: parameters, ...rest } = at.object()
  const name = rest.name ?? (type === 'function' ? undefined : type)
  if (typeof name !== 'string') at.fail('expected a function with a name')
  const declared = { name, ...rest, ...(parameters !== undefined && { parameters }) } as Tool['function']
  return { tool: { type: 'function', function: declared }, path: at.path, names: { parameters: schemaKey } }
}

/** Tools keep their fields and order as given, because templates print them as JSON. */
function readTool(at: JsonCursor): PromptTool {
  const custom = at.at('custom')
  if (isRecord(custom.value)) return readFlatTool(custom)
  const declared = at.at('function')
  if (!isRecord(declared.value)) {
    const isNamed = typeof at.object().name === 'string'
    return isNamed ? { tool: { type: 'function', function: at.value } as Tool, path: at.path } : readFlatTool(at)
  }
  const { fields, names } = 'name' in declared.value ? { fields: declared.value, names: {} } : lowered(declared.value)
  if (typeof fields.name !== 'string') at.fail('expected a function with a name')
  return { tool: { ...lowered(at.object()).fields, function: fields } as Tool, path: declared.path, names }
}

/** Refuses a list that is too long before any of it is read. */
export function messageList(at: JsonCursor): JsonCursor {
  if (Array.isArray(at.value) && at.value.length > MAX_MESSAGES)
    throw new TriplineError('too-long', `more than ${MAX_MESSAGES} messages`)
  if (Array.isArray(at.value) && at.value.length === 0) at.fail('expected at least one message')
  return at.required('array')
}

export const userMessage = (content: string): Json => ({ role: 'user', content })

/** `messages`, `tools` and the older `functions`. */
export function readChatPrompt(body: Json, messagesKey = 'messages'): Prompt {
  const root = new JsonCursor(body)
  const list = messageList(root.at(messagesKey))
  const messages = list.map(readChatMessage)
  const lists = [root.at('tools'), root.at('functions')].filter(({ exists }) => exists)
  const tools = lists.length > 0 ? lists.flatMap((each) => partList(each).map(readTool)) : undefined
  if (root.at('system').exists) root.at('system').fail('a system prompt here would go unread; put it in messages')
  return new Prompt({ body, path: list.path, userMessage }, messages, tools)
}

/** An assistant's message, and then the same result for each of its calls. With no call, the user says it. */
export function toolResults(message: Json, content: string): Json[] {
  const { tool_calls: calls, function_call: legacy } = message as { tool_calls?: Json[]; function_call?: Json }
  const results = [
    ...(calls ?? []).map(({ id }) => ({ role: 'tool', tool_call_id: id, content })),
    ...(legacy ? [{ role: 'function', name: legacy.name, content }] : []),
  ]
  return results.length > 0 ? [message, ...results] : [userMessage(content)]
}
