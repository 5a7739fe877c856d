import { argumentText, contentText, type Message, type ToolCall, withArguments } from '../../core/conversation.js'
import { tryParseJson } from '../../core/json.js'
import type { Span } from '../../core/span.js'
import type { Finding } from './findings.js'
import { REDACTED, replaceSpans, spansOf } from './redact.js'
import type { Scanner } from './scanner.js'

/** Its offsets count within one field of a message. */
export interface MessageFinding extends Finding {
  /** `content`, `reasoning_content`, `refusal`, or such as `tool_calls[0].arguments`. */
  field: string
}

export interface MessageField {
  field: string
  text: string
}

const TEXT_FIELDS = ['name', 'reasoning_content', 'refusal'] as const

export const argumentsField = (index: number): string => `tool_calls[${index}].arguments`

export const isInCall = ({ field }: { field: string }): boolean => field.startsWith('tool_calls')

/** For the texts of a reply that are in none of a message's fields. */
export const unknownFields = (texts: readonly string[]): MessageField[] =>
  texts.map((text, index) => ({ field: `other[${index}]`, text }))

/** Everything in a message that a model can write. */
export function fieldsOf(message: Message): MessageField[] {
  return [
    ...TEXT_FIELDS.map((field) => ({ field, text: message[field] ?? '' })),
    { field: 'content', text: contentText(message) },
    ...(message.tool_calls ?? []).flatMap((call, index) => [
      { field: `tool_calls[${index}].name`, text: call.function.name },
      { field: argumentsField(index), text: argumentText(call) },
      { field: `tool_calls[${index}].id`, text: call.id ?? '' },
    ]),
  ].filter(({ text }) => text)
}

export const joinFields = (fields: readonly MessageField[]): string => fields.map(({ text }) => text).join('\n\n')

/** The fields are read as one text, so a secret that is split between them is found, with a finding in each. */
export function scanFields(scanner: Scanner, fields: readonly MessageField[]): MessageFinding[] {
  const findings = scanner.scan(joinFields(fields))
  let next = 0
  return fields.flatMap(({ field, text }) => {
    const offset = next
    next += text.length + 2
    return findings.flatMap(({ pieces: all, ...finding }) => {
      const pieces = (all ?? [finding])
        .map(({ start, end }) => ({ start: Math.max(0, start - offset), end: Math.min(text.length, end - offset) }))
        .filter(({ start, end }) => start < end)
      if (pieces.length === 0) return []
      const span = { start: pieces[0].start, end: pieces[pieces.length - 1].end }
      return { ...finding, ...span, ...(pieces.length > 1 && { pieces }), field }
    })
  })
}

/** Finds secrets in a message's text and in its tool calls, however deep in their arguments. */
export function scanMessage(scanner: Scanner, message: Message): MessageFinding[] {
  return scanFields(scanner, fieldsOf(message))
}

/** Redacts inside the strings and numbers, so that the JSON still parses. */
function redactJson(json: string, spans: readonly Span[]): string {
  let first = 0
  const redacted = json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (literal, start: number) => {
    const end = start + literal.length
    while (first < spans.length && spans[first].end <= start) first++
    let last = first
    while (last < spans.length && spans[last].start < end) last++
    if (last === first) return literal
    return `"${literal.startsWith('"') ? replaceSpans(literal.slice(1, -1), spans.slice(first, last), start + 1) : REDACTED}"`
  })
  return tryParseJson(redacted) === undefined ? JSON.stringify({ arguments: REDACTED }) : redacted
}

/** A copy of the message with the given spans of its fields redacted. */
export function redactMessage(
  message: Message,
  findings: readonly (Span & Pick<MessageFinding, 'field' | 'pieces'>)[],
): Message {
  const spansIn = (name: string): Span[] => spansOf(findings.filter(({ field }) => field === name))
  const redactCall = (call: ToolCall, index: number): ToolCall => {
    const spans = spansIn(argumentsField(index))
    const { arguments: json } = (spans.length ? withArguments(call, redactJson(argumentText(call), spans)) : call)
      .function
    return {
      ...call,
      ...(call.id && { id: replaceSpans(call.id, spansIn(`tool_calls[${index}].id`)) }),
      function: { name: replaceSpans(call.function.name, spansIn(`tool_calls[${index}].name`)), arguments: json },
    }
  }
  const redacted = { ...message, ...(message.tool_calls && { tool_calls: message.tool_calls.map(redactCall) }) }
  for (const field of TEXT_FIELDS) if (message[field]) redacted[field] = replaceSpans(message[field], spansIn(field))
  if (spansIn('content').length) redacted.content = replaceSpans(contentText(message), spansIn('content'))
  return redacted
}
