import { TriplineError } from '../core/errors.js'
import { storeError, withChange } from './failures.js'
import { enrol, KEYRING, Keyring, type StoreKeys } from './keyring.js'
import type { Change, Store } from './store.js'

/** The keyring changes under a running replica when a rotation ends, and when Redis comes back empty. */
const RECHECK_MS = 1000

export const failed = (error: unknown): never => {
  throw storeError('the store failed', error)
}

export function updateIn(store: Store, key: string, ttlMs: number, change: Change<string>): Promise<void> {
  return withChange(change, (safe) => store.update(key, ttlMs, safe).catch(failed))
}

/** An open store: keeps its keyring current, and lets work in progress finish before it closes. */
export class Session {
  readonly #keys: StoreKeys
  private readonly running = new Set<Promise<unknown>>()
  private checkedAt = performance.now()
  private checking?: Promise<void>
  private closing?: Promise<void>

  private constructor(
    readonly store: Store,
    public keyring: Keyring,
    keys: StoreKeys,
  ) {
    this.#keys = keys
  }

  /** A method, so that no printout of the session shows them. */
  keys(): StoreKeys {
    return this.#keys
  }

  static async start(store: Store, keys: StoreKeys): Promise<Session> {
    let stored = ''
    await updateIn(store, KEYRING, Infinity, (current) => {
      stored = enrol(current, keys)
      return stored
    })
    return new Session(store, new Keyring(stored, keys), keys)
  }

  async run<T>(work: (keyring: Keyring) => Promise<T>, recheckMs = RECHECK_MS): Promise<T> {
    if (this.closing) throw new TriplineError('store', 'the store is closed')
    if (performance.now() - this.checkedAt >= recheckMs) {
      this.checking ??= this.recheck().finally(() => {
        this.checking = undefined
      })
    }
    const result = this.checking ? this.checking.then(() => work(this.keyring)) : work(this.keyring)
    this.running.add(result)
    try {
      return await result
    } finally {
      this.running.delete(result)
    }
  }

  close(): Promise<void> {
    this.closing ??= Promise.allSettled(this.running).then(() => this.store.close().catch(failed))
    return this.closing
  }

  /** Puts the keyring back into a store that lost it, or follows the one that is there now. */
  private async recheck(): Promise<void> {
    this.checkedAt = -Infinity
    let stored = await this.store.get(KEYRING).catch(failed)
    if (stored === undefined) {
      await updateIn(this.store, KEYRING, Infinity, (current) => {
        stored = current ?? this.keyring.stored
        return stored
      })
    }
    if (stored !== undefined && stored !== this.keyring.stored) this.keyring = new Keyring(stored, this.#keys)
    this.checkedAt = performance.now()
  }
}
