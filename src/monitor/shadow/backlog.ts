import { setTimeout as sleep } from 'node:timers/promises'
import { deferred } from '../../core/deferred.js'
import { TriplineError } from '../../core/errors.js'

/** What a check holds beside its text. It also bounds how many can wait. */
const LEAST_BYTES = 2 ** 16
/** For work that was told to stop. A store that hangs must not keep the process alive. */
const GRACE_MS = 1000

const full = (): TriplineError => new TriplineError('busy', 'the checks are too far behind the traffic')

/** Room for a check that runs beside the traffic. */
export interface Place {
  /** For more bytes that it has to keep. Throws if there is no room. */
  grow(bytes: number): void
  release(): void
}

/** Bounds the memory of the checks that no request waits for, and knows when they are done. */
export class Backlog {
  readonly #mostBytes: number
  readonly #stop = new AbortController()
  readonly #open = new Set<Promise<void>>()
  readonly #lines = new Map<string, Promise<unknown>>()
  #bytes = 0

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes
  }

  get size(): number {
    return this.#open.size
  }

  /** Aborts when the time to drain is over. A client that leaves stops no check. */
  get signal(): AbortSignal {
    return this.#stop.signal
  }

  /** Throws if there is no room. */
  reserve(bytes: number): Place {
    let held = 0
    const { promise: done, resolve: settle } = deferred<void>()
    const grow = (more: number): void => {
      if (!this.#open.has(done) || this.#bytes + more > this.#mostBytes) throw full()
      this.#bytes += more
      held += more
    }
    const release = (): void => {
      if (this.#open.delete(done)) this.#bytes -= held
      settle()
    }
    if (this.#bytes + LEAST_BYTES + bytes > this.#mostBytes) throw full()
    this.#open.add(done)
    grow(LEAST_BYTES + bytes)
    return { grow, release }
  }

  /** Runs `work` once all earlier work under that key has settled. */
  inOrder<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#lines.get(key) ?? Promise.resolve()).then(work)
    const last: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#lines.get(key) === last && this.#lines.delete(key))
    this.#lines.set(key, last)
    return result
  }

  async settled(): Promise<void> {
    while (this.#open.size > 0) await Promise.all(this.#open)
  }

  /** Waits for the checks, and stops those that outlast `ms`. */
  async drain(ms: number): Promise<void> {
    const over = new AbortController()
    const within = (limit: number): Promise<void> =>
      Promise.race([this.settled(), sleep(limit, undefined, { signal: over.signal })])
    await within(ms)
    this.#stop.abort(new TriplineError('stopping', 'the service stopped before the check had run'))
    await within(GRACE_MS)
    over.abort()
  }
}
