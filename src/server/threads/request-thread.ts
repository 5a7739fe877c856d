import { setTimeout as sleep } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import type { HttpBindings } from '@hono/node-server'
import { TriplineError } from '../../core/errors.js'
import { packagePath } from '../../core/files.js'
import { uniqueNumber } from '../../core/unique-number.js'
import { type Call, identityOf, type Service } from '../service.js'
import { BodySource, bodyFrom, type Portion } from './body.js'
import { type Commons, lending } from './lending.js'
import { Link } from './link.js'
import type { ThreadMethods, ThreadSetup } from './thread.js'

/** A thread that has not seen for this long that its clients have left is in the middle of their work. */
const STUCK_MS = 1000

/** It loads its code at once, while the main thread opens the service. */
export const spawnThread = (): Worker => new Worker(packagePath('dist', 'server', 'threads', 'thread.js'))

/** The main thread's handle on one life of a request thread. */
export class RequestThread {
  readonly opened: Promise<void>
  readonly link: Link<ThreadMethods>
  isGone = false
  readonly #worker: Worker
  readonly #service: Service
  /** The requests whose clients are still there. */
  readonly #bodies = new Map<number, BodySource>()
  readonly #release: () => void

  constructor(worker: Worker, service: Service, commons: Commons, setup: ThreadSetup) {
    const { methods, release } = lending(service, commons, (id) => this.link.call('work', [id]))
    const more = async (id: number): Promise<Portion> => {
      const body = this.#bodies.get(id)
      if (body) return body.take({ waits: true })
      throw new TriplineError('bad-input', 'the body was cut off')
    }
    this.#worker = worker
    this.#service = service
    this.#release = release
    this.link = new Link(worker, { ...methods, more })
    worker.on('error', ({ name, code }: NodeJS.ErrnoException) => {
      service.log.error({ type: name, code }, 'a request thread failed')
      void this.stop()
    })
    this.opened = this.link.call('open', [setup])
    this.opened.catch(() => this.stop())
  }

  async answer(c: Call): Promise<Response> {
    const { incoming, outgoing } = c.env as HttpBindings
    const [id, chunks] = [uniqueNumber(), incoming.iterator({ destroyOnReturn: false })]
    const source = new BodySource({ read: () => chunks.next() as never })
    let isOver = false
    this.#bodies.set(id, source)
    outgoing.once('close', () => {
      this.#bodies.delete(id)
      // Lets the server read past a body that was refused.
      void chunks.return?.().catch(() => {})
      if (!outgoing.writableFinished) void this.#abandon(id)
      else if (!isOver) this.link.tell('end', [id, false])
    })
    const [first] = await Promise.all([source.take({ waits: false }), this.opened])
    if (!this.#bodies.has(id)) throw new TriplineError('bad-input', 'the client left')
    const { url, method, headers } = c.req.raw
    const request = { id, url, method, headers: [...headers], identity: identityOf(c), body: first }
    const { body, ...init } = await this.link.call('answer', [request])
    isOver = Boolean(body?.isLast)
    // The answer broke off in its thread, so the client's connection ends likewise.
    const breakOff = (): Promise<Portion> => new Promise(() => outgoing.socket?.destroySoon())
    return new Response(body && bodyFrom(body, () => this.link.call('more', [id]).catch(breakOff)), init)
  }

  /** Calls in flight fail, and what it held of the models is let go. */
  async stop(): Promise<void> {
    this.isGone = true
    this.link.break(new TriplineError('runtime', 'the thread that had the request was stopped'))
    this.#release()
    await this.#worker.terminate()
  }

  /** A scan cannot be interrupted, so a thread that works only for clients who have left is ended. */
  async #abandon(id: number): Promise<void> {
    const heard = this.opened.then(() => this.link.call('end', [id, true]))
    await this.opened.catch(() => {})
    const isStuck = await Promise.race([heard.catch(() => {}), sleep(STUCK_MS, true, { ref: false })])
    // In shadow mode, checks are meant to outlast their clients.
    if (!isStuck || this.#bodies.size > 0 || this.#service.shadow || this.isGone) return
    this.#service.log.warn('a request thread was ended, since all of its clients had left')
    await this.stop()
  }
}
