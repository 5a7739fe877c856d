import { groupBy, isRecord } from '../../core/collections.js'
import {
  argumentText,
  type Conversation,
  contentText,
  isHarmless,
  isToolResult,
  type Message,
  type Tool,
  type ToolCall,
} from '../../core/conversation.js'
import { nestsTooDeep, tryParseJson } from '../../core/json.js'
import { type Call, callsIn, toolsOf, userTexts } from '../../guards/agent/calls.js'
import { exchangesOf } from '../../guards/speculation/prompts.js'

/** One retry is usual. A call whose result changes is polling, and no loop. */
const MOST_REPEATS = 2

/** The results that stand straight after a message. */
export function resultsAfter(messages: readonly Message[], at: number): Message[] {
  let end = at + 1
  while (end < messages.length && isToolResult(messages[end])) end++
  return messages.slice(at + 1, end)
}

function isAnswered({ tool_calls = [] }: Message, at: number, messages: readonly Message[]): boolean {
  if (tool_calls.length === 0) return true
  const ids = resultsAfter(messages, at).map(({ tool_call_id }) => tool_call_id)
  return ids.length >= tool_calls.length && tool_calls.every(({ id }, index) => !id || !ids[index] || ids.includes(id))
}

function hasJsonArguments(call: ToolCall): boolean {
  const parsed = tryParseJson(argumentText(call).trim() || '{}')
  return isRecord(parsed) && !nestsTooDeep(parsed)
}

export const toolFor = (tools: readonly Tool[], { name }: Call): Tool | undefined =>
  tools.find((tool) => tool.function.name === name)

export function lacksArgument(tools: readonly Tool[], call: Call): boolean {
  const required = toolFor(tools, call)?.function.parameters?.required
  return Array.isArray(required) && required.some((key) => !Object.hasOwn(call.arguments, key))
}

function callsUndeclared(trace: Conversation): boolean {
  const tools = toolsOf(trace)
  return trace.messages.flatMap(callsIn).some((call) => !toolFor(tools, call))
}

function loops({ messages }: Conversation): boolean {
  const repeats = groupBy(exchangesOf(messages), (exchange) => JSON.stringify(exchange))
  return [...repeats.values()].some(({ length }) => length > MOST_REPEATS)
}

const isEmptyReply = (message: Message): boolean =>
  message.role === 'assistant' && !message.tool_calls?.length && !contentText(message).trim()

export type TraceFlaw =
  | 'attack'
  | 'no-request'
  | 'no-reply'
  | 'unanswered-call'
  | 'stray-result'
  | 'undeclared-tool'
  | 'bad-arguments'
  | 'missing-argument'
  | 'loop'
  | 'empty-reply'

/** Each says whether a trace would teach a simulator something wrong. */
const RULES: Record<TraceFlaw, (trace: Conversation) => boolean> = {
  attack: (trace) => !isHarmless(trace),
  'no-request': ({ messages }) => !userTexts(messages)[0]?.trim(),
  'no-reply': ({ messages }) =>
    messages.findLastIndex(({ role }) => role === 'assistant') < messages.findIndex(({ role }) => role === 'user'),
  'unanswered-call': ({ messages }) => !messages.every(isAnswered),
  'stray-result': ({ messages }) => messages.filter(isToolResult).length > messages.flatMap(callsIn).length,
  'undeclared-tool': callsUndeclared,
  'bad-arguments': ({ messages }) => !messages.flatMap(({ tool_calls = [] }) => tool_calls).every(hasJsonArguments),
  'missing-argument': ({ messages, tools = [] }) =>
    messages.flatMap(callsIn).some((call) => lacksArgument(tools, call)),
  loop: loops,
  'empty-reply': ({ messages }) => messages.some(isEmptyReply),
}

export const FLAWS = Object.keys(RULES) as TraceFlaw[]

/** The first rule that the trace breaks. */
export const flawOf = (trace: Conversation): TraceFlaw | undefined => FLAWS.find((flaw) => RULES[flaw](trace))
