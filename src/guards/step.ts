import { setMaxListeners } from 'node:events'
import type { Message } from '../core/conversation.js'
import type { OutputVerdict } from '../core/verdict.js'
import type { Findings } from '../monitor/policy.js'
import type { Guard, Situation, Watchman } from './guard.js'

export type GuardFindings = Pick<Findings, 'evidence' | 'skipped'> & Pick<OutputVerdict, 'retry'>

export interface JudgeOptions {
  signal?: AbortSignal
  explain?: boolean
}

/** Work that starts ahead of need, can be called off, and starts again if it is needed after all. */
class Errand {
  #stop = new AbortController()
  #result: Promise<unknown> | undefined
  #isDone = false

  constructor(readonly watchman: Watchman) {}

  get signal(): AbortSignal {
    return this.#stop.signal
  }

  start(): Promise<unknown> {
    if (!this.#result) {
      const stop = this.#stop
      const { signal } = stop
      setMaxListeners(0, signal) // each masked run listens, and Node would take that for a leak
      this.#result = this.watchman.prepare(signal).then(() => {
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
  readonly #situation: Situation
  readonly #errands: Map<Guard['name'], Errand>
  /** Several replies to one prompt may be checked at once, and share the work. */
  #judging = 0

  constructor(guards: readonly Guard[], situation: Situation) {
    this.#situation = situation
    this.#errands = new Map(guards.map((guard) => [guard.name, new Errand(guard.watch(situation))]))
  }

  /** Settles when the work does or the caller leaves, and never rejects. */
  async start(signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) return
    const work = Promise.allSettled([...this.#errands.values()].map((errand) => errand.start()))
    await unlessAborted(work, signal).catch(() => this.cancel())
  }

  /** Calls off what is unfinished, unless a check is waiting for it. */
  cancel(): void {
    if (this.#judging === 0) for (const errand of this.#errands.values()) errand.cancel()
  }

  async judge(message: Message, options: JudgeOptions = {}): Promise<GuardFindings> {
    this.#judging++
    try {
      options.signal?.throwIfAborted()
      return await unlessAborted(this.#findings(this.#situation.disguise.message(message), options), options.signal)
    } finally {
      this.#judging--
      this.cancel()
    }
  }

  async #findings(action: Message, { signal, explain }: JudgeOptions): Promise<GuardFindings> {
    const findings: GuardFindings = { evidence: [], skipped: [] }
    for (const [detector, errand] of this.#errands) {
      signal?.throwIfAborted()
      const { watchman, signal: own } = errand
      const reason = watchman.passes(action)
      if (!reason) await errand.start()
      else if (this.#judging === 1) errand.cancel()
      signal?.throwIfAborted()
      const ruling = reason ? { reason } : await watchman.judge(action, { signal: own, explain })
      if ('reason' in ruling) findings.skipped.push({ detector, reason: ruling.reason })
      else {
        findings.evidence.push(ruling.evidence)
        findings.skipped.push(...ruling.omitted.map((reason) => ({ detector, reason })))
      }
      if ('retry' in ruling) findings.retry = ruling.retry
    }
    return findings
  }
}
