import { setTimeout as sleep } from 'node:timers/promises'
import type { OnProgress } from '../../core/progress.js'
import { HubUnreachable } from './client.js'

/** For failures that come with no time to wait. */
const ATTEMPTS = 4
/** In all, for one request. The hub's quotas are renewed every five minutes. */
const LONGEST_WAIT_SECONDS = 900
/** So that a hub that keeps asking for no wait at all is not asked without end. */
const MOST_WAITS = 30

async function wait(total: number, onProgress?: OnProgress): Promise<void> {
  for (let done = 1; done <= total; done++) {
    await sleep(1000)
    onProgress?.({ task: 'wait for the hub', done, total, unit: 'seconds' })
  }
}

/** Tries again when the hub cannot be reached: after the time that it asks for, or else after growing pauses. */
export async function withRetries<T>(attempt: () => Promise<T>, onProgress?: OnProgress): Promise<T> {
  for (let [failures, waits, waited] = [0, 0, 0]; ; ) {
    try {
      return await attempt()
    } catch (error) {
      if (!(error instanceof HubUnreachable)) throw error
      if (error.waitSeconds === undefined) {
        if (++failures === ATTEMPTS) throw error
        await sleep(250 * 2 ** failures)
        continue
      }
      waited += error.waitSeconds
      if (++waits > MOST_WAITS || waited > LONGEST_WAIT_SECONDS) throw error
      await wait(error.waitSeconds, onProgress)
    }
  }
}
