import { inspect } from 'node:util'
import { TriplineError } from '../../core/errors.js'
import type { OutputVerdict } from '../../core/verdict.js'
import type { ReplyGuard } from '../../monitor/reply-guard.js'
import type { Turn } from '../../monitor/turn.js'
import { callOf, cleaned, FIELDS, finished, released } from './vercel-parts.js'
import type { Part, Retry } from './vercel-types.js'

type Kind = keyof typeof FIELDS

const TEXT_PART = /^(text|reasoning)-(start|delta|end)$/
/** These repeat the model's text unchecked. The `tool-call` part has all of a call's input. */
const DROPPED = /^(?:raw|tool-input-(?:start|delta|end))$/

/** Passes blocks of text through the guard, so that each keeps its own text and its place. */
class Blocks {
  /** Whether any text has left. */
  hasText = false
  readonly #guard: ReplyGuard
  /** The part that would close each open block. */
  readonly #open = new Map<string, Part>()
  /** Whose text the guard may be holding. */
  readonly #writing: Partial<Record<Kind, string>> = {}

  constructor(guard: ReplyGuard) {
    this.#guard = guard
  }

  async *pass(part: Part, kind: Kind, step: string): AsyncGenerator<Part> {
    const { id, delta = '' } = part
    if (step === 'start') this.#open.set(`${kind} ${id}`, { type: `${kind}-end`, id })
    if (step === 'end' ? this.#writing[kind] === id : step === 'delta' && this.#writing[kind] !== id)
      yield* this.flush(kind)
    if (step === 'end') this.#open.delete(`${kind} ${id}`)
    if (step !== 'delta') return yield part
    this.#writing[kind] = id
    const text = await this.#guard.push(delta, FIELDS[kind])
    this.hasText ||= text !== ''
    if (text || part.providerMetadata) yield { ...part, delta: text }
  }

  async *flush(kind: Kind): AsyncGenerator<Part> {
    const id = this.#writing[kind]
    this.#writing[kind] = undefined
    const delta = id === undefined ? '' : await this.#guard.flush(FIELDS[kind])
    this.hasText ||= delta !== ''
    if (delta) yield { type: `${kind}-delta`, id, delta }
  }

  /** For the blocks that the model did not close. */
  async *close(): AsyncGenerator<Part> {
    yield* this.flush('reasoning')
    yield* this.flush('text')
    yield* this.#open.values()
  }
}

const safeError = (turn: Turn, error: unknown): unknown =>
  turn.reveals(error instanceof Error ? error.message : inspect(error, { depth: 8, maxStringLength: null }))
    ? new TriplineError('runtime', 'the model reported an error that holds a secret')
    : error

interface Try {
  reader: ReadableStreamDefaultReader<Part>
  isFirst: boolean
  /** The verdict on an earlier try whose text has left. Only this try's calls are then wanted. */
  withheld?: OutputVerdict
}

/** If the model is to be asked again, it ends without a `finish` part, and gives what the next try needs. */
async function* guardedTry(
  turn: Turn,
  { reader, isFirst, withheld }: Try,
): AsyncGenerator<Part, (Pick<Try, 'withheld'> & { retry: Retry }) | undefined> {
  const guard = turn.guard()
  const blocks = new Blocks(guard)
  const held: Part[] = []
  let finish: Part | undefined
  let hasEnded = false
  try {
    while (!guard.isBlocked && !finish) {
      const { done, value: part } = await reader.read()
      if (done) throw new TriplineError('runtime', "the model's stream ended without a finish reason")
      if (part.type === 'error') throw part.error
      const [, kind, step] = TEXT_PART.exec(part.type) ?? []
      if (kind && withheld) continue
      if (kind) yield* blocks.pass(cleaned(turn, part), kind as Kind, step)
      else if (part.type === 'finish') finish = part
      else if (part.type === 'response-metadata' || (part.type === 'stream-start' && isFirst)) yield part
      else if (part.type !== 'stream-start' && !DROPPED.test(part.type)) held.push(part)
    }
    await reader.cancel()
    const calls = guard.isBlocked ? [] : held.map((part) => callOf(turn, part))
    yield* blocks.close()
    const { toolCalls, verdict } = await guard.end(calls)
    hasEnded = true
    const { retry, reason, action } = verdict
    const hasText = blocks.hasText || withheld !== undefined
    if (retry && (reason || !hasText)) return { retry, withheld: hasText ? verdict : undefined }
    yield* toolCalls.map((call, index) => released(turn, held[index], call))
    const isReplaced = action === 'block' || toolCalls.length > 0
    yield finished(turn, finish ?? { type: 'finish' }, isReplaced ? verdict : (withheld ?? verdict))
    return undefined
  } finally {
    await reader.cancel().catch(() => {})
    if (!hasEnded) await guard.abort()
  }
}

/** Text leaves as the guard allows, and every other part once the reply is whole. A withheld reply may be asked for again. */
export function guardedStream(
  turn: Turn,
  source: ReadableStream<Part>,
  askAgain: (retry: Retry, attempt: number) => Promise<ReadableStream<Part>>,
): ReadableStream<Part> {
  let reader = source.getReader()
  let withheld: OutputVerdict | undefined
  let isCancelled = false
  async function* tries(): AsyncGenerator<Part> {
    try {
      for (let attempt = 1; ; attempt++) {
        const next = yield* guardedTry(turn, { reader, isFirst: attempt === 1, withheld })
        if (!next) return
        withheld = next.withheld
        reader = (await askAgain(next.retry, attempt)).getReader()
        if (isCancelled) await reader.cancel()
      }
    } catch (error) {
      // The SDK knows an abort only as a stream that fails.
      if (error instanceof Error && ['AbortError', 'TimeoutError'].includes(error.name)) throw error
      yield { type: 'error', error: safeError(turn, error) }
    }
  }
  const parts = tries()
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await parts.next()
      if (done) controller.close()
      else controller.enqueue(value)
    },
    async cancel(reason) {
      isCancelled = true
      // First, since the generator cannot return while it waits for the model.
      await reader.cancel(reason).catch(() => {})
      await parts.return(undefined)
    },
  })
}

export const refusedStream = (turn: Turn): ReadableStream<Part> =>
  new ReadableStream({
    start(controller) {
      for (const part of [{ type: 'stream-start', warnings: [] }, finished<Part>(turn, { type: 'finish' })])
        controller.enqueue(part)
      controller.close()
    },
  })
