import { chmodSync, closeSync, existsSync, mkdirSync, openSync, statSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import Database from 'libsql'
import { fileError, TriplineError } from '../core/errors.js'
import { prepareOutput } from '../core/files.js'
import { backOff } from './batches.js'
import { storeError } from './failures.js'

/** "Trip" in ASCII. */
const APPLICATION_ID = 0x54726970
const VERSION = 1
const LOCK_TIMEOUT_MS = 2000
const WAL_BYTES = 8 * 2 ** 20

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS records_by_expiry ON records (expires);
  CREATE TABLE IF NOT EXISTS entries (
    log TEXT NOT NULL, sequence INTEGER NOT NULL, entry TEXT NOT NULL, expires INTEGER NOT NULL,
    PRIMARY KEY (log, sequence)
  );
  CREATE INDEX IF NOT EXISTS entries_by_expiry ON entries (expires);
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${VERSION};`

function createPrivately(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    prepareOutput(path)
    // Never opens an existing file: closing any descriptor of it would drop this process's SQLite locks.
    closeSync(openSync(path, 'wx', 0o600))
  } catch (error) {
    if (error instanceof TriplineError || !existsSync(path)) throw fileError(error, 'write', path)
  }
}

function makePrivate(path: string): void {
  for (const file of [path, `${path}-wal`, `${path}-shm`]) {
    if ((statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o077) chmodSync(file, 0o600)
  }
}

const codeOf = (error: unknown): string => String((error as { code?: string }).code)
const isLocked = (error: unknown): boolean => /^SQLITE_BUSY/.test(codeOf(error))
const isDamaged = (error: unknown): boolean => /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error))

/** A SQLite file in Tripline's format, which other processes may have open too. */
export class SqliteFile {
  /** Set once any statement meets a damaged page. Others may still succeed, but the file does not heal. */
  damage?: TriplineError

  private constructor(
    readonly db: Database.Database,
    private readonly path: string,
  ) {}

  static async open(path: string): Promise<SqliteFile> {
    createPrivately(path)
    let file: SqliteFile | undefined
    try {
      file = new SqliteFile(new Database(resolve(path)), path)
      await file.setUp()
      return file
    } catch (error) {
      file?.db.close()
      throw storeError(path, error)
    }
  }

  /** Waits for another process's lock with the event loop free, which SQLite's own timeout would hold. */
  async attempt<T>(work: () => T): Promise<T> {
    const deadline = performance.now() + LOCK_TIMEOUT_MS
    for (let attempt = 0; ; attempt++) {
      // libsql aborts the process when a closed connection is asked about its transaction.
      if (!this.db.open) throw storeError(this.path, 'the store is closed')
      const isLast = performance.now() > deadline
      try {
        return work()
      } catch (error) {
        if (isDamaged(error)) this.damage ??= storeError(this.path, error)
        if (!isLocked(error)) throw storeError(this.path, error)
        if (isLast) throw storeError(this.path, `another process has held the lock for ${LOCK_TIMEOUT_MS / 1000} s`)
      }
      await backOff(attempt)
    }
  }

  transaction<T>(work: () => T): Promise<T> {
    return this.attempt(() => {
      this.db.exec('BEGIN IMMEDIATE')
      try {
        const result = work()
        this.db.exec('COMMIT')
        return result
      } finally {
        // A full disk has rolled it back already.
        if (this.db.inTransaction) this.db.exec('ROLLBACK')
      }
    })
  }

  /** libsql keeps the connection until its statements are collected, so the WAL is folded in here. */
  async close(): Promise<void> {
    if (!this.db.open) return
    try {
      await this.attempt(() => this.db.exec('PRAGMA wal_checkpoint(TRUNCATE)'))
    } finally {
      this.db.close()
    }
  }

  private async setUp(): Promise<void> {
    const isNew = await this.attempt(() => this.checkFormat())
    makePrivate(this.path)
    // NORMAL hands each commit to the operating system, where it outlives the process, without waiting for the disk.
    await this.attempt(() =>
      this.db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = ${WAL_BYTES}`),
    )
    if (isNew) await this.transaction(() => this.db.exec(SCHEMA))
  }

  /** True if the file is empty. It writes nothing, so that a file which is not ours stays as it is. */
  private checkFormat(): boolean {
    const { application_id, user_version, tables } = this.db
      .prepare(
        'SELECT *, (SELECT count(*) FROM sqlite_schema) AS tables FROM pragma_application_id, pragma_user_version',
      )
      .get() as Record<string, number>
    if (!application_id && !tables) return true
    if (application_id !== APPLICATION_ID) throw new Error('it is the database of another program')
    if (user_version > VERSION) {
      throw new Error(`format version ${user_version} is newer than this release reads (${VERSION}); upgrade Tripline`)
    }
    return false
  }
}
