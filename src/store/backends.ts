import { homedir } from 'node:os'
import { join } from 'node:path'
import { TriplineError } from '../core/errors.js'
import { type FoundKey, keyFromFile, randomKey } from './keys.js'
import { MemoryStore, memoryStore } from './memory.js'
import type { Store } from './store.js'

export interface Backend {
  open(): Promise<Store>
  /** For when no key is given. */
  defaultKey(): Promise<FoundKey>
}

const randomKeys = new WeakMap<Store, string>()

export function defaultStorePath(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'tripline', 'state.db')
}

async function requireKey(): Promise<never> {
  throw new TriplineError(
    'bad-input',
    'set TRIPLINE_STORE_KEY: every replica that shares this store needs the same key. Make one with `openssl rand -hex 32`',
  )
}

async function randomKeyFor(store: Store): Promise<FoundKey> {
  const key = randomKeys.get(store) ?? randomKey()
  randomKeys.set(store, key)
  return { key, source: 'a random key' }
}

export function backendFor(store: Store | string): Backend {
  if (typeof store !== 'string') {
    return {
      open: async () => store,
      defaultKey: store instanceof MemoryStore ? () => randomKeyFor(store) : requireKey,
    }
  }
  if (/^(memory|:memory:)$/i.test(store)) return backendFor(memoryStore())
  if (/^rediss?:\/\//i.test(store)) {
    return { open: async () => (await import('./redis.js')).openRedis(store), defaultKey: requireKey }
  }
  // A mistyped URL must not become a file: each replica would keep budgets of its own. One letter is a Windows drive.
  if (!store.trim() || /^\s*[a-z][\w+.-]+:|^[\d.]+:\d+$|\/\/.*:.*@/i.test(store)) {
    throw new TriplineError(
      'bad-input',
      'the store must be "memory", the path of a SQLite file, or a redis:// or rediss:// URL (for Valkey too)',
    )
  }
  return { open: async () => (await import('./sqlite.js')).openSqlite(store), defaultKey: keyFromFile }
}
