import { setImmediate } from 'node:timers/promises'
import type Database from 'libsql'
import { Batches } from './batches.js'
import { checkCursor, withChange } from './failures.js'
import { SqliteFile } from './sqlite-file.js'
import type { Change, LogEntry, Page, Store } from './store.js'

/** Rows deleted in one step of a sweep, which holds the lock and the event loop. */
const SWEEP_ROWS = 250
const NEVER = Number.MAX_SAFE_INTEGER

const expired = (table: string): string =>
  `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE expires <= ? LIMIT ${SWEEP_ROWS})`
const LAST = '(SELECT coalesce(max(sequence), 0) FROM entries WHERE log = ?1)'

const SQL = {
  get: 'SELECT value FROM records WHERE key = ? AND expires > ?',
  put: 'INSERT INTO records VALUES (?1, ?2, ?3) ON CONFLICT (key) DO UPDATE SET value = ?2, expires = ?3',
  remove: 'DELETE FROM records WHERE key = ?',
  keys: 'SELECT key FROM records WHERE key >= ?1 AND key < ?1 || char(128) AND +expires > ?2 LIMIT ?3',
  append: `INSERT INTO entries VALUES (?1, ${LAST} + 1, ?2, ?3)`,
  cap: `DELETE FROM entries WHERE log = ?1 AND sequence <= ${LAST} - ?2`,
  recent: `SELECT CAST(sequence AS TEXT) AS cursor, entry FROM entries
    WHERE log = ? AND sequence < ? AND expires > ? ORDER BY sequence DESC LIMIT ?`,
  sweepRecords: expired('records'),
  sweepEntries: expired('entries'),
}

type Statements = Record<keyof typeof SQL, Database.Statement<unknown[]>>

interface SqliteOptions {
  maxLogEntries?: number
  sweepMs?: number
}

const expiry = (ttlMs: number): number => Math.min(Math.ceil(Date.now() + ttlMs), NEVER)

class SqliteStore implements Store {
  /** Writes that arrive in one turn of the event loop share a commit, and none resolves before it. */
  private readonly writes = new Batches<() => void>((jobs) =>
    this.file.transaction(() => {
      for (const job of jobs) job()
    }),
  )
  private sweeper?: NodeJS.Timeout

  constructor(
    private readonly file: SqliteFile,
    private readonly sql: Statements,
    private readonly options: Required<SqliteOptions>,
  ) {
    this.sweepIn(0)
  }

  get(key: string): Promise<string | undefined> {
    return this.file.attempt(() => this.read(key))
  }

  update(key: string, ttlMs: number, change: Change<string>): Promise<void> {
    return withChange(change, (safe) =>
      this.writes.add(() => {
        const current = this.read(key)
        const next = safe(current)
        if (next === current) return
        if (next === undefined) this.sql.remove.run(key)
        else this.sql.put.run(key, next, expiry(ttlMs))
      }),
    )
  }

  async keys(prefix: string, limit: number): Promise<string[]> {
    const rows = await this.file.attempt(() => this.sql.keys.all(prefix, Date.now(), limit) as { key: string }[])
    return rows.map(({ key }) => key)
  }

  append(log: string, entry: string, ttlMs: number): Promise<void> {
    return this.writes.add(() => {
      this.sql.append.run(log, entry, expiry(ttlMs))
      this.sql.cap.run(log, this.options.maxLogEntries)
    })
  }

  async recent(log: string, { limit, before }: Page): Promise<LogEntry<string>[]> {
    checkCursor(before)
    const end = Number(before ?? NEVER)
    return this.file.attempt(() => this.sql.recent.all(log, end, Date.now(), limit) as LogEntry<string>[])
  }

  async checkHealth(): Promise<void> {
    if (this.file.damage) throw this.file.damage
  }

  async close(): Promise<void> {
    await this.writes.flush()
    clearTimeout(this.sweeper)
    await this.file.close()
  }

  private read(key: string): string | undefined {
    return (this.sql.get.get(key, Date.now()) as { value: string } | undefined)?.value
  }

  private sweepIn(delayMs: number): void {
    if (!this.file.db.open) return
    // Reads skip expired rows, so a sweep that fails can wait for the next.
    const again = (): void => this.sweepIn(this.options.sweepMs)
    this.sweeper = setTimeout(() => this.sweep().then(again, again), delayMs).unref()
  }

  private async sweep(): Promise<void> {
    for (const statement of [this.sql.sweepRecords, this.sql.sweepEntries]) {
      while ((await this.file.transaction(() => statement.run(Date.now()))).changes === SWEEP_ROWS) await setImmediate()
    }
  }
}

export async function openSqlite(
  path: string,
  { maxLogEntries = 1_000_000, sweepMs = 10_000 }: SqliteOptions = {},
): Promise<Store> {
  const file = await SqliteFile.open(path)
  const statements = await file.attempt(() => Object.entries(SQL).map(([name, text]) => [name, file.db.prepare(text)]))
  return new SqliteStore(file, Object.fromEntries(statements), { maxLogEntries, sweepMs })
}
