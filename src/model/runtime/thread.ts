import { Worker } from 'node:worker_threads'
import { messageOf, TriplineError } from '../../core/errors.js'
import { packagePath } from '../../core/files.js'
import type { CallMessage, ReplyMessage } from './protocol.js'

/** One life of the worker. An idle one does not keep the process alive. */
export class Thread {
  readonly #worker: Worker
  readonly #pending = new Map<number, (reply: Omit<ReplyMessage, 'id'>) => void>()
  #callCount = 0
  #stopped: string | undefined

  /** `onStop` is called once, before the calls in flight fail. */
  constructor(readonly onStop: (cause: string) => void) {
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

  /** An abort rejects at once. The worker sees it before the call starts, or else at its next chunk. */
  call(method: CallMessage['method'], args: unknown[], signal?: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted()
      if (this.#stopped) throw new TriplineError('runtime', this.#stopped)
      const id = this.#callCount++
      const aborted = signal && new Int32Array(new SharedArrayBuffer(4))
      function abort(): void {
        if (aborted) Atomics.store(aborted, 0, 1)
        reject(signal?.reason)
      }
      this.#worker.postMessage({ id, method, args, aborted } satisfies CallMessage)
      this.#worker.ref()
      signal?.addEventListener('abort', abort)
      this.#pending.set(id, ({ result, error }) => {
        signal?.removeEventListener('abort', abort)
        this.#pending.delete(id)
        if (this.#pending.size === 0) this.#worker.unref()
        if (error) reject(new TriplineError(error.code, error.message))
        else resolve(result)
      })
    })
  }

  /** Calls already made finish first. */
  async close(): Promise<void> {
    // A thread that cannot release its sessions has nothing more to lose.
    await this.call('close', []).catch(() => {})
    this.#worker.ref()
    await this.#worker.terminate()
  }

  #stop(message: string): void {
    if (this.#stopped) return
    this.#stopped = message
    this.onStop(message)
    for (const settle of this.#pending.values()) settle({ error: { code: 'runtime', message } })
  }
}
