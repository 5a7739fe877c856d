import { TriplineError } from '../core/errors.js'
import { checkCursor } from './failures.js'
import type { Change, LogEntry, Page, Store } from './store.js'

const SWEEP_MS = 10_000
/** A sweep reads every record, so a full store must not make one for each refusal. */
const FULL_SWEEP_MS = 250
/** About what V8 adds to the text of a record or an entry. */
const OVERHEAD_BYTES = 128

export interface MemoryOptions {
  /** Room for records, 256 MiB by default. Logs get an eighth as much besides, so they never crowd out a budget. */
  maxBytes?: number
  /** Entries kept of each log, 10,000 by default. */
  maxLogEntries?: number
}

interface Item {
  text: string
  bytes: number
  expires: number
}

interface Line extends Item {
  sequence: number
}

function itemOf(key: string, text: string, ttlMs: number): Item {
  return { text, bytes: key.length + text.length + OVERHEAD_BYTES, expires: Date.now() + ttlMs }
}

const isLive = ({ expires }: Item): boolean => expires > Date.now()

/** A binary search, since a log's lines are in order. */
function countBefore(lines: readonly Line[], sequence: number): number {
  let [low, high] = [0, lines.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (lines[middle].sequence < sequence) low = middle + 1
    else high = middle
  }
  return low
}

/** Sweeps as it is written to. It holds no timer, so one that is dropped without `close` is collected. */
export class MemoryStore implements Store {
  private readonly records = new Map<string, Item>()
  private readonly logs = new Map<string, Line[]>()
  private recordBytes = 0
  private logBytes = 0
  private sequence = 0
  private sweptAt = Date.now()

  constructor(
    private readonly maxBytes: number,
    private readonly maxLogEntries: number,
  ) {}

  async get(key: string): Promise<string | undefined> {
    return this.read(key)
  }

  async update(key: string, ttlMs: number, change: Change<string>): Promise<void> {
    const current = this.read(key)
    const next = change(current)
    if (next === current) return
    const item = next === undefined ? undefined : itemOf(key, next, ttlMs)
    const bytesAfter = (): number => this.recordBytes + (item?.bytes ?? 0) - (this.records.get(key)?.bytes ?? 0)
    this.sweep(bytesAfter() > this.maxBytes ? FULL_SWEEP_MS : SWEEP_MS)
    if (bytesAfter() > this.maxBytes) throw new TriplineError('store', 'the memory store is full; use SQLite or Redis')
    this.recordBytes = bytesAfter()
    if (item) this.records.set(key, item)
    else this.records.delete(key)
  }

  async keys(prefix: string, limit: number): Promise<string[]> {
    const found: string[] = []
    for (const [key, item] of this.records) {
      if (found.length >= limit) break
      if (key.startsWith(prefix) && isLive(item)) found.push(key)
    }
    return found
  }

  async append(log: string, entry: string, ttlMs: number): Promise<void> {
    this.sweep(SWEEP_MS)
    const line = { ...itemOf(log, entry, ttlMs), sequence: ++this.sequence }
    const lines = this.logs.get(log) ?? []
    lines.push(line)
    this.logs.set(log, lines)
    this.logBytes += line.bytes
    if (lines.length > this.maxLogEntries) this.dropOldest(log, lines)
    // The longest log gives way, so that a busy tenant cannot wipe a quiet one's.
    while (this.logBytes > this.maxBytes / 8) {
      this.dropOldest(...[...this.logs].reduce((a, b) => (b[1].length > a[1].length ? b : a)))
    }
  }

  async recent(log: string, { limit, before }: Page): Promise<LogEntry<string>[]> {
    checkCursor(before)
    const lines = this.logs.get(log) ?? []
    const found: LogEntry<string>[] = []
    for (let i = countBefore(lines, Number(before ?? Infinity)) - 1; i >= 0 && found.length < limit; i--)
      if (isLive(lines[i])) found.push({ cursor: String(lines[i].sequence), entry: lines[i].text })
    return found
  }

  async close(): Promise<void> {}

  private read(key: string): string | undefined {
    const item = this.records.get(key)
    return item && isLive(item) ? item.text : undefined
  }

  private dropOldest(log: string, lines: Line[]): void {
    this.logBytes -= lines.shift()?.bytes ?? 0
    if (!lines.length) this.logs.delete(log)
  }

  private sweep(intervalMs: number): void {
    if (Math.abs(Date.now() - this.sweptAt) < intervalMs) return
    this.sweptAt = Date.now()
    for (const [key, item] of this.records) {
      if (isLive(item)) continue
      this.records.delete(key)
      this.recordBytes -= item.bytes
    }
    for (const [log, lines] of this.logs) {
      while (lines.length && !isLive(lines[0])) this.dropOldest(log, lines)
    }
  }
}

/** State that lasts as long as the process. When full it refuses a write: evicting a budget would refill it. */
export function memoryStore({ maxBytes = 256 * 2 ** 20, maxLogEntries = 10_000 }: MemoryOptions = {}): Store {
  if (!(maxBytes > 0 && maxLogEntries > 0)) {
    throw new TriplineError('bad-input', 'maxBytes and maxLogEntries must be above 0')
  }
  return new MemoryStore(maxBytes, maxLogEntries)
}
