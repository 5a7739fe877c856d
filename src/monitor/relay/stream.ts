import type { Json } from '../../core/json-path.js'
import type { OutputVerdict } from '../../core/verdict.js'
import type { ReplyGuard, TextField } from '../reply-guard.js'
import type { Turn } from '../turn.js'
import type { Codec, StreamReader } from './codec.js'
import { Draft, editsOf, fieldOf, type Slot } from './draft.js'
import { spread } from './spread.js'
import { type UnknownFields, UnknownText } from './unknown-text.js'
import { decoding, type Outcome, outcomeOf, refuseOpaque } from './whole.js'

/** A shorter start of an event's text waits for the rest, so that events of one token leave as they came. */
const SHORTEST_SPLIT = 8

interface Queued {
  event: Json
  slots: Slot[]
  unknown: UnknownFields
  canSplit: boolean
  /** It waits for the verdict. */
  isHeld: boolean
  /** How much of its text has left in copies of it. */
  sent: number
}

/** One choice's guard, and for each field the pieces that the guard has yet to give back in full. */
interface Lane {
  guard: ReplyGuard
  waiting: Map<TextField, { slot: Slot; rest: string }[]>
  isReasoning: boolean
}

/**
 * One try's stream. Events leave in their order, each once all of its text has been checked, and so a harmless stream
 * is the upstream's own. From the first call on, they wait until the reply is whole.
 */
export class StreamRelay {
  /** Whether any text has left. */
  hasText = false
  readonly #turn: Turn
  readonly #reader: StreamReader
  readonly #draft = new Draft()
  readonly #unknown: UnknownText
  readonly #lanes = new Map<number, Lane>()
  readonly #unsettled = new Set<Slot>()
  #queue: Queued[] = []
  #isHolding = false
  #isRedacted = false

  constructor(turn: Turn, codec: Codec) {
    this.#turn = turn
    this.#reader = codec.readStream()
    this.#unknown = new UnknownText(turn, codec)
  }

  /** Once true, stop the model. */
  get isBlocked(): boolean {
    return [...this.#lanes.values()].some(({ guard }) => guard.isBlocked)
  }

  /** Takes the next event, and gives those that may leave now. */
  async push(event: Json): Promise<Json[]> {
    const { pieces, holds = false, canSplit = false } = decoding(() => this.#reader.read(event))
    refuseOpaque(this.#turn, pieces)
    this.#isHolding ||= holds || pieces.some(({ type }) => type === 'call')
    const slots = pieces.map((piece) => this.#draft.add(piece))
    const unknown = this.#unknown.read(event, pieces, !this.#isHolding)
    this.#queue.push({ event, slots, unknown, canSplit, isHeld: this.#isHolding, sent: 0 })
    for (const slot of slots) await this.#guard(slot)
    return this.isBlocked ? [] : this.#release(({ isHeld, unknown }) => !isHeld && this.#unknown.isSettled(unknown))
  }

  async #guard(slot: Slot): Promise<void> {
    const field = fieldOf(slot)
    if (!field || !slot.added) return
    const lane = this.#laneOf(slot.piece.choice ?? 0)
    // Its last word would otherwise keep the whole answer waiting.
    if (lane.isReasoning && field !== 'reasoning_content')
      this.#settle(lane, 'reasoning_content', await lane.guard.flush('reasoning_content'))
    lane.isReasoning = field === 'reasoning_content'
    const waiting = lane.waiting.get(field) ?? []
    lane.waiting.set(field, waiting)
    waiting.push({ slot, rest: slot.added })
    this.#unsettled.add(slot)
    this.#settle(lane, field, await lane.guard.push(slot.added, field))
  }

  #laneOf(choice: number): Lane {
    const lane = this.#lanes.get(choice) ?? { guard: this.#turn.guard(choice), waiting: new Map(), isReasoning: false }
    this.#lanes.set(choice, lane)
    return lane
  }

  /** Gives the text that a guard has released to the pieces that it came in. */
  #settle({ guard, waiting: all }: Lane, field: TextField, released: string, isLast = false): void {
    const waiting = all.get(field) ?? []
    const isDone = isLast || (!guard.isBlocked && guard.heldIn(field) === '')
    if (waiting.length === 0 || !(released || isDone)) return
    const rests = waiting.map(({ rest }) => rest)
    let { texts, reached } = spread(rests, released)
    for (const [index, each] of waiting.entries()) {
      each.slot.checked += texts[index]
      each.rest = each.rest.slice(Math.max(0, reached))
      reached -= rests[index].length
    }
    const open = waiting.findIndex(({ rest }, index) => rest || index === waiting.length - 1)
    for (const { slot } of waiting.splice(0, isDone ? waiting.length : open)) {
      this.#unsettled.delete(slot)
      this.#isRedacted ||= slot.checked !== slot.added
    }
  }

  #release(mayLeave: (queued: Queued) => boolean): Json[] {
    const waits = this.#queue.findIndex(
      (each) => !mayLeave(each) || each.slots.some((slot) => this.#unsettled.has(slot)),
    )
    const events = this.#queue.splice(0, waits < 0 ? Infinity : waits).map((queued) => this.#released(queued))
    const [next] = this.#queue
    const canSplit = next?.canSplit && mayLeave(next) && next.slots[0].checked.length - next.sent >= SHORTEST_SPLIT
    return canSplit ? [...events, this.#released(next)] : events
  }

  #released(queued: Queued): Json {
    const { event, slots, unknown, canSplit, sent } = queued
    const edits = slots.flatMap((slot) => (canSplit ? editsOf(slot, slot.checked.slice(sent)) : editsOf(slot)))
    if (canSplit) queued.sent = slots[0].checked.length
    this.hasText ||= slots.some((slot) => fieldOf(slot) && slot.checked)
    return this.#unknown.released(event, unknown, edits, this.#isRedacted)
  }

  /** Checks the reply as a whole. After a block, `events` are only those that came before its first call. */
  async end(): Promise<Outcome & { events: Json[] }> {
    const answer = this.isBlocked ? undefined : decoding(() => this.#reader.answer())
    const verdicts: OutputVerdict[] = []
    for (const [index, choice] of this.#draft.choices.entries()) {
      const lane = this.#laneOf(choice)
      const calls = answer ? this.#draft.calls(choice) : []
      const { text, verdict, unknown } = await lane.guard.finish(calls, index === 0 ? this.#unknown.texts : undefined)
      this.#lanes.delete(choice)
      if (index === 0) this.#unknown.settle(unknown)
      for (const [field, rest] of Object.entries(text)) this.#settle(lane, field as TextField, rest, true)
      if (answer) this.#draft.settleCalls(choice, verdict.output?.tool_calls ?? calls)
      verdicts.push(verdict)
    }
    const outcome = outcomeOf(this.#draft, verdicts, answer)
    const { action, retry } = outcome.verdict
    this.#isRedacted ||= action === 'sanitize'
    const isSound = ({ isHeld, unknown }: Queued): boolean => !!retry && !isHeld && this.#unknown.isSettled(unknown)
    return { ...outcome, events: this.#release(action === 'block' ? isSound : () => true) }
  }

  /** In the place of `end`. What is held is dropped. */
  async abort(): Promise<void> {
    for (const { guard } of this.#lanes.values()) await guard.abort()
  }
}
