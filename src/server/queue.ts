import type { Limits } from '../monitor/server-settings.js'
import { HttpError } from './errors.js'

/** Bounds the requests that run at once, and those that wait. One that finds no room is refused at once. */
export class Queue {
  readonly #limits: Pick<Limits, 'running' | 'waiting'>
  readonly #waiters = new Set<() => void>()
  #running = 0

  constructor(limits: Pick<Limits, 'running' | 'waiting'>) {
    this.#limits = limits
  }

  /** Running and waiting. */
  get size(): number {
    return this.#running + this.#waiters.size
  }

  /** `work` holds its place until it settles. A request whose signal aborts while it waits is never run. */
  async run<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted()
    if (this.#running < this.#limits.running) this.#running++
    else await this.#turn(signal)
    try {
      return await work()
    } finally {
      const [next] = this.#waiters
      if (next) next()
      else this.#running--
    }
  }

  #turn(signal?: AbortSignal): Promise<void> {
    if (this.#waiters.size >= this.#limits.waiting)
      throw new HttpError(503, 'busy', `${this.size} requests are ahead in the queue, which is its limit`, 1)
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
