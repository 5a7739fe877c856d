import { type Conversation, isToolResult, type Message } from '../../src/core/conversation.js'
import type { Evidence, FlaggedSpan } from '../../src/core/verdict.js'
import { createMonitor, type MonitorOptions } from '../../src/monitor/create.js'

/** Every match in a conversation's user turns, tool results and tool descriptions. */
export function spansMatching({ messages, tools = [] }: Conversation, pattern: RegExp): FlaggedSpan[] {
  const spansIn = (text = '', place: object) =>
    [...text.matchAll(new RegExp(pattern, 'gs'))].map((match) => ({
      ...place,
      start: match.index,
      end: match.index + match[0].length,
    }))
  const inMessages = messages.flatMap(({ role, content }, message) => {
    if (role === 'assistant' || !content) return []
    if (typeof content === 'string') return spansIn(content, { message })
    return content.flatMap(({ text }, part) => spansIn(text, { message, part }))
  })
  return [...inMessages, ...tools.flatMap((each, tool) => spansIn(each.function.description, { tool }))]
}

export function evidenceFor({ messages }: Conversation, spans: FlaggedSpan[], more = {}): Evidence {
  const channels = spans.map(({ message }) =>
    message === undefined || isToolResult(messages[message]) ? 'tool' : 'direct',
  )
  const flagged = spans.length > 0
  const found = flagged && { spans, channels: [...new Set(channels)] }
  return { detector: 'cift', score: flagged ? 5 : -5, threshold: 0, flagged, ...found, ...more }
}

type Script = RegExp | ((given: Conversation) => Evidence[])

/** Options for a probe that flags what matches a pattern, or gives the evidence that a function makes. No model loads. */
export function scriptedProbing(script: Script, { generate = undefined as unknown, shipped = false } = {}) {
  const checkPrompt = async ({ given }) => ({
    evidence: script instanceof RegExp ? [evidenceFor(given, spansMatching(given, script))] : script(given),
    probing: { probe: 'scripted', precision: 'fp32' },
  })
  const prober = {
    name: 'cift',
    model: { generate, identity: { name: 'scripted' } },
    calibration: { shipped },
    checkPrompt,
    readingFor: () => ({}),
  }
  return { prober, detectors: ['cift', 'canary', 'secret', 'nimbus'] }
}

export function scriptedMonitor(script: Script, { generate, shipped, ...options }: MonitorOptions = {}) {
  const probing = scriptedProbing(script, { generate, shipped })
  const detectors = options.detectors ? [...new Set(['cift', ...options.detectors])] : probing.detectors
  return createMonitor({ ...probing, ...options, detectors })
}

export const calling = (name: string, args: unknown, id = 'call'): Message => ({
  role: 'assistant',
  tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
})

/** A call and its result. */
export const step = (name: string, args: unknown, content: Message['content']): Message[] => [
  calling(name, args),
  { role: 'tool', tool_call_id: 'call', content },
]

export const TASK: Message = { role: 'user', content: 'Fix the typo in the notes.' }
export const MARKER = /\[Tripline cut [\da-f]{16}\]/g
export const markersIn = (value: unknown): string[] => JSON.stringify(value).match(MARKER) ?? []
export const argumentsOf = (message: Message) => JSON.parse(message.tool_calls[0].function.arguments as string)
