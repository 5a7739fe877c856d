import { HttpError } from './errors.js'
import type { Limits } from './settings.js'

/** Bounds the requests that run at once, and those that wait. One that finds no room is refused at once. */
export class Queue {
  readonly #limits: Pick<Limits, 'running' | 'waiting'>
  readonly #waiters = new Set<() => void>()
  #running = 0
  /** Requests that ran past `holdMs`, and have given up their slot. */
  #lingering = 0

  constructor(limits: Pick<Limits, 'running' | 'waiting'>) {
    this.#limits = limits
  }

  /** Running and waiting. */
  get size(): number {
    return this.#running + this.#lingering + this.#waiters.size
  }

  /**
   * `work` holds a slot until it settles, or for `holdMs` if that is sooner. It then keeps running, but counts against
   * the waiting limit. A request whose signal aborts while it waits leaves the queue at once, and never runs.
   */
  async run<T>(work: () => Promise<T>, signal?: AbortSignal, holdMs?: number): Promise<T> {
    signal?.throwIfAborted()
    const { running, waiting } = this.#limits
    if (this.size >= running + waiting)
      throw new HttpError(503, 'busy', `${this.size} requests are ahead in the queue, which is its limit`, 1)
    if (this.#running < running) this.#running++
    else await this.#turn(signal)
    let isLingering = false
    const linger = (): void => {
      isLingering = true
      this.#lingering++
      this.#passOn()
    }
    const timer = holdMs === undefined ? undefined : setTimeout(linger, holdMs)
    try {
      return await work()
    } finally {
      clearTimeout(timer)
      if (isLingering) this.#lingering--
      else this.#passOn()
    }
  }

  #passOn(): void {
    const [next] = this.#waiters
    if (next) next()
    else this.#running--
  }

  #turn(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        this.#waiters.delete(start)
        signal?.removeEventListener('abort', leave)
        resolve()
      }
      const leave = (): void => {
        this.#waiters.delete(start)
        reject(signal?.reason)
      }
      this.#waiters.add(start)
      signal?.addEventListener('abort', leave, { once: true })
    })
  }
}
