import { setImmediate as nextTurn } from 'node:timers/promises'

/** Long work that yields wherever it can pause, so that one implementation serves scripts and servers. */
export type Steps<T> = Generator<void, T, void>

const SLICE_MS = 4

export function finish<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next()
    if (step.done) return step.value
  }
}

/** Lets the event loop turn every few milliseconds. Short work never waits. */
export async function finishInSlices<T>(steps: Steps<T>, signal?: AbortSignal): Promise<T> {
  for (;;) {
    signal?.throwIfAborted()
    const deadline = performance.now() + SLICE_MS
    do {
      const step = steps.next()
      if (step.done) return step.value
    } while (performance.now() < deadline)
    await nextTurn()
  }
}
