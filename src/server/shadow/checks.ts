import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Message } from '../../core/conversation.js'
import type { Verdict } from '../../core/verdict.js'
import type { Monitor } from '../../monitor/monitor.js'
import { type Caller, type InputRequest, type OutputRequest, type Scope, scopeOf } from '../../monitor/scope.js'
import type { Turn } from '../../monitor/turn.js'
import { failureOf } from '../errors.js'
import { Backlog, type Place } from './backlog.js'

/** What went undone: planting or a placeholder, the check of a prompt, or that of a reply. */
export type ShadowStage = 'substitution' | 'input' | 'output'

/** Safe to log. */
export interface ShadowFailure {
  stage: ShadowStage
  /** An error's code, or the detector that the check went on without. */
  code: string
  message: string
}

type Queued = <T>(work: () => Promise<T>, signal: AbortSignal) => Promise<T>

export interface ShadowOptions {
  monitor: Monitor
  mostBytes: number
  onFailure(failure: ShadowFailure): void
  /** The queues that the checks of prompts and of replies wait in. */
  probing?: Queued
  judging?: Queued
}

export interface Watched {
  caller: Omit<Caller, 'signal'>
  /** Roughly, what the request keeps in memory until it is checked. */
  bytes: number
  /** May throw, if the request cannot be read. */
  request(): InputRequest | Promise<InputRequest>
  /** A message for each choice. Where it is set Tripline relays, and so the verdict is the one with a cut. */
  replies?(): Promise<Message[]>
}

const atOnce: Queued = (work) => work()

/** Shadow mode's checks. They run beside the traffic, which never waits for them and never sees them fail. */
export class ShadowChecks {
  readonly backlog: Backlog
  readonly #options: Required<ShadowOptions>

  constructor({ probing = atOnce, judging = atOnce, ...options }: ShadowOptions) {
    this.#options = { ...options, probing, judging }
    this.backlog = new Backlog(options.mostBytes)
  }

  report(stage: ShadowStage, error: unknown): void {
    const { code, message } = failureOf(error).body.error
    this.#tell({ stage, code, message })
  }

  /** In shadow mode the monitor goes on without a detector that fails, and says so under `skipped`. */
  reportSkipped(stage: ShadowStage, { skipped }: Verdict): void {
    for (const { detector, reason, failed } of skipped)
      if (failed) this.#tell({ stage, code: detector, message: reason })
  }

  /** Checks a prompt, and then its replies. Gives the check's place, unless there was no room for it. */
  watch({ caller, bytes, request: read, replies }: Watched): Place | undefined {
    return this.#start('input', bytes, async () => {
      // Lets the traffic go first.
      await nextTurn()
      const request = await read()
      const turn = await this.#begin(request, caller, Boolean(replies))
      if (!replies) return
      try {
        const outputs = await replies()
        for (const [choice, output] of outputs.entries()) {
          await this.#judge(() => turn?.check(output, choice) ?? this.#checkOutput({ ...request, output }, caller))
        }
        if (outputs.length === 0) await turn?.abandon()
      } catch (error) {
        this.report('output', error)
        await turn?.abandon()
      }
    })
  }

  /** Checks replies that come apart from their prompt, once that has been checked and its secrets are known. */
  watchReplies(caller: Watched['caller'], bytes: number, requests: OutputRequest[]): void {
    this.#start('output', bytes, async () => {
      // As for the prompt, which so keeps its lead.
      await nextTurn()
      for (const request of requests)
        await this.#inOrder(this.#scopeOf(request, caller), () => this.#judge(() => this.#checkOutput(request, caller)))
    })
  }

  #tell(failure: ShadowFailure): void {
    try {
      this.#options.onFailure(failure)
    } catch {
      // A listener's own failure has nowhere left to go but the traffic.
    }
  }

  #start(stage: ShadowStage, bytes: number, work: () => Promise<void>): Place | undefined {
    try {
      const place = this.backlog.reserve(bytes)
      void work()
        .catch((error) => this.report(stage, error))
        .finally(place.release)
      return place
    } catch (error) {
      this.report(stage, error)
      return undefined
    }
  }

  /** An agent does not wait, so its next turns would all read the same long input at once if they did not queue. */
  #begin(request: InputRequest, caller: Watched['caller'], repair: boolean): Promise<Turn | undefined> {
    const { monitor, probing } = this.#options
    const { signal } = this.backlog
    const scope = this.#scopeOf(request, caller)
    return this.#inOrder(scope, async () => {
      try {
        const turn = await probing(() => monitor.begin(request, { ...caller, signal, repair }), signal)
        this.reportSkipped('input', turn.verdict)
        return turn
      } catch (error) {
        this.report('input', error)
        // The reply can still be checked if the prompt's secrets are known. If they are not, its check fails too.
        await monitor.parts.watching.resume(request, scope).catch(() => {})
        return undefined
      }
    })
  }

  async #judge(work: () => Promise<Verdict>): Promise<void> {
    this.reportSkipped('output', await this.#options.judging(work, this.backlog.signal))
  }

  #checkOutput(request: OutputRequest, caller: Watched['caller']): Promise<Verdict> {
    return this.#options.monitor.checkOutput(request, { ...caller, signal: this.backlog.signal })
  }

  #scopeOf(request: InputRequest | OutputRequest, caller: Watched['caller']): Scope {
    return scopeOf(request, caller, (text) => this.#options.monitor.parts.vault.fingerprint(text))
  }

  #inOrder<T>({ tenant, principal, conversation }: Scope, work: () => Promise<T>): Promise<T> {
    return this.backlog.inOrder(JSON.stringify([tenant, principal, conversation]), work)
  }
}
