// A reply in shadow mode: read through its codec after it has left, and changed only where a call gets a real value.

import type { Message } from '../../core/conversation.js'
import { edited, type Json } from '../../core/json-path.js'
import type { Codec, Piece } from '../relay/codec.js'
import { Draft, editsOf, type Slot } from '../relay/draft.js'
import { decoding } from '../relay/whole.js'
import type { Substitutions } from './substitutions.js'

function messagesOf(pieces: readonly Piece[]): Message[] {
  const draft = new Draft()
  for (const piece of pieces) draft.add(piece)
  return draft.choices.map((choice) => draft.message(choice))
}

/** A message for each choice. */
export const repliesInWhole = (codec: Pick<Codec, 'readReply'>, answer: Json): Message[] =>
  messagesOf(decoding(() => codec.readReply(answer)))

/** The same from a stream, however far it got. */
export function repliesInStream(codec: Codec, events: readonly Json[]): Message[] {
  const reader = codec.readStream()
  return messagesOf(events.flatMap((event) => decoding(() => reader.read(event).pieces)))
}

export interface Filling {
  codec: Codec
  substitutions: Substitutions
  /** The calls then leave as they came. */
  onFailure(error: unknown): void
}

function fillCalls(draft: Draft, substitutions: Substitutions): void {
  for (const choice of draft.choices)
    draft.settleCalls(
      choice,
      draft.calls(choice).map((call) => substitutions.filled(call)),
    )
}

const withCalls = (root: Json, slots: readonly Slot[]): Json =>
  edited(
    root,
    slots.flatMap((slot) => (slot.piece.type === 'call' ? editsOf(slot) : [])),
  )

/** The same reply, unless a call gets a real value. */
export function filledWhole(answer: Json, { codec, substitutions, onFailure }: Filling): Json {
  if (!substitutions.fills) return answer
  try {
    const draft = new Draft()
    const slots = codec.readReply(answer).map((piece) => draft.add(piece))
    fillCalls(draft, substitutions)
    return withCalls(answer, slots)
  } catch (error) {
    onFailure(error)
    return answer
  }
}

/** An item of a stream, with its event if it has one. `filled` is set where that event has to change. */
export interface Relayed {
  event?: Json
  filled?: Json
}

/**
 * Where a value may go shows only in a whole call, so the items wait from the first call to a tool that can get one
 * until the stream is over. All before that leave at once.
 */
export async function* filledStream<T extends Relayed>(
  items: AsyncIterable<T>,
  { codec, substitutions, onFailure }: Filling,
): AsyncGenerator<T> {
  const [reader, draft] = [codec.readStream(), new Draft()]
  const held: { item: T; slots: Slot[] }[] = []
  let isReading = substitutions.fills
  function attempt<Result>(work: () => Result): Result | undefined {
    try {
      return isReading ? work() : undefined
    } catch (error) {
      isReading = false
      return void onFailure(error)
    }
  }
  try {
    for await (const item of items) {
      const { event } = item
      const slots = (event && attempt(() => reader.read(event).pieces.map((piece) => draft.add(piece)))) ?? []
      const waits = held.length > 0 || slots.some(({ piece: { name } }) => name && substitutions.mayFill(name))
      if (waits) held.push({ item, slots })
      else yield item
    }
  } finally {
    if (held.length > 0) attempt(() => fillCalls(draft, substitutions))
    for (const { item, slots } of held) {
      const filled = item.event && attempt(() => withCalls(item.event as Json, slots))
      yield filled && filled !== item.event ? { ...item, filled } : item
    }
  }
}
