import { Worker } from 'node:worker_threads'
import { messageOf, TriplineError } from '../../core/errors.js'
import { packagePath } from '../../core/files.js'
import type { CallMessage, Calls, ReplyMessage } from './protocol.js'

/** The main thread's handle on the worker that runs the model. An idle one does not keep the process alive. */
export class WorkerClient {
  readonly #worker: Worker
  readonly #pending = new Map<number, (reply: Omit<ReplyMessage, 'id'>) => void>()
  #callCount = 0
  #stopped: string | undefined

  constructor() {
    // ONNX Runtime reports usage unless this is set, and a worker's own environment does not reach native code.
    process.env.ORT_DISABLE_TELEMETRY = '1'
    // The tiled CPU attention kernel is slower on our chunks, whose size already bounds attention's memory.
    process.env.ORT_GQA_DISABLE_FLASH_ATTENTION ??= '1'
    this.#worker = new Worker(packagePath('dist', 'model', 'runtime', 'worker.js'), { execArgv: [] })
    this.#worker.on('message', ({ id, ...reply }: ReplyMessage) => this.#pending.get(id)?.(reply))
    this.#worker.on('error', (error) => this.#stop(`the model's thread failed: ${messageOf(error)}`))
    this.#worker.on('exit', () => this.#stop("the model's thread has stopped"))
    this.#worker.unref()
  }

  call<Method extends keyof Calls>(method: Method, ...args: Parameters<Calls[Method]>): ReturnType<Calls[Method]> {
    return new Promise<unknown>((resolve, reject) => {
      if (this.#stopped) throw new TriplineError('runtime', this.#stopped)
      const id = this.#callCount++
      this.#worker.postMessage({ id, method, args } satisfies CallMessage)
      this.#worker.ref()
      this.#pending.set(id, ({ result, error }) => {
        this.#pending.delete(id)
        if (this.#pending.size === 0) this.#worker.unref()
        if (error) reject(new TriplineError(error.code, error.message))
        else resolve(result)
      })
    }) as ReturnType<Calls[Method]>
  }

  /** Calls already made finish first. */
  async close(): Promise<void> {
    if (this.#stopped) return
    const released = this.call('close')
    this.#stopped = 'the model is closed'
    await released
    this.#worker.ref()
    await this.#worker.terminate()
  }

  #stop(message: string): void {
    this.#stopped ??= message
    for (const settle of this.#pending.values()) settle({ error: { code: 'runtime', message } })
  }
}
