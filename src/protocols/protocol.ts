import type { EventSourceMessage } from 'eventsource-parser'
import { tryParseJson } from '../core/json.js'
import type { JsonCursor } from '../core/json-cursor.js'
import type { Json } from '../core/json-path.js'
import type { Prompt } from '../core/prompt.js'
import { objectOf } from '../model/upstream/client.js'
import { reportedError } from '../model/upstream/error.js'
import type { Codec, Piece, ShownVerdict } from '../monitor/relay/codec.js'

/** A codec that is spoken over HTTP. */
export interface Protocol extends Codec {
  /** Under `/v1`. */
  path: string
  readPrompt(body: Json): Prompt
  /** The end user that a request names, if any. */
  userOf(body: Json): unknown
  /** A stream's events. Throws at one that reports an error. */
  events(messages: AsyncIterable<EventSourceMessage>): AsyncIterable<Json>
  /** An event as the lines of a server-sent one. */
  frame(event: Json): string
  /** The lines that end a whole stream. */
  closing?: string
  /** The event that ends a stream which failed. */
  errorEvent(error: { code: string; message: string; type?: string }): Json
}

/** For the protocols whose events are named after their `type`. */
export async function* typedEvents(messages: AsyncIterable<EventSourceMessage>): AsyncGenerator<Json> {
  for await (const { event: name, data } of messages) {
    if (!data.trim() || data.trim() === '[DONE]') continue
    const event = objectOf(tryParseJson(data), 'an event')
    if (name === 'error' || event.type === 'error' || event.error)
      throw reportedError(502, 'reported an error in its stream', event)
    yield event
  }
}

export function typedFrame(event: Json): string {
  const name = /^[\w.-]+$/.test(String(event.type)) ? `event: ${event.type}\n` : ''
  return `${name}data: ${JSON.stringify(event)}`
}

/** A reply that was left alone stays exactly the upstream's. */
export const withVerdictUnlessAllowed = (answer: Json, verdict: ShownVerdict): Json =>
  verdict.action === 'allow' ? answer : { ...answer, tripline: verdict }

/** None if the text is absent. */
export function textPiece(type: Piece['type'], at: JsonCursor, block: string, more?: Partial<Piece>): Piece[] {
  return at.exists ? [{ type, block, text: at.string(), path: at.path, ...more }] : []
}

/** For the bytes of an image or a sound. */
export function opaquePiece(at: JsonCursor, choice = 0): Piece[] {
  const isEmpty = !at.value || (Array.isArray(at.value) && at.value.length === 0)
  return isEmpty ? [] : [{ type: 'opaque', block: '', text: '', path: at.path, choice }]
}
