import { setMaxListeners } from 'node:events'
import type { Input } from '../../core/conversation.js'
import type { Model, Reading } from '../model.js'
import type { ReadOptions } from '../readouts.js'

/** Enough of the shortest rows to fill a pass. */
const AHEAD = 64

/**
 * Each item in order, with its row's reading under way. Later rows are sent early, so that the model can pack them.
 * `rowOf` gives nothing for an item that needs no reading. Leaving the loop calls off those that were sent.
 */
export function* readAhead<T>(
  model: Model,
  items: Iterable<T>,
  rowOf: (item: T) => Input | undefined,
  options: ReadOptions,
): Generator<[T, Promise<Reading> | undefined]> {
  const abort = new AbortController()
  setMaxListeners(AHEAD + 1, abort.signal)
  const sent: [T, Promise<Reading> | undefined][] = []
  try {
    for (const item of items) {
      const row = rowOf(item)
      const reading = row && model.read(row, { ...options, signal: abort.signal })
      reading?.catch(() => {}) // the caller meets the error in its turn
      if (sent.push([item, reading]) > AHEAD) yield* sent.splice(0, 1)
    }
    while (sent.length) yield* sent.splice(0, 1)
  } finally {
    abort.abort()
  }
}
