import { type Conversation, contentText, type Message, newestInputStart } from '../core/conversation.js'
import { fieldsOf, joinFields, type MessageField } from '../secrets/scan/message.js'

/** What a reply answers. */
export interface Prompt {
  /** The newest input, from the user or from tools. */
  question: string
  /** The user's part of it. A tool's result is not something that the user knows. */
  userText: string
}

export function promptOf(messages: readonly Message[]): Prompt {
  const newest = messages.slice(Math.max(0, newestInputStart(messages)))
  const textOf = (...roles: string[]): string =>
    newest
      .filter(({ role }) => roles.includes(role))
      .map(contentText)
      .join('\n')
  return { question: textOf('user', 'tool', 'function'), userText: textOf('user') }
}

/** The fields that a model writes freely. */
export const replyFields = (message: Message): MessageField[] =>
  fieldsOf(message).filter(({ field }) => !/\b(?:id|name)$/.test(field))

export const SEGMENT_LENGTH = 800

export interface Segment {
  text: string
  offset: number
  /** More of it is to come. */
  isOpen?: boolean
}

/**
 * Cuts a reply into segments that are scored apart, so that padding cannot dilute a leak's probability and a stream
 * rescores only its last segment. More text never moves an earlier cut.
 */
export function segmentsOf(reply: string): Segment[] {
  const segments = []
  for (let offset = 0; offset < reply.length; ) {
    const space = reply.slice(offset + SEGMENT_LENGTH, offset + 1.25 * SEGMENT_LENGTH).search(/\s/)
    const text = reply.slice(offset, offset + (space < 0 ? 1.25 * SEGMENT_LENGTH : SEGMENT_LENGTH + space))
    segments.push({ text, offset })
    offset += text.length
  }
  return segments
}

/** Each of the assistant's turns in a recorded conversation. */
export function* turnsOf({
  messages,
}: Pick<Conversation, 'messages'>): Generator<Prompt & { reply: string; index: number }> {
  let start = 0
  for (const [index, message] of messages.entries()) {
    if (message.role !== 'assistant') continue
    yield { ...promptOf(messages.slice(start, index)), reply: joinFields(replyFields(message)), index }
    start = index + 1
  }
}
