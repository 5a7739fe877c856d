import { setImmediate, setTimeout } from 'node:timers/promises'

/** A batch holds the event loop while it is applied. */
const MAX_BATCH = 128

interface Waiting<Job> {
  job: Job
  resolve(): void
  reject(error: unknown): void
}

/** Commits the jobs of each lane in order, and those that waited together in one step. */
export class Batches<Job> {
  private readonly lanes = new Map<string, Waiting<Job>[]>()
  private readonly draining = new Set<Promise<void>>()

  constructor(private readonly commit: (jobs: Job[], lane: string) => Promise<void>) {}

  /** Resolves once the job is committed. */
  add(job: Job, lane = ''): Promise<void> {
    return new Promise((resolve, reject) => {
      const queue = this.lanes.get(lane) ?? []
      queue.push({ job, resolve, reject })
      if (this.lanes.has(lane)) return
      this.lanes.set(lane, queue)
      const drained: Promise<void> = this.drain(lane, queue).finally(() => this.draining.delete(drained))
      this.draining.add(drained)
    })
  }

  async flush(): Promise<void> {
    await Promise.all(this.draining)
  }

  private async drain(lane: string, queue: Waiting<Job>[]): Promise<void> {
    while (queue.length) {
      await setImmediate()
      const batch = queue.splice(0, MAX_BATCH)
      const jobs = batch.map(({ job }) => job)
      try {
        await this.commit(jobs, lane)
        for (const { resolve } of batch) resolve()
      } catch (error) {
        // Those behind it would each wait out the same timeout, in turn.
        for (const { reject } of [...batch, ...queue.splice(0)]) reject(error)
      }
    }
    this.lanes.delete(lane)
  }
}

/** A random pause of up to 16 ms, so that processes that collided do not collide again. */
export function backOff(attempt: number): Promise<void> {
  return setTimeout(Math.random() * 2 ** Math.min(attempt, 4))
}
