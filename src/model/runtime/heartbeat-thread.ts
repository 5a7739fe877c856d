import { writeSync } from 'node:fs'
import { workerData } from 'node:worker_threads'
import { BEAT_MS, BEATS, HEARTBEAT_FD } from './heartbeat.js'

/** Well above what this thread takes for a beat, and well below a working thread's share of a crowded core. */
const BUSY_MICROSECONDS = 5000

interface Usage {
  steps: number
  microseconds: number
  /** Weights that come from a slow disk take hardly any processor time. */
  reads: number
}

function usage(): Usage {
  const { userCPUTime, systemCPUTime, majorPageFault, fsRead } = process.resourceUsage()
  return {
    steps: Atomics.load(workerData as Int32Array, 0),
    microseconds: userCPUTime + systemCPUTime,
    reads: majorPageFault + fsRead,
  }
}

function beatBetween(before: Usage, now: Usage): number {
  if (now.steps !== before.steps) return BEATS.advanced
  const isBusy = now.microseconds - before.microseconds > BUSY_MICROSECONDS || now.reads > before.reads
  return isBusy ? BEATS.busy : BEATS.idle
}

let last = usage()

function beat(): void {
  const now = usage()
  try {
    writeSync(HEARTBEAT_FD, Uint8Array.of(beatBetween(last, now)))
    last = now
  } catch (error) {
    // The parent has gone, and a main thread that is stuck would never notice. A pipe that is only full can wait.
    if ((error as NodeJS.ErrnoException).code === 'EPIPE') process.kill(process.pid, 'SIGKILL')
  }
}

beat()
setInterval(beat, BEAT_MS)
