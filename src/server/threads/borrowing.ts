// A request thread's view of what the main thread lends it.

import { uniqueNumber } from '../../core/unique-number.js'
import { type LoadOptions, runSettingsOf } from '../../model/load.js'
import { Model } from '../../model/model.js'
import { PromptEncoder } from '../../model/prompt/encoder.js'
import { OptimisticUpdates } from '../../store/optimistic.js'
import type { Store } from '../../store/store.js'
import type { Queue } from '../queue.js'
import type { Lent } from './lending.js'
import type { Link } from './link.js'

/** A long history is asked for in parts, none of which holds up the main thread. */
const KEYS_A_CALL = 2000
/** A thread may itself be the cause of a long wait, so it is patient with other writers. */
const CONTENTION_MS = 10_000

export function borrowedStore(main: Link<Lent>): Store {
  const get: Store['get'] = (...args) => main.call('get', args)
  const updates = new OptimisticUpdates({
    get,
    swap: (...args) => main.call('swap', args),
    place: 'the store',
    timeoutMs: CONTENTION_MS,
  })
  return {
    get,
    update: updates.update,
    keys: (...args) => main.call('keys', args),
    append: (...args) => main.call('append', args),
    recent: (...args) => main.call('recent', args),
    close: () => updates.flush(),
  }
}

export async function borrowedModel(main: Link<Lent>, name: string, options: LoadOptions): Promise<Model> {
  const { place, encoder, ...described } = await main.call('loadModel', [name, runSettingsOf(options)])
  const sent = new Set<string>()
  return new Model({
    ...described,
    encoder: new PromptEncoder(...encoder),
    worker: {
      // Only the main thread answers /readyz, and closes the model.
      isReady: true,
      close: async () => {},
      call: (method, args, signal) => main.call('run', [place, method, args], signal) as never,
      prepare: (depth, site) => main.call('prepare', [place, depth, site]),
      loadProjection(projection) {
        main.tell('loadProjection', [place, projection.name, sent.has(projection.name) ? undefined : projection])
        sent.add(projection.name)
      },
    },
    lockstep: {
      join: (sequence, request, decoding, signal) => main.call('join', [place, sequence, request, decoding], signal),
      nextToken: (sequence) => main.call('nextToken', [place, sequence]),
      leave: (sequence) => main.tell('leave', [sequence]),
    },
  })
}

export async function recall(main: Link<Lent>, keys: readonly string[]): Promise<ReturnType<Lent['recall']>> {
  const results: ReturnType<Lent['recall']> = []
  for (let at = 0; at < keys.length; at += KEYS_A_CALL)
    results.push(...(await main.call('recall', [keys.slice(at, at + KEYS_A_CALL)])))
  return results
}

/** The replica's one queue for the local model. The main thread calls `start` when some work's turn has come. */
export class BorrowedQueue implements Pick<Queue, 'run'> {
  readonly #main: Link<Lent>
  readonly #waiting = new Map<number, () => Promise<unknown>>()

  constructor(main: Link<Lent>) {
    this.#main = main
  }

  async run<T>(work: () => Promise<T>, signal?: AbortSignal, holdMs?: number): Promise<T> {
    const id = uniqueNumber()
    let result: Promise<T> | undefined
    this.#waiting.set(id, () => (result = work()))
    await this.#main.call('queue', [id, holdMs], signal).finally(() => this.#waiting.delete(id))
    return result as Promise<T>
  }

  /** The work's own result and error stay in this thread. */
  async start(id: number): Promise<void> {
    await Promise.allSettled([this.#waiting.get(id)?.()])
  }
}
