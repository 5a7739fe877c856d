import { emitWarning } from '../core/errors.js'
import { checkCursor } from './failures.js'
import { OptimisticUpdates, type Swap } from './optimistic.js'
import { RedisConnection, TIMEOUT_MS } from './redis-connection.js'
import { APPEND, COMPARE_AND_SET, RECENT } from './redis-scripts.js'
import type { Change, LogEntry, Page, Store } from './store.js'

const RECORDS = 'tripline:r:'
const LOGS = 'tripline:l:'
const PAGE = 256

const ttlOf = (ttlMs: number): number => (ttlMs < Number.MAX_SAFE_INTEGER ? Math.ceil(ttlMs) : -1)
const marked = (value: string | undefined): string => (value === undefined ? '' : `=${value}`)

class RedisStore implements Store {
  private readonly updates: OptimisticUpdates

  constructor(
    private readonly redis: RedisConnection,
    private readonly maxLogEntries: number,
  ) {
    this.updates = new OptimisticUpdates({
      get: (key) => this.get(key),
      swap: (...args) => this.swap(...args),
      place: redis.place,
      timeoutMs: TIMEOUT_MS,
    })
  }

  async get(key: string): Promise<string | undefined> {
    return (await this.redis.send<string | null>('GET', RECORDS + key)) ?? undefined
  }

  update(key: string, ttlMs: number, change: Change<string>): Promise<void> {
    return this.updates.update(key, ttlMs, change)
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

  private async swap(...[key, ttlMs, expected, value]: Parameters<Swap>): ReturnType<Swap> {
    const values = [marked(expected), marked(value), ttlOf(ttlMs)]
    const found = await this.run<string | null>(COMPARE_AND_SET, RECORDS + key, ...values)
    return found === null ? undefined : { found: found ? found.slice(1) : undefined }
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
