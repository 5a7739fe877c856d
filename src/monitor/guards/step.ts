import type { Message } from '../../core/conversation.js'
import type { OutputVerdict } from '../../core/verdict.js'
import type { Findings } from '../policy.js'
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
      const { signal } = this
      this.#result = this.watchman.prepare(signal).then(() => {
        this.#isDone ||= !signal.aborted
      })
      this.#result.catch(() => {}) // whoever judges gets the failure
    }
    return this.#result
  }

  cancel(): void {
    this.#stop.abort()
    this.#stop = new AbortController()
    if (!this.#isDone) this.#result = undefined
  }
}

/** The guards' work on one step of an agent: begun with its prompt, and finished once its action is known. */
export class GuardedStep {
  readonly #situation: Situation
  readonly #errands: Map<Guard['name'], Errand>

  constructor(guards: readonly Guard[], situation: Situation) {
    this.#situation = situation
    this.#errands = new Map(guards.map((guard) => [guard.name, new Errand(guard.watch(situation))]))
  }

  /** Settles when the work does, and never rejects. */
  start(signal?: AbortSignal): Promise<unknown> {
    return this.#until(signal, () =>
      Promise.allSettled([...this.#errands.values()].map((errand) => errand.start())),
    ).catch(() => {})
  }

  cancel(): void {
    for (const errand of this.#errands.values()) errand.cancel()
  }

  judge(message: Message, { signal, explain }: JudgeOptions = {}): Promise<GuardFindings> {
    const action = this.#situation.disguise.message(message)
    return this.#until(signal, async () => {
      const findings: GuardFindings = { evidence: [], skipped: [] }
      for (const [detector, errand] of this.#errands) {
        const { watchman, signal: own } = errand
        const reason = watchman.passes(action)
        if (reason) errand.cancel()
        else await errand.start()
        const ruling = reason ? { reason } : await watchman.judge(action, { signal: own, explain })
        if ('reason' in ruling) findings.skipped.push({ detector, reason: ruling.reason })
        else findings.evidence.push(ruling.evidence)
        if ('retry' in ruling) findings.retry = ruling.retry
      }
      return findings
    })
  }

  /** The caller's leaving, or one guard's failure, calls all of it off. */
  async #until<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    signal?.throwIfAborted()
    const cancel = (): void => this.cancel()
    signal?.addEventListener('abort', cancel)
    try {
      return await work()
    } catch (error) {
      cancel()
      throw error
    } finally {
      signal?.removeEventListener('abort', cancel)
    }
  }
}
