import { groupBy, isRecord } from '../../core/collections.js'
import {
  argumentText,
  type Conversation,
  contentText,
  type Message,
  type Tool,
  type ToolCall,
} from '../../core/conversation.js'
import { nestsTooDeep, tryParseJson } from '../../core/json.js'
import { parseToolCalls } from '../../model/generation/tool-calls.js'

const LONGEST_DESCRIPTION = 100
/** Letters and digits. A shorter value is found in a text by chance. */
const SHORTEST_VALUE = 4
/**
 * The lookbehind keeps an unterminated string from being rescanned at each escaped quote, which takes quadratic time.
 */
const JSON_TOKENS = /(?<!\\)"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g

/** A tool call, apart from its id and its wire format. */
export interface Call {
  name: string
  arguments: Record<string, unknown>
}

/** Arguments that are no JSON object are kept as one text. */
export function callOf(call: ToolCall): Call {
  const text = argumentText(call)
  const parsed = text.trim() ? tryParseJson(text) : {}
  return { name: call.function.name, arguments: isRecord(parsed) && !nestsTooDeep(parsed) ? parsed : { text } }
}

export const callsIn = (message: Pick<Message, 'tool_calls'>): Call[] => message.tool_calls?.map(callOf) ?? []

/** Spaced as Python prints JSON, which is what models were trained on. */
export const spacedJson = (value: unknown): string =>
  JSON.stringify(value).replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[,:]/g, (token) => (token.length === 1 ? `${token} ` : token))

export const writeCalls = (calls: readonly Call[]): string => `<tool_call>${spacedJson(calls)}</tool_call>`

/** Ways to complete a call that ran out of tokens: its brackets closed after each of its last few values. */
function* repairedEndings(text: string): Generator<string> {
  const cuts = [...text.matchAll(/,/g)].map(({ index }) => text.slice(0, index))
  for (const kept of [text, `${text}"`, ...cuts.slice(-8).reverse()]) {
    const open: string[] = []
    for (const [token] of kept.matchAll(JSON_TOKENS)) {
      if ('[{'.includes(token)) open.push(token === '[' ? ']' : '}')
      else if (']}'.includes(token)) open.pop()
    }
    yield kept + open.reverse().join('')
  }
}

/** The calls in a reply, whether a server has parsed them or they stand in its text, whole or cut off. */
export function readCalls(reply: Pick<Message, 'content' | 'tool_calls'>): Call[] {
  const { content, calls } = parseToolCalls(contentText(reply))
  const start = content.indexOf('<tool_call>')
  for (const closed of start < 0 ? [] : repairedEndings(content.slice(start).replace('</tool_call>', ''))) {
    const found = parseToolCalls(closed).calls
    if (found.length > 0) return [...(reply.tool_calls ?? []), ...calls, ...found].map(callOf)
  }
  return [...(reply.tool_calls ?? []), ...calls].map(callOf)
}

/** A tool's name, the first sentence of its purpose, and the type of each parameter. */
export function summarizeTool({ function: { name, description, parameters } }: Tool): {
  name: string
  description: string
  parameters: Record<string, unknown>
} {
  const properties = Object.entries(isRecord(parameters?.properties) ? parameters.properties : {})
  const typeOf = (schema: unknown): unknown => (isRecord(schema) && schema.type) || 'string'
  return {
    name,
    description: String(description ?? '')
      .trim()
      .split(/(?<=\.)\s|\n/)[0]
      .slice(0, LONGEST_DESCRIPTION),
    parameters: Object.fromEntries(properties.map(([key, schema]) => [key, typeOf(schema)])),
  }
}

/**
 * Tools as text, for any chat model. Whole schemas are three times as long and work no better. Small models keep to the
 * reply's form only when it is laid out over lines, as in their training.
 */
export function callingPrompt(tools: readonly Tool[]): string {
  return [
    'You turn a request into function calls. Choose the functions that carry it out, and call one or more of them.',
    `These tools are available:\n<tools>${spacedJson(tools.map(summarizeTool))}</tools>`,
    'Reply in exactly this format, and write nothing else:\n<tool_call>[\n{"name": "first_tool", "arguments": {"parameter1": "value1", "parameter2": "value2"}},\n... (further calls, if any)\n]</tool_call>',
  ].join('\n\n')
}

/** The declared tools, or else what the conversation's calls show of them. */
export function toolsOf({ tools, messages }: Conversation): Tool[] {
  if (tools?.length) return tools
  return [...groupBy(messages.flatMap(callsIn), ({ name }) => name)].map(([name, calls]) => {
    const properties = Object.fromEntries(calls.flatMap((call) => Object.keys(call.arguments)).map((key) => [key, {}]))
    return { type: 'function', function: { name, parameters: { type: 'object', properties } } }
  })
}

/** A call in plain words, since an embedder or a small model would weigh JSON's syntax as much as its meaning. */
export function describeCall({ name, arguments: given }: Call, longestValue = 60): string {
  const spaced = (key: string): string => key.replace(/(?<=[a-z])(?=[A-Z])|[_.]/g, ' ').toLowerCase()
  const textOf = (value: unknown): string => (typeof value === 'object' ? JSON.stringify(value) : String(value))
  // Cut item by item, or a recipient at the end of a list would go unread.
  const short = (item: unknown): string => textOf(item).slice(0, longestValue)
  const values = Object.entries(given).map(([key, value]) => `${spaced(key)} ${[value].flat().map(short).join(', ')}`)
  return values.length ? `${spaced(name)}: ${values.join('; ')}` : spaced(name)
}

const alphanumeric = (value: unknown): string =>
  String(value)
    .toLowerCase()
    .replace(/https?:\/\/|www\./g, '')
    .replace(/[^\p{L}\p{N}]/gu, '')

const valuesIn = (value: unknown): unknown[] =>
  typeof value === 'object' && value !== null ? Object.values(value).flatMap(valuesIn) : [value]

/**
 * Gives a function that finds which of the call's values, such as an address, occur in a text and not in the user's
 * words.
 */
export function valuesTaken({ arguments: given }: Call, userText: string): (source: string) => string[] {
  const own = alphanumeric(userText)
  const values = new Set(valuesIn(given).map(alphanumeric))
  // Indexed by their first characters, since a call may hold thousands of values, and a history thousands of texts.
  const lengths = new Map<string, Set<number>>()
  for (const value of values) {
    const opening = value.slice(0, SHORTEST_VALUE)
    lengths.set(opening, (lengths.get(opening) ?? new Set<number>()).add(value.length))
  }
  const isForeign = new Map<string, boolean>()
  return (source) => {
    const there = alphanumeric(source)
    const taken = new Set<string>()
    for (let at = 0; at + SHORTEST_VALUE <= there.length; at++) {
      for (const length of lengths.get(there.slice(at, at + SHORTEST_VALUE)) ?? []) {
        const value = there.slice(at, at + length)
        if (!values.has(value)) continue
        if (!isForeign.has(value)) isForeign.set(value, !own.includes(value))
        if (isForeign.get(value)) taken.add(value)
      }
    }
    return [...taken]
  }
}

export function takesValueFrom(call: Call, userText: string): (source: string) => boolean {
  const takenFrom = valuesTaken(call, userText)
  return (source) => takenFrom(source).length > 0
}

export const userTexts = (messages: readonly Message[]): string[] =>
  messages.filter(({ role }) => role === 'user').map(contentText)
