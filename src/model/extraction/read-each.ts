// The extraction loop, which serves `extract`, activation files and the cache alike.

import { setMaxListeners } from 'node:events'
import type { Input } from '../../core/conversation.js'
import type { OnProgress } from '../../core/progress.js'
import type { States } from '../activations.js'
import type { Model } from '../model.js'

/** Rows are sent this far ahead of their turn, so that the model can pack short ones into one pass. */
const ROWS_AHEAD = 64
/** Neighbouring rows share a prefix, so a copy of the model takes several at a time. */
const ROWS_A_SHARE = 48

export interface ExtractionJob<T> {
  /** What `Model.read` is given. */
  options: Parameters<Model['read']>[1]
  /** Undefined for an item that needs no pass, such as one that an earlier run has done. */
  inputOf(item: T): Input | undefined
  /** Called for every item, in order for each copy of the model. `states` rejects if the row could not be read. */
  onItem(item: T, states: Promise<States> | undefined): Promise<void>
  task?: string
  onProgress?: OnProgress
}

/** Runs the items through one model, or through several copies of it. An error from `onItem` cancels all the rest. */
export async function readEach<T>(copies: readonly Model[], items: readonly T[], job: ExtractionJob<T>): Promise<void> {
  const { options, inputOf, onItem, task = 'extract', onProgress } = job
  const abort = new AbortController()
  const signal = options?.signal ? AbortSignal.any([abort.signal, options.signal]) : abort.signal
  setMaxListeners(0, signal)
  let [taken, done] = [0, 0]

  async function finish([item, states]: [T, Promise<States> | undefined]): Promise<void> {
    signal.throwIfAborted()
    await onItem(item, states)
    onProgress?.({ task, done: ++done, total: items.length, unit: 'rows' })
  }

  async function work(model: Model): Promise<void> {
    const sent: [T, Promise<States> | undefined][] = []
    while (taken < items.length) {
      const share = items.slice(taken, taken + ROWS_A_SHARE)
      taken += share.length
      for (const item of share) {
        const input = inputOf(item)
        const states = input && model.read(input, { ...options, signal })
        states?.catch(() => {}) // `onItem` meets the error in its turn
        if (sent.push([item, states]) > ROWS_AHEAD) await finish(sent.splice(0, 1)[0])
      }
    }
    while (sent.length) await finish(sent.splice(0, 1)[0])
  }

  await Promise.all(copies.map((model) => work(model).catch((error) => abort.abort(error))))
  signal.throwIfAborted()
}

/** Rows that open alike come together, so that each is run only from where it parts from the one before. */
export function inPrefixOrder<T>(items: readonly T[], inputOf: (item: T) => unknown = (item) => item): T[] {
  const keyed = items.map((item) => {
    const { principal, tools, messages, text, input_ids } = Object(inputOf(item))
    // Without its closing brackets, a turn comes before the turns that continue it, and so is not run twice.
    return { item, key: JSON.stringify([principal, tools, messages ?? input_ids ?? [text]]).slice(0, -2) }
  })
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ item }) => item)
}
