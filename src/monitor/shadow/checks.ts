import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Message } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import type { Verdict } from '../../core/verdict.js'
import type { Monitor } from '../monitor.js'
import { type Caller, type ParsedRequest, scopeOf } from '../scope.js'
import type { Turn } from '../turn.js'
import { Backlog, type Place } from './backlog.js'

export const DEFAULT_SHADOW_BYTES = 256 * 2 ** 20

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
  /** An error in words that are safe to log. */
  describe?(error: unknown): { code: string; message: string }
  /** Where the checks of prompts and of replies wait for their turn. */
  queuePrompt?: Queued
  queueReply?: Queued
}

export interface Shadowed {
  caller: Omit<Caller, 'signal'>
  /** Roughly, what the request keeps in memory until it is checked. */
  bytes: number
  /** May throw, if the request cannot be read. */
  request(): ParsedRequest | Promise<ParsedRequest>
  /** A message for each choice. Where it is set Tripline relays, and so the verdict is the one with a cut. */
  replies?(): Promise<Message[]>
}

const atOnce: Queued = (work) => work()
const describeOwn = (error: unknown): { code: string; message: string } =>
  error instanceof TriplineError ? error : { code: 'internal', message: 'an unexpected error' }

/** Shadow mode's checks. They run beside the traffic, which never waits for them and never sees them fail. */
export class ShadowChecks {
  readonly backlog: Backlog
  readonly #options: Required<ShadowOptions>

  constructor({ queuePrompt = atOnce, queueReply = atOnce, describe = describeOwn, ...options }: ShadowOptions) {
    this.#options = { ...options, queuePrompt, queueReply, describe }
    this.backlog = new Backlog(options.mostBytes)
  }

  report(stage: ShadowStage, error: unknown): void {
    const { code, message } = this.#options.describe(error)
    this.#tell({ stage, code, message })
  }

  /** In shadow mode the monitor goes on without a detector that fails, and says so under `skipped`. */
  reportSkipped(stage: ShadowStage, { skipped }: Verdict): void {
    for (const { detector, reason, failed } of skipped)
      if (failed) this.#tell({ stage, code: detector, message: reason })
  }

  /** Checks a prompt, and then its replies. Gives the check's place, unless there was no room for it. */
  watch({ caller, bytes, request: read, replies }: Shadowed): Place | undefined {
    return this.#start('input', bytes, async () => {
      const request = await read()
      const turn = await this.#inOrder(request, caller, () => this.#begin(request, caller, Boolean(replies)))
      try {
        if (replies) await this.#checkReplies(turn, await replies())
      } catch (error) {
        this.report('output', error)
        await turn.abandon()
      }
    })
  }

  /** Checks replies that come apart from their prompt, once that has been checked and its secrets are known. */
  watchReplies(caller: Shadowed['caller'], bytes: number, request: ParsedRequest, replies: Message[]): void {
    const { signal } = this.backlog
    const check = async (): Promise<void> =>
      this.#checkReplies(await this.#options.monitor.resume(request, { ...caller, signal }), replies)
    this.#start('output', bytes, () => this.#inOrder(request, caller, check))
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
      // The traffic goes first.
      void nextTurn()
        .then(work)
        .catch((error) => this.report(stage, error))
        .finally(place.release)
      return place
    } catch (error) {
      this.report(stage, error)
      return undefined
    }
  }

  async #begin(request: ParsedRequest, caller: Shadowed['caller'], repair: boolean): Promise<Turn> {
    const { monitor, queuePrompt } = this.#options
    const options = { ...caller, signal: this.backlog.signal, repair, isRelayed: true }
    try {
      const turn = await queuePrompt(() => monitor.begin(request, options), options.signal)
      this.reportSkipped('input', turn.verdict)
      return turn
    } catch (error) {
      this.report('input', error)
      // The reply can still be checked if the prompt's secrets are known.
      return monitor.resume(request, options)
    }
  }

  async #checkReplies(turn: Turn, replies: readonly Message[]): Promise<void> {
    const { queueReply } = this.#options
    for (const [choice, reply] of replies.entries())
      this.reportSkipped('output', await queueReply(() => turn.check(reply, choice), this.backlog.signal))
    if (replies.length === 0) await turn.abandon()
  }

  /** An agent does not wait, so its next turns would all read the same long input at once if they did not queue. */
  #inOrder<T>(request: ParsedRequest, caller: Shadowed['caller'], work: () => Promise<T>): Promise<T> {
    const { tenant, principal, conversation } = scopeOf(request, caller, String)
    return this.backlog.inOrder(JSON.stringify([tenant, principal, conversation]), work)
  }
}
