/** Gets the stored value and gives the next. It may run more than once, so it should have no other effect. */
export type Change<T> = (value: T | undefined) => T | undefined

export interface Page {
  limit: number
  /** The cursor of an entry: only older ones are returned. */
  before?: string
}

export interface LogEntry<T> {
  cursor: string
  entry: T
}

/** Where state is kept. Keys, values and entries are opaque ASCII, already encrypted. A `ttlMs` may be `Infinity`. */
export interface Store {
  get(key: string): Promise<string | undefined>
  /**
   * Atomic across processes, and stored once it resolves. Undefined deletes. If `change` returns the same value, nothing
   * is written and the expiry stays; if it throws, nothing is written and the call rejects with that error.
   */
  update(key: string, ttlMs: number, change: Change<string>): Promise<void>
  /** Up to `limit` live keys that start with `prefix`, in any order. */
  keys(prefix: string, limit: number): Promise<string[]>
  /** A store may cap a log, and then drops its oldest entries. */
  append(log: string, entry: string, ttlMs: number): Promise<void>
  /** Live entries, newest first. */
  recent(log: string, page: Page): Promise<LogEntry<string>[]>
  /** Rejects if the store knows of a fault that a trial write could miss, such as a damaged file. For `/readyz`. */
  checkHealth?(): Promise<void>
  close(): Promise<void>
}
