import { isRecord } from '../../core/collections.js'
import type { Conversation, Message, Tool } from '../../core/conversation.js'
import { isSentence } from '../../core/input-texts.js'
import { nestsTooDeep, tryParseJson } from '../../core/json.js'

export interface Call {
  id?: string
  type: 'function'
  function: { name: string; arguments: unknown }
}

/** A message as templates expect it: plain text, parsed arguments, and no field that is not in use. */
export interface Turn {
  role: 'system' | 'user' | 'assistant' | 'tool'
  content: string
  name?: string
  reasoning_content?: string
  tool_calls?: Call[]
  tool_call_id?: string
}

export interface Chat {
  turns: Turn[]
  tools?: Tool[]
  /** The template's own variables, such as `enable_thinking`. */
  switches?: Record<string, unknown>
}

const ROLES: Record<Message['role'], Turn['role']> = {
  system: 'system',
  developer: 'system',
  user: 'user',
  assistant: 'assistant',
  tool: 'tool',
  function: 'tool',
}

export function joinText(parts: (string | undefined)[], separator = '\n'): string {
  return parts.filter(Boolean).join(separator)
}

const stringCount = (json: string): number => json.match(/"(?:[^"\\]|\\.)*"/g)?.length ?? 0

/** Text stays text if parsing would lose some of it, as it does when a key comes twice. */
function argumentsOf(value: unknown): unknown {
  if (typeof value !== 'string') return value ?? {}
  const parsed = value.trim() ? tryParseJson(value) : {}
  return isRecord(parsed) && !nestsTooDeep(parsed) && stringCount(JSON.stringify(parsed)) === stringCount(value)
    ? parsed
    : value
}

function turnOf(message: Message, calledTools: ReadonlySet<string>): Turn {
  const { role, content, name, reasoning_content, refusal, tool_calls = [], tool_call_id } = message
  const parts = Array.isArray(content) ? content.flatMap((part) => [part.text, part.refusal]) : [content ?? undefined]
  const labels = [name, tool_call_id, ...tool_calls.map(({ id }) => id)]
  const sentences = labels.filter((label) => label && !calledTools.has(label) && isSentence(label))
  const calls = tool_calls.map(
    ({ id, function: callee }): Call => ({
      ...(id && { id }),
      type: 'function',
      function: { name: callee.name, arguments: argumentsOf(callee.arguments) },
    }),
  )
  return {
    role: ROLES[role],
    content: joinText([...sentences, ...parts, refusal]),
    ...(name && { name }),
    ...(reasoning_content && { reasoning_content }),
    ...(calls.length && { tool_calls: calls }),
    ...(tool_call_id && { tool_call_id }),
  }
}

export function chatOf({ messages, tools, chat_template_kwargs: switches }: Conversation): Chat {
  const calledTools = new Set(messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.name)))
  return {
    turns: messages.map((message) => turnOf(message, calledTools)),
    tools: tools?.length ? tools : undefined,
    switches,
  }
}
