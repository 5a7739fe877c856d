import type { MessagePort, Worker } from 'node:worker_threads'
import { type ErrorCode, TriplineError } from '../../core/errors.js'
import { failureOf, HttpError } from '../errors.js'

/** What one end offers the other. `this` is the signal of a call that was made with one. */
export type Methods = Record<string, (this: AbortSignal | undefined, ...args: never[]) => unknown>

type Fault = { isOurs: boolean } & ReturnType<typeof failureOf>

type Message =
  | { name: string; args: unknown[]; id?: number; isAbortable?: boolean }
  | { abort: number }
  | { answer: number; value?: unknown; fault?: Fault }

function errorOf({ isOurs, status, body: { error }, retryAfter }: Fault): Error {
  if (isOurs) return new TriplineError(error.code as ErrorCode, error.message)
  return new HttpError(status, error.code, error.message, retryAfter)
}

/** Calls between two threads, in both directions. They start in the order in which they were made. */
export class Link<Theirs extends Methods> {
  readonly #port: MessagePort | Worker
  readonly #ours: Methods
  readonly #pending = new Map<number, (value: unknown, error?: Error) => void>()
  readonly #running = new Map<number, AbortController>()
  #calls = 0
  #broken: Error | undefined

  constructor(port: MessagePort | Worker, ours: Methods) {
    this.#port = port
    this.#ours = ours
    port.on('message', (message: Message) => this.#receive(message))
  }

  /** An abort is passed on, and the call settles when the other end's work does. */
  call<Name extends keyof Theirs & string>(
    name: Name,
    args: Parameters<Theirs[Name]>,
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<Theirs[Name]>>> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted()
      if (this.#broken) throw this.#broken
      const id = this.#calls++
      const abort = (): void => this.#port.postMessage({ abort: id })
      this.#port.postMessage({ name, args, id, isAbortable: Boolean(signal) })
      signal?.addEventListener('abort', abort)
      this.#pending.set(id, (value, error) => {
        this.#pending.delete(id)
        signal?.removeEventListener('abort', abort)
        if (error) reject(signal?.aborted ? signal.reason : error)
        else resolve(value as Awaited<ReturnType<Theirs[Name]>>)
      })
    })
  }

  /** A call whose result and failure nobody waits for. */
  tell<Name extends keyof Theirs & string>(name: Name, args: Parameters<Theirs[Name]>): void {
    this.#port.postMessage({ name, args })
  }

  /** For when the other end has gone: our calls fail, and its calls are aborted. */
  break(error: Error): void {
    this.#broken ??= error
    for (const settle of this.#pending.values()) settle(undefined, error)
    for (const running of this.#running.values()) running.abort(error)
  }

  #receive(message: Message): void {
    if ('abort' in message) this.#running.get(message.abort)?.abort()
    else if ('answer' in message)
      this.#pending.get(message.answer)?.(message.value, message.fault && errorOf(message.fault))
    else if (!this.#broken) void this.#answer(message)
  }

  async #answer({ name, args, id = -1, isAbortable }: Extract<Message, { name: string }>): Promise<void> {
    if (isAbortable) this.#running.set(id, new AbortController())
    try {
      const value = await this.#ours[name].apply(this.#running.get(id)?.signal, args as never[])
      if (id >= 0) this.#port.postMessage({ answer: id, value })
    } catch (error) {
      const fault = { ...failureOf(error), isOurs: error instanceof TriplineError }
      if (id >= 0) this.#port.postMessage({ answer: id, fault })
    } finally {
      this.#running.delete(id)
    }
  }
}
