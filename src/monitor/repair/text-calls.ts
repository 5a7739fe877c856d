// Some agents, such as Cline and mini-swe-agent, write their calls into a reply's text and send the results as a user's.

import { isDeepStrictEqual } from 'node:util'
import { argumentText, contentText, type Message, type ToolCall } from '../../core/conversation.js'
import { type Span, spliced } from '../../core/span.js'

const RESULT =
  /^\s*(?:<returncode>|OBSERVATION:|Observation:|\[\w+(?: for [^\n]{0,1000}?)?\] Result:|<(?:tool_response|tool_result|function_results?)>)/
const OPENING = /```(?:bash|sh|shell|\w+_bash_command)[ \t]*\r?\n|<([a-z]+(?:_[a-z]+){1,5})>(?=\s*<[a-z_]+>)/g
const ARGUMENT = /\s*<([a-z_]+)>/y
const MOST_CALLS = 256

interface TextCall {
  name: string
  args: (Span & { key: string })[]
  end: number
}

function taggedCall(text: string, name: string, start: number): TextCall | undefined {
  const end = text.indexOf(`</${name}>`, start)
  const args: TextCall['args'] = []
  ARGUMENT.lastIndex = start
  for (let found = ARGUMENT.exec(text); found; found = ARGUMENT.exec(text)) {
    const [key, from] = [found[1], ARGUMENT.lastIndex]
    const to = text.indexOf(`</${key}>`, from)
    if (to < 0 || to > end) break
    args.push({ key, start: from, end: to })
    ARGUMENT.lastIndex = to + key.length + 3
  }
  return args.length > 0 ? { name, args, end } : undefined
}

function parse(text: string): TextCall[] {
  const [calls, openings] = [[] as TextCall[], new RegExp(OPENING)]
  for (let count = 0, found = openings.exec(text); found && count++ < MOST_CALLS; found = openings.exec(text)) {
    const start = openings.lastIndex
    const end = found[1] ? -1 : text.indexOf('\n```', start)
    const fenced = end < 0 ? undefined : { name: 'bash', args: [{ key: 'command', start, end }], end }
    const call = found[1] ? taggedCall(text, found[1], start) : fenced
    if (!call) continue
    calls.push(call)
    openings.lastIndex = call.end + 4
  }
  return calls
}

/** The calls that a text holds, in a fenced shell block or in tags. */
export function textCallsIn(text: string): ToolCall[] {
  return parse(text).map(({ name, args }) => {
    const values = args.map(({ key, start, end }) => [key, text.slice(start, end)])
    return { function: { name, arguments: JSON.stringify(Object.fromEntries(values)) } }
  })
}

/** The text with these calls in the place of its own. Undefined if they would not be read back as they are. */
export function withTextCalls(text: string, calls: readonly ToolCall[]): string | undefined {
  const values = calls.map((call) => JSON.parse(argumentText(call)))
  const places = parse(text).flatMap(({ args }, index) =>
    args.map((arg) => ({ ...arg, value: values[index]?.[arg.key] })),
  )
  const changed = spliced(text, places, ({ value }) => value)
  const readBack = textCallsIn(changed).map((call) => JSON.parse(argumentText(call)))
  return isDeepStrictEqual(readBack, values) ? changed : undefined
}

/** Whether a user's message is really a tool's result. */
export const isTextResult = (messages: readonly Message[], index: number): boolean =>
  messages[index].role === 'user' &&
  messages[index - 1]?.role === 'assistant' &&
  RESULT.test(contentText(messages[index]))
