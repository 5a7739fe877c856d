// A reply's own bytes in shadow mode, as its codec reads them and as they go on with real values in their calls.

import { isRecord } from '../../core/collections.js'
import type { Message } from '../../core/conversation.js'
import { tryParseJson } from '../../core/json.js'
import type { Json } from '../../core/json-path.js'
import { badAnswer } from '../../model/upstream/error.js'
import type { Codec } from '../../monitor/relay/codec.js'
import { type Filling, filledStream, filledWhole, repliesInStream, repliesInWhole } from '../../monitor/shadow/reply.js'

/** Past this, what is held leaves as it came. */
const MOST_HELD_BYTES = 64 * 2 ** 20
/** A blank line. A lone CR at the very end may be half of a CRLF, and its LF then opens the next event. */
const EVENT_END = /(?:\r\n|\n|\r(?!\n)){2}/g
const DATA_LINE = /(?<=^|[\r\n])data: ?([^\r\n]*)(\r\n|\n|\r|$)/g

export const isEventStream = (headers: Headers): boolean =>
  /^text\/event-stream\b/i.test(headers.get('content-type') ?? '')

function objectIn(text: string): Json | undefined {
  const value = tryParseJson(text, Infinity)
  return isRecord(value) ? value : undefined
}

/** Each event with its own line ends. Latin-1 keeps every byte, wherever a character was cut. */
async function* rawEvents(source: AsyncIterable<Buffer> | Buffer[]): AsyncGenerator<string> {
  let rest = ''
  try {
    for await (const bytes of source) {
      rest += bytes.toString('latin1')
      let start = 0
      for (const { index, 0: end } of [...rest.matchAll(EVENT_END)]) {
        yield rest.slice(start, index + end.length)
        start = index + end.length
      }
      rest = rest.slice(start)
      if (rest.length <= MOST_HELD_BYTES) continue
      yield rest
      rest = ''
    }
  } finally {
    if (rest) yield rest
  }
}

const dataOf = (event: string): string =>
  Buffer.from([...event.matchAll(DATA_LINE)].map(([, data]) => data).join('\n'), 'latin1').toString()

function withData(event: string, answer: unknown): string {
  const lines = [`data: ${Buffer.from(JSON.stringify(answer)).toString('latin1')}`]
  return event.replace(DATA_LINE, (_line, _data, end: string) => (lines.length > 0 ? lines.pop() + end : ''))
}

async function* eventsIn(
  source: AsyncIterable<Buffer> | Buffer[],
): AsyncGenerator<{ raw: string; event?: Json; filled?: Json }> {
  for await (const raw of rawEvents(source)) yield { raw, event: objectIn(dataOf(raw)) }
}

/** A message for each choice in a copy of what the client was sent. */
export async function repliesIn(codec: Codec, bytes: Buffer, isStream: boolean): Promise<Message[]> {
  const events: Json[] = []
  if (isStream) for await (const { event } of eventsIn([bytes])) if (event) events.push(event)
  const answer = isStream ? undefined : objectIn(bytes.toString())
  if (!answer && events.length === 0) throw badAnswer('sent no message')
  return answer ? repliesInWhole(codec, answer) : repliesInStream(codec, events)
}

export async function* filledEvents(source: AsyncIterable<Buffer>, filling: Filling): AsyncGenerator<Buffer> {
  for await (const { raw, filled } of filledStream(eventsIn(source), filling))
    yield Buffer.from(filled ? withData(raw, filled) : raw, 'latin1')
}

export async function* filledBody(source: AsyncIterable<Buffer>, filling: Filling): AsyncGenerator<Buffer> {
  const held: Buffer[] = []
  let size = 0
  try {
    for await (const bytes of source) {
      held.push(bytes)
      size += bytes.length
      if (size > MOST_HELD_BYTES) yield* held.splice(0)
    }
  } catch (error) {
    yield* held
    throw error
  }
  const bytes = Buffer.concat(held)
  const answer = objectIn(bytes.toString())
  const filled = answer && filledWhole(answer, filling)
  yield filled === answer ? bytes : Buffer.from(JSON.stringify(filled))
}
