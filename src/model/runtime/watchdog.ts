import { BEATS } from './heartbeat.js'

/** Without a heartbeat: until the worker counts as not ready, and until it is given up. */
const LATE_SECONDS = 3
const SILENT_SECONDS = 10
/** A new process has its code to load before it can beat. */
const STARTING_SECONDS = 30
/** With calls waiting, and no use of the processor or the disk. */
const IDLE_SECONDS = 60
export const SHORTEST_STEP_SECONDS = 300

/**
 * Tells a worker that is stopped or stuck from one that is slow. It counts ticks and never reads a clock, so time in
 * which this process did not run, asleep or blocked, is not held against the worker.
 */
export class Watchdog {
  /** For one step, such as a forward pass or loading weights. A call may take any number of steps. */
  stepSeconds = SHORTEST_STEP_SECONDS
  #hasStarted = false
  /** Ticks since any beat, since one that showed work, and since one that showed a finished step. */
  #silent = 0
  #idle = 0
  #inStep = 0

  get isLate(): boolean {
    return this.#silent > LATE_SECONDS
  }

  hear(beat: number): void {
    this.#hasStarted = true
    this.#silent = 0
    if (beat >= BEATS.busy) this.#idle = 0
    if (beat >= BEATS.advanced) this.#inStep = 0
  }

  /** Call it once a second. Gives what is wrong with the worker, if it should be killed. */
  tick(hasCalls: boolean): string | undefined {
    this.#silent++
    this.#idle = hasCalls ? this.#idle + 1 : 0
    this.#inStep = hasCalls ? this.#inStep + 1 : 0
    const silentSeconds = this.#hasStarted ? SILENT_SECONDS : STARTING_SECONDS
    if (this.#silent > silentSeconds) return `did not answer for ${silentSeconds} seconds`
    if (this.#idle > IDLE_SECONDS) return `was stuck, and did no work on its calls for ${IDLE_SECONDS} seconds`
    if (this.#inStep > this.stepSeconds)
      return `spent over ${this.stepSeconds} seconds on one step (raise stepSeconds if the machine is that slow)`
    return undefined
  }
}
