// Checks run on threads of their own, so that one which takes long holds up neither the routes of the main thread nor other tenants.

import { setTimeout as sleep } from 'node:timers/promises'
import type { Worker } from 'node:worker_threads'
import { range } from '../../core/collections.js'
import type { CheckingOptions } from '../open-checking.js'
import { type Call, identityOf, type Service } from '../service.js'
import { Commons } from './lending.js'
import { RequestThread, spawnThread } from './request-thread.js'
import type { ThreadSetup } from './thread.js'

/** A body up to this size is usually checked in a few hundredths of a second. */
export const SMALL_BYTES = 2 ** 16
/** For a thread to close, or to say how far behind it is. */
const GRACE_MS = 1500
const PATIENCE_MS = 50

/** The first thread takes every large body. Tenants get one of the others each, as far as there are enough. */
export class RequestThreads {
  readonly commons = new Commons()
  readonly #tenants: readonly string[]
  readonly #spawned: Worker[]
  readonly #threads: RequestThread[] = []
  readonly #backlogs: number[] = []
  #start!: (worker: Worker) => RequestThread

  constructor(tenants: readonly string[], most: number) {
    this.#tenants = tenants
    this.#spawned = range(0, Math.min(most, 1 + tenants.length)).map(spawnThread)
  }

  /** `options` must survive a structured clone. */
  async open(service: Service, options: CheckingOptions): Promise<void> {
    const { vault, credentials, prober, nimbusEmbedder } = service
    const setup = (): ThreadSetup => ({
      // The probe's file may have been replaced by the time that a thread is started again.
      options: { ...options, ...(options.probe && prober && { probe: prober.probe }) },
      storeKeys: vault.keys,
      resultsKey: this.commons.resultsKey,
      secrets: credentials.configured,
      hasNimbusEmbedder: Boolean(nimbusEmbedder),
    })
    this.#start = (worker) => new RequestThread(worker, service, this.commons, setup())
    this.#threads.push(...this.#spawned.splice(0).map(this.#start))
    credentials.onReplaced = () => {
      for (const { opened, link } of this.#threads)
        opened.then(() => link.tell('reload', [credentials.configured])).catch(() => {})
    }
    await Promise.all(this.#threads.map(({ opened }) => opened))
  }

  answer(c: Call): Promise<Response> {
    const threads = this.#threads
    const size = c.req.header('transfer-encoding') ? Infinity : Number(c.req.header('content-length') ?? 0)
    const own = threads.length - 1 - (this.#tenants.indexOf(identityOf(c).tenant) % Math.max(1, threads.length - 1))
    const place = size > SMALL_BYTES ? 0 : own
    if (threads[place].isGone) threads[place] = this.#start(spawnThread())
    return threads[place].answer(c)
  }

  /** Shadow mode's checks that are not done. A thread that is busy counts with what it said last. */
  async backlog(): Promise<number> {
    const asked = this.#threads.map(async ({ link }, place) => {
      this.#backlogs[place] = await link.call('backlog', []).catch(() => 0)
    })
    await Promise.race([Promise.all(asked), sleep(PATIENCE_MS)])
    return this.#backlogs.reduce((sum, size) => sum + size, 0)
  }

  /** Shadow mode's checks get `ms` to finish. */
  async close(ms = 0): Promise<void> {
    const closed = Promise.allSettled(this.#threads.map(({ link }) => link.call('close', [ms])))
    await Promise.race([closed, sleep(ms + GRACE_MS, undefined, { ref: false })])
    await Promise.all([...this.#threads.map((each) => each.stop()), ...this.#spawned.map((each) => each.terminate())])
    await this.commons.close()
  }
}
