import { randomUUID } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import { TriplineError } from '../core/errors.js'
import { backendFor } from './backends.js'
import type { Keyring, StoreKeys } from './keyring.js'
import { findKeys, type KeyOptions } from './keys.js'
import { failed, Session, updateIn } from './session.js'
import type { Change, LogEntry, Page, Store } from './store.js'

export { defaultStorePath } from './backends.js'

const MAX_LIMIT = 10_000
/** The largest limit that any database takes as an integer. */
const NO_LIMIT = 2 ** 31 - 1
const MAX_VALUE_BYTES = 16 * 2 ** 20
/** Records or entries decrypted in one turn of the event loop, when all of them are read. */
const SCAN_BATCH = 256
/** Larger than a usual record, since a store that is nearly full still takes a small one. */
const TRIAL_BYTES = 64 * 1024
const TRIAL_TTL_MS = 60_000
/** Anyone may ask for readiness, and must not be able to keep the store writing. */
const TRIAL_INTERVAL_MS = 250

export interface VaultOptions extends KeyOptions {
  /** A Store, 'memory' (the default), the path of a SQLite file, or a redis:// or rediss:// URL. */
  store?: Store | string
}

export interface Named<T> {
  name: string[]
  value: T
}

/** A record carries its name, since its key is a hash. */
const unseal = <T>(keyring: Keyring, key: string, sealed: string): Named<T> => JSON.parse(keyring.open(key, sealed))

function toJson(content: object): string {
  const json = JSON.stringify(content)
  if (Buffer.byteLength(json) > MAX_VALUE_BYTES) throw new TriplineError('too-long', 'a stored value is over 16 MiB')
  return json
}

function checkTtl(ttlMs: number): void {
  if (!(ttlMs > 0)) throw new TriplineError('bad-input', 'the time to keep a value must be above 0')
}

function checkLimit(limit: number): void {
  if (Number.isInteger(limit) && limit >= 0 && limit <= MAX_LIMIT) return
  throw new TriplineError('bad-input', `the limit must be a whole number up to ${MAX_LIMIT}`)
}

/** JSON values, encrypted at rest under hashed names. A name is a path, such as `['budget', tenant, principal]`. */
export class Vault {
  private trial?: Promise<void>
  private trialWrittenAt = -Infinity

  constructor(private readonly session: Session) {}

  /** With `keys`, what another thread needs to open the same vault. */
  get store(): Store {
    return this.session.store
  }

  get keys(): StoreKeys {
    return this.session.keys()
  }

  /** The `key` of `plantCanaries`. Read it at each use: it follows the store, should that be emptied and set up anew. */
  get canaryKey(): string {
    return this.session.keyring.canaryKey
  }

  /** 32 hex digits that stand for `text`, and tell nothing about it to anyone without the key. */
  fingerprint(text: string): string {
    return this.session.keyring.fingerprint(text)
  }

  get<T>(name: readonly string[]): Promise<T | undefined> {
    return this.session.run(async (keyring) => (await this.read<T>(keyring, keyring.keyOf('record', name)))?.value)
  }

  /** As `Store.update`, and resolves to the new value. `change` gets a copy of its own, which it may alter and return. */
  update<T>(name: readonly string[], ttlMs: number, change: Change<T>): Promise<T | undefined> {
    return this.session.run(async (keyring) => {
      checkTtl(ttlMs)
      const key = keyring.keyOf('record', name)
      let value: T | undefined
      await updateIn(this.session.store, key, ttlMs, (sealed) => {
        const before = sealed === undefined ? undefined : keyring.open(key, sealed)
        value = change(before === undefined ? undefined : JSON.parse(before).value)
        if (value === undefined) return undefined
        if (value instanceof Promise) throw new TriplineError('bad-input', 'a change must be synchronous')
        const after = toJson({ name, value })
        return after === before ? sealed : keyring.seal(key, after)
      })
      return value
    })
  }

  /** Up to `limit` records whose names start with `prefix`, in no set order. */
  list<T>(prefix: readonly string[], limit: number): Promise<Named<T>[]> {
    return this.session.run(async (keyring) => {
      checkLimit(limit)
      return this.readEach<T>(keyring, await this.keysUnder(keyring, prefix, limit))
    })
  }

  /** Every record whose name starts with `prefix`, a batch at a time, so that checks go on meanwhile. */
  async *records<T>(prefix: readonly string[]): AsyncGenerator<Named<T>[]> {
    const keys = await this.session.run((keyring) => this.keysUnder(keyring, prefix, NO_LIMIT))
    for (let start = 0; start < keys.length; start += SCAN_BATCH) {
      await setImmediate()
      yield await this.session.run((keyring) => this.readEach<T>(keyring, keys.slice(start, start + SCAN_BATCH)))
    }
  }

  append<T>(log: readonly string[], entry: T, ttlMs: number): Promise<void> {
    return this.session.run(async (keyring) => {
      checkTtl(ttlMs)
      const key = keyring.keyOf('log', log)
      await this.session.store.append(key, keyring.seal(key, toJson({ value: entry })), ttlMs).catch(failed)
    })
  }

  /** Newest first. For the next page, pass the last entry's cursor as `before`. */
  recent<T>(log: readonly string[], page: Page): Promise<LogEntry<T>[]> {
    return this.session.run(async (keyring) => {
      checkLimit(page.limit)
      const key = keyring.keyOf('log', log)
      const entries = await this.session.store.recent(key, page).catch(failed)
      return entries.map(({ cursor, entry }) => ({ cursor, entry: unseal<T>(keyring, key, entry).value }))
    })
  }

  /** Every entry of a log, or those older than `before`: newest first, a batch at a time. */
  async *entries<T>(log: readonly string[], before?: string): AsyncGenerator<LogEntry<T>[]> {
    for (;;) {
      const batch = await this.recent<T>(log, { limit: SCAN_BATCH, before })
      if (batch.length === 0) return
      yield batch
      before = batch[batch.length - 1].cursor
      await setImmediate()
    }
  }

  /** Rejects unless the store answers and this process's key still opens it. */
  ping(): Promise<void> {
    return this.session.run(async () => {}, 0)
  }

  /** As `ping`, and also rejects if the store takes no writes, as when it is full, or knows that it is damaged. */
  async checkHealth(): Promise<void> {
    await this.ping()
    await this.session.store.checkHealth?.().catch(failed)
    if (performance.now() - this.trialWrittenAt < TRIAL_INTERVAL_MS) return
    this.trial ??= this.writeTrial().finally(() => {
      this.trial = undefined
    })
    await this.trial
  }

  /** Waits for calls in progress, awaited or not, and closes the store. */
  close(): Promise<void> {
    return this.session.close()
  }

  private async writeTrial(): Promise<void> {
    const name = ['health', randomUUID()]
    await this.update(name, TRIAL_TTL_MS, () => ' '.repeat(TRIAL_BYTES))
    await this.update(name, TRIAL_TTL_MS, () => undefined)
    this.trialWrittenAt = performance.now()
  }

  private keysUnder(keyring: Keyring, prefix: readonly string[], limit: number): Promise<string[]> {
    return this.session.store.keys(keyring.keyOf('record', prefix), limit).catch(failed)
  }

  private async readEach<T>(keyring: Keyring, keys: string[]): Promise<Named<T>[]> {
    const records = await Promise.all(keys.map((key) => this.read<T>(keyring, key)))
    return records.filter((record) => record !== undefined)
  }

  private async read<T>(keyring: Keyring, key: string): Promise<Named<T> | undefined> {
    const sealed = await this.session.store.get(key).catch(failed)
    return sealed === undefined ? undefined : unseal<T>(keyring, key, sealed)
  }
}

export async function openVault(options: VaultOptions = {}): Promise<Vault> {
  const backend = backendFor(options.store ?? 'memory')
  const keys = await findKeys(options, backend.defaultKey)
  const store = await backend.open()
  try {
    return new Vault(await Session.start(store, keys))
  } catch (error) {
    if (store !== options.store) await store.close()
    throw error
  }
}
