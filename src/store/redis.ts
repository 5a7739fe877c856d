import { emitWarning } from '../core/errors.js'
import { Batches, backOff } from './batches.js'
import { checkCursor, storeError, withChange } from './failures.js'
import { RedisConnection, TIMEOUT_MS } from './redis-connection.js'
import { APPEND, COMPARE_AND_SET, RECENT } from './redis-scripts.js'
import type { Change, LogEntry, Page, Store } from './store.js'

const RECORDS = 'tripline:r:'
const LOGS = 'tripline:l:'
const PAGE = 256

interface Update {
  ttlMs: number
  change: Change<string>
}

const ttlOf = (ttlMs: number): number => (ttlMs < Number.MAX_SAFE_INTEGER ? Math.ceil(ttlMs) : -1)
const marked = (value: string | undefined): string => (value === undefined ? '' : `=${value}`)

/** The value after all the updates, and the time to live of the last that changed it, if any did. */
function applyAll(updates: Update[], stored: string | undefined): { value?: string; ttlMs?: number } {
  let result: { value?: string; ttlMs?: number } = { value: stored }
  for (const { change, ttlMs } of updates) {
    const value = change(result.value)
    if (value !== result.value) result = { value, ttlMs }
  }
  return result
}

class RedisStore implements Store {
  /** Updates of one key queue here and share a round trip, so only other replicas can make one retry. */
  private readonly updates = new Batches<Update>((updates, key) => this.commit(updates, key))

  constructor(
    private readonly redis: RedisConnection,
    private readonly maxLogEntries: number,
  ) {}

  async get(key: string): Promise<string | undefined> {
    return (await this.redis.send<string | null>('GET', RECORDS + key)) ?? undefined
  }

  update(key: string, ttlMs: number, change: Change<string>): Promise<void> {
    return withChange(change, (safe) => this.updates.add({ ttlMs, change: safe }, key))
  }

  async keys(prefix: string, limit: number): Promise<string[]> {
    const pattern = `${RECORDS}${prefix.replace(/[\\*?[\]]/g, '\\$&')}*`
    const found = new Set<string>()
    let cursor = '0'
    do {
      const [next, keys] = await this.redis.send<[string, string[]]>('SCAN', cursor, 'MATCH', pattern, 'COUNT', 1000)
      for (const key of keys) found.add(key.slice(RECORDS.length))
      cursor = next
    } while (cursor !== '0' && found.size < limit)
    return [...found].slice(0, limit)
  }

  async append(log: string, entry: string, ttlMs: number): Promise<void> {
    await this.run(APPEND, LOGS + log, entry, ttlOf(ttlMs), this.maxLogEntries)
  }

  async recent(log: string, { limit, before }: Page): Promise<LogEntry<string>[]> {
    checkCursor(before, /^[1-9]\d{0,14}-\d{1,15}$/)
    const found: LogEntry<string>[] = []
    let start = before ? `(${before}` : '+'
    // Only expired entries make a short page fall short, and there may be many of those.
    for (let count = Math.min(limit, PAGE); found.length < limit; count = PAGE) {
      const page = await this.run<[string, string | null][]>(RECENT, LOGS + log, start, count)
      for (const [cursor, entry] of page) if (entry !== null) found.push({ cursor, entry })
      if (page.length < count) break
      start = `(${page[count - 1][0]}`
    }
    return found.slice(0, limit)
  }

  async close(): Promise<void> {
    await this.updates.flush()
    await this.redis.close()
  }

  /** Sent whole each time: a server that has restarted knows no script by its hash. */
  private run<T>(script: string, key: string, ...values: (string | number)[]): Promise<T> {
    return this.redis.send<T>('EVAL', script, 1, key, ...values)
  }

  /** Only a refused write is tried again. One that got no answer may have been made, and must not be made twice. */
  private async commit(updates: Update[], key: string): Promise<void> {
    const deadline = performance.now() + TIMEOUT_MS
    let stored = await this.get(key)
    for (let attempt = 0; ; attempt++) {
      const { value, ttlMs } = applyAll(updates, stored)
      if (ttlMs === undefined) return
      const found = await this.run<string | null>(
        COMPARE_AND_SET,
        RECORDS + key,
        marked(stored),
        marked(value),
        ttlOf(ttlMs),
      )
      if (found === null) return
      stored = found ? found.slice(1) : undefined
      // The refusal brought the value with it, which is good for one try at once. After a pause it is stale.
      if (attempt % 2 === 0) continue
      if (performance.now() > deadline) throw storeError(this.redis.place, 'other replicas keep changing one record')
      await backOff(attempt)
      stored = await this.get(key)
    }
  }
}

async function warnOfEviction(redis: RedisConnection): Promise<void> {
  // A hosted Redis may deny INFO.
  const info = await redis.send<string>('INFO', 'memory').catch(() => '')
  if (/^maxmemory:[1-9]/m.test(info) && !/^maxmemory_policy:noeviction/m.test(info)) {
    emitWarning(
      `${redis.place} evicts keys when full, which would refill leak budgets; set maxmemory-policy noeviction`,
    )
  }
}

export async function openRedis(url: string, { maxLogEntries = 100_000 } = {}): Promise<Store> {
  const redis = new RedisConnection(url)
  await redis.connect()
  await warnOfEviction(redis)
  return new RedisStore(redis, maxLogEntries)
}
