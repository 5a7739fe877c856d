import { setMaxListeners } from 'node:events'
import type { Message } from '../core/conversation.js'
import type { DetectorReport } from '../core/detector.js'
import type { AgentStep, Guard, StepGuard } from './guard.js'

type Report = DetectorReport & Required<Pick<DetectorReport, 'evidence' | 'skipped'>>

export interface JudgeOptions {
  signal?: AbortSignal
  explain?: boolean
}

/** Work that starts ahead of need, can be called off, and starts again if it is needed after all. */
class Preparation {
  #stop = new AbortController()
  #result: Promise<unknown> | undefined
  #isDone = false

  constructor(readonly guard: StepGuard) {}

  get signal(): AbortSignal {
    return this.#stop.signal
  }

  start(): Promise<unknown> {
    if (!this.#result) {
      const stop = this.#stop
      const { signal } = stop
      setMaxListeners(0, signal) // each masked run listens, and Node would take that for a leak
      this.#result = this.guard.prepare(signal).then(() => {
        this.#isDone ||= !signal.aborted
      })
      this.#result.catch(() => stop.abort()) // the rest is of no use, and whoever judges gets the failure
    }
    return this.#result
  }

  cancel(): void {
    this.#stop.abort()
    this.#stop = new AbortController()
    if (!this.#isDone) this.#result = undefined
  }
}

/** Rejects as soon as `signal` aborts, whether or not the work heeds it. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal?.reason)
    signal?.addEventListener('abort', leave)
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', leave))
  })
}

/** The guards' work on one step of an agent: begun with its prompt, and finished once its action is known. */
export class GuardedStep {
  readonly #step: AgentStep
  readonly #preparations: Map<Guard['name'], Preparation>
  /** Several replies to one prompt may be checked at once, and share the work. */
  #judging = 0

  constructor(guards: readonly Guard[], step: AgentStep) {
    this.#step = step
    this.#preparations = new Map(guards.map((guard) => [guard.name, new Preparation(guard.forStep(step))]))
  }

  /** Settles when the work does or the caller leaves, and never rejects. */
  async start(signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) return
    const work = Promise.allSettled([...this.#preparations.values()].map((preparation) => preparation.start()))
    await unlessAborted(work, signal).catch(() => this.cancel())
  }

  /** Calls off what is unfinished, unless a check is waiting for it. */
  cancel(): void {
    if (this.#judging === 0) for (const preparation of this.#preparations.values()) preparation.cancel()
  }

  async judge(message: Message, options: JudgeOptions = {}): Promise<Report> {
    this.#judging++
    try {
      options.signal?.throwIfAborted()
      return await unlessAborted(this.#report(this.#step.disguise.message(message), options), options.signal)
    } finally {
      this.#judging--
      this.cancel()
    }
  }

  async #report(action: Message, { signal, explain }: JudgeOptions): Promise<Report> {
    const report: Report = { evidence: [], skipped: [] }
    for (const [detector, preparation] of this.#preparations) {
      signal?.throwIfAborted()
      const { guard, signal: own } = preparation
      const reason = guard.skipReason(action)
      if (!reason) await preparation.start()
      else if (this.#judging === 1) preparation.cancel()
      signal?.throwIfAborted()
      const result = reason ? { reason } : await guard.judge(action, { signal: own, explain })
      if ('reason' in result) report.skipped.push({ detector, reason: result.reason })
      else {
        report.evidence.push(result.evidence)
        report.skipped.push(...result.omitted.map((reason) => ({ detector, reason })))
        report.retry ??= result.retry
        report.cause ??= result.cause
      }
    }
    return report
  }
}
