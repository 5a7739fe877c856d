import { messageOf, TriplineError } from '../../core/errors.js'
import type { Site } from '../sites.js'
import type { Calls, Projection, WorkerSettings } from './protocol.js'
import { SHORTEST_STEP_SECONDS } from './watchdog.js'
import { WorkerProcess } from './worker-process.js'

const FIRST_PAUSE_MS = 250
const LONGEST_PAUSE_MS = 30_000
/** A worker that has lived this long starts the count of crashes again. */
const SETTLED_MS = 60_000

const opened = new Set<WorkerClient>()

/** Whether each model that this process has loaded, and not closed, can answer. */
export function areModelsReady(): boolean {
  return [...opened].every(({ isReady }) => isReady)
}

/**
 * Our handle on the worker that runs the model. When the worker dies or hangs its calls fail, and a new one is
 * started: at once the first time, and then after ever longer pauses, during which calls fail straight away.
 */
export class WorkerClient {
  #worker: WorkerProcess | undefined
  #startedAt = 0
  #crashes = 0
  #restart: NodeJS.Timeout | undefined
  #isReady = false
  /** Why there is no worker. */
  #fault = ''
  /** What a new worker must be told. */
  #settings: WorkerSettings | undefined
  #stepSeconds = SHORTEST_STEP_SECONDS
  readonly #depths = new Map<number, Site | undefined>()
  readonly #projections = new Set<string>()

  constructor() {
    this.#start()
  }

  get isReady(): boolean {
    return this.#isReady && !this.#worker?.watchdog.isLate
  }

  async open(settings: WorkerSettings, stepSeconds: number): Promise<void> {
    this.#stepSeconds = stepSeconds
    if (this.#worker) this.#worker.watchdog.stepSeconds = stepSeconds
    await this.call('open', [settings])
    this.#settings = settings
    this.#isReady = true
    opened.add(this)
  }

  async prepare(depth: number, site?: Site): Promise<void> {
    await this.call('prepare', [depth, site])
    this.#depths.set(depth, site ?? this.#depths.get(depth))
  }

  /** Calls made after this one may name it. If it fails, so do they. */
  loadProjection(projection: Projection): void {
    if (this.#projections.has(projection.name) || !this.#worker) return
    this.#projections.add(projection.name)
    this.call('loadProjection', [projection]).catch(() => {})
  }

  call<Method extends keyof Calls>(
    method: Method,
    args: Parameters<Calls[Method]>,
    signal?: AbortSignal,
  ): ReturnType<Calls[Method]> {
    const reply = this.#worker?.call(method, args, signal) ?? Promise.reject(new TriplineError('runtime', this.#fault))
    return reply as ReturnType<Calls[Method]>
  }

  /** Calls already made finish first. */
  async close(): Promise<void> {
    opened.delete(this)
    clearTimeout(this.#restart)
    await this.#retire('the model is closed')?.close()
  }

  #retire(fault: string): WorkerProcess | undefined {
    const worker = this.#worker
    this.#worker = undefined
    this.#isReady = false
    this.#fault = fault
    return worker
  }

  #start(): WorkerProcess {
    const worker: WorkerProcess = new WorkerProcess((cause) => this.#lose(worker, cause))
    worker.watchdog.stepSeconds = this.#stepSeconds
    this.#worker = worker
    this.#projections.clear()
    this.#startedAt = performance.now()
    return worker
  }

  #lose(worker: WorkerProcess, cause: string): void {
    if (worker !== this.#worker) return
    const settings = this.#settings
    this.#retire(settings ? `${cause}; it is being restarted` : cause)
    void worker.close()
    if (!settings) return
    this.#crashes = performance.now() - this.#startedAt > SETTLED_MS ? 1 : this.#crashes + 1
    const pause = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (this.#crashes - 2))
    if (this.#crashes === 1) void this.#reopen(settings)
    else this.#restart = setTimeout(() => this.#reopen(settings), pause).unref()
  }

  /** Calls made meanwhile wait behind these in the worker's queue. */
  async #reopen(settings: WorkerSettings): Promise<void> {
    let worker: WorkerProcess | undefined
    try {
      worker = this.#start()
      const depths = [...this.#depths].sort(([a], [b]) => a - b)
      await Promise.all([this.call('open', [settings]), ...depths.map((args) => this.call('prepare', args))])
      this.#isReady = worker === this.#worker
    } catch (error) {
      const cause = `the model's process did not start again: ${messageOf(error)}`
      if (worker) this.#lose(worker, cause)
      else this.#restart = setTimeout(() => this.#reopen(settings), LONGEST_PAUSE_MS).unref()
    }
  }
}
