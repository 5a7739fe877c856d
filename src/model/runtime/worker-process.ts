import { type ChildProcess, fork } from 'node:child_process'
import type { Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { isRecord } from '../../core/collections.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { packagePath } from '../../core/files.js'
import { ARRAY_FD, ArrayReader } from './array-pipe.js'
import { BEAT_MS, BEATS, HEARTBEAT_FD } from './heartbeat.js'
import type { AbortMessage, CallMessage, PassResult, ReplyMessage } from './protocol.js'
import { Watchdog } from './watchdog.js'

/** A process that hangs in a driver or on a disk outlives even SIGKILL, and is then left behind. */
const EXIT_WAIT_MS = 5000

type Settle = (reply: Omit<ReplyMessage, 'id'>) => void

/** Arrays arrive as views of their message, and callers expect each to have a buffer of its own. */
function withOwnArrays(result: unknown): unknown {
  if (result instanceof Float32Array) return result.slice()
  return isRecord(result) && result.values instanceof Float32Array
    ? { ...result, values: result.values.slice() }
    : result
}

/** A process that could not be started may have none. */
const pipeOf = (child: ChildProcess, descriptor: number): Socket | undefined =>
  child.stdio?.at(descriptor) as Socket | undefined

function forkWorker(): ChildProcess {
  const child = fork(packagePath('dist', 'model', 'runtime', 'worker.js'), {
    // Tensors count toward the heap's limit. At its usual size, every few passes would set off a full collection.
    execArgv: ['--initial-heap-size=400'],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc', 'pipe', 'pipe'],
    env: {
      // The tiled CPU attention kernel is slower on our chunks, whose size already bounds attention's memory.
      ORT_GQA_DISABLE_FLASH_ATTENTION: '1',
      // CUDA would round the inputs of float32 products to 10 bits, and the binding has no option against that.
      NVIDIA_TF32_OVERRIDE: '0',
      ...process.env,
      ORT_DISABLE_TELEMETRY: '1',
    },
  })
  // A broken pipe means that the process is going, and its exit says why.
  for (const descriptor of [HEARTBEAT_FD, ARRAY_FD])
    pipeOf(child, descriptor)
      ?.on('error', () => {})
      .unref()
  return child
}

let early: ChildProcess | undefined

/** The next worker then loads its code while this process loads its own. If none is needed, it exits with us. */
export function startWorkerEarly(): void {
  early = forkWorker().on('error', () => {}) // it is then not connected, and a second try reports the cause
  early.unref()
  early.channel?.unref()
}

/**
 * One life of the worker. It is a process, because a fault in native code would take a thread's whole process with it.
 * An idle one does not keep ours alive, and it exits when ours does. One that is stopped or stuck is killed.
 */
export class WorkerProcess {
  readonly watchdog = new Watchdog()
  readonly #child: ChildProcess
  readonly #ticks = setInterval(() => this.#watch(), BEAT_MS).unref()
  readonly #pending = new Map<number, Settle>()
  readonly #arrays: ArrayReader
  /** Replies are taken in one after another, since their arrays share a pipe. */
  #received = Promise.resolve()
  readonly #gone: Promise<void>
  #callCount = 0
  #stopped: string | undefined

  /** `onStop` is called once, before the calls in flight fail. */
  constructor(readonly onStop: (cause: string) => void) {
    this.#child = early?.connected ? early : forkWorker()
    early = undefined
    this.#arrays = new ArrayReader(pipeOf(this.#child, ARRAY_FD), () => this.watchdog.hear(BEATS.advanced))
    this.#child.on('message', (message: ReplyMessage) => {
      this.watchdog.hear(BEATS.advanced)
      this.#received = this.#received
        .then(() => this.#receive(message))
        .catch((error) => this.#kill(`sent more than there is memory for (${messageOf(error)})`))
    })
    pipeOf(this.#child, HEARTBEAT_FD)?.on('data', (beats: Buffer) => {
      for (const beat of beats) this.watchdog.hear(beat)
    })
    this.#gone = new Promise<string>((resolve) => {
      this.#child.on('error', (error) => resolve(`failed: ${messageOf(error)}`))
      this.#child.on('exit', (code, signal) => resolve(`stopped (${signal ?? `exit code ${code}`})`))
    }).then((cause) => this.#stop(`the model's process ${cause}`))
    this.#keepAlive(false)
  }

  /** An abort rejects at once. The worker sees it before the call starts, or else at its next chunk. */
  call(method: CallMessage['method'], args: unknown[], signal?: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted()
      if (this.#stopped) throw new TriplineError('runtime', this.#stopped)
      const id = this.#callCount++
      const abort = (): void => {
        this.#send({ abort: id })
        reject(signal?.reason)
      }
      this.#send({ id, method, args })
      this.#keepAlive(true)
      signal?.addEventListener('abort', abort)
      this.#pending.set(id, ({ result, error }) => {
        signal?.removeEventListener('abort', abort)
        if (error) reject(new TriplineError(error.code, error.message))
        else resolve(withOwnArrays(result))
        this.#pending.delete(id)
        this.#keepAlive(this.#pending.size > 0)
      })
    })
  }

  /** Calls already made finish first, or fail when the watchdog gives up on them. */
  async close(): Promise<void> {
    // If it has gone already, so have its calls.
    if (this.#pending.size > 0) await this.call('close', []).catch(() => {})
    this.#keepAlive(true)
    this.#child.kill('SIGKILL')
    await Promise.race([this.#gone, sleep(EXIT_WAIT_MS, undefined, { ref: false })])
    this.#keepAlive(false)
  }

  #watch(): void {
    const fault = this.watchdog.tick(this.#pending.size > 0)
    if (fault) this.#kill(fault)
  }

  #kill(fault: string): void {
    this.#child.kill('SIGKILL')
    this.#stop(`the model's process ${fault}, so it was killed`)
  }

  #send(message: CallMessage | AbortMessage): void {
    // A broken channel means that the process is going, and its exit fails the call.
    if (this.#child.connected) this.#child.send(message, () => {})
  }

  async #receive({ id, result, error, arrays: { tokens, traced } = {} }: ReplyMessage): Promise<void> {
    if (tokens !== undefined || traced) {
      const [own, ...others] = await this.#arrays.read([tokens ?? 0, ...(traced ?? [])])
      const whole = result as PassResult
      if (tokens !== undefined) whole.tokens = new Uint16Array(own)
      if (traced) whole.traced = others.map((buffer) => [new Float32Array(buffer)])
    }
    this.#pending.get(id)?.({ result, error })
  }

  #keepAlive(isNeeded: boolean): void {
    for (const handle of [this.#child, this.#child.channel]) handle?.[isNeeded ? 'ref' : 'unref']()
  }

  #stop(message: string): void {
    if (this.#stopped) return
    clearInterval(this.#ticks)
    this.#stopped = message
    this.onStop(message)
    for (const settle of this.#pending.values()) settle({ error: { code: 'runtime', message } })
  }
}
