import { Batches, backOff } from './batches.js'
import { storeError, withChange } from './failures.js'
import type { Change, Store } from './store.js'

interface Update {
  ttlMs: number
  change: Change<string>
}

/** Writes `value` if the record still holds `expected`. Otherwise it gives what the record holds. */
export type Swap = (
  key: string,
  ttlMs: number,
  expected: string | undefined,
  value: string | undefined,
) => Promise<{ found: string | undefined } | undefined>

export interface Swappable extends Pick<Store, 'get'> {
  swap: Swap
  /** For an error's message. */
  place: string
  /** How long others may keep winning. */
  timeoutMs: number
}

/** The value after all the updates, and the time to live of the last that changed it, if any did. */
function applyAll(updates: Update[], stored: string | undefined): { value?: string; ttlMs?: number } {
  let result: { value?: string; ttlMs?: number } = { value: stored }
  for (const { change, ttlMs } of updates) {
    const value = change(result.value)
    if (value !== result.value) result = { value, ttlMs }
  }
  return result
}

/** `Store.update` where no lock can be held while a change is worked out. */
export class OptimisticUpdates {
  readonly #records: Swappable
  /** Updates of one key queue here and share a round trip, so only other writers can make one retry. */
  readonly #updates = new Batches<Update>((updates, key) => this.#commit(updates, key))

  constructor(records: Swappable) {
    this.#records = records
  }

  readonly update: Store['update'] = (key, ttlMs, change) =>
    withChange(change, (safe) => this.#updates.add({ ttlMs, change: safe }, key))

  flush(): Promise<void> {
    return this.#updates.flush()
  }

  /** Only a refused write is tried again. One that got no answer may have been made, and must not be made twice. */
  async #commit(updates: Update[], key: string): Promise<void> {
    const { get, swap, place, timeoutMs } = this.#records
    const deadline = performance.now() + timeoutMs
    let stored = await get(key)
    for (let attempt = 0; ; attempt++) {
      const { value, ttlMs } = applyAll(updates, stored)
      const refusal = ttlMs === undefined ? undefined : await swap(key, ttlMs, stored, value)
      if (!refusal) return
      stored = refusal.found
      // The refusal brought the value with it, which is good for one try at once. After a pause it is stale.
      if (attempt % 2 === 0) continue
      if (performance.now() > deadline) throw storeError(place, 'other replicas keep changing one record')
      await backOff(attempt)
      stored = await get(key)
    }
  }
}
