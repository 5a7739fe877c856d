import { Worker } from 'node:worker_threads'

export const BEAT_MS = 1000
/** The worker's pipe to its parent. The message channel is no use here, since it is silent during a pass. */
export const HEARTBEAT_FD = 4

/** What the worker did since its last beat, as one byte. The higher, the better the news. */
export const BEATS = { idle: 0, busy: 1, advanced: 2 } as const

/** Starts the thread that beats while this one is blocked. Call the result whenever a step of the work is done. */
export function startHeartbeat(): () => void {
  const steps = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))
  new Worker(new URL('./heartbeat-thread.js', import.meta.url), { workerData: steps, execArgv: [] }).unref()
  return () => void Atomics.add(steps, 0, 1)
}
