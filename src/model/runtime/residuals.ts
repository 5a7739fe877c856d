import { LRUCache } from 'lru-cache'
import { joinFloats } from '../../core/floats.js'
import type { Pack } from './pack.js'
import type { Pass } from './stages.js'

/** Enough for the segments of every caller that may be waiting. One that is dropped is only run again. */
const MOST_BYTES = 64 * 2 ** 20

interface Residual {
  /** The block that takes it. */
  layer: number
  /** The position of its first token. */
  start: number
  /** [tokens, hidden] */
  values: Float32Array
}

/** The residual stream where shallow reads stopped, for a deeper read with the same `resumeKey` to go on from. */
export class Residuals {
  readonly #kept = new LRUCache<number, Residual>({
    maxSize: MOST_BYTES,
    sizeCalculation: ({ values }) => values.byteLength,
  })

  constructor(readonly hidden: number) {}

  /** `states` is the input of block `layer`, at the pack's `positions`. They are of use only if that is every token. */
  keep({ members, sequences, ids }: Pack, layer: number, states: Float32Array): void {
    if (states.length !== ids.length * this.hidden || sequences.length !== members.length) return
    for (const [index, { start, end, seen }] of sequences.entries()) {
      const { resumeKey } = members[index].readers.request
      const values = states.subarray(start * this.hidden, end * this.hidden)
      if (resumeKey !== undefined) this.#kept.set(resumeKey, { layer, start: seen.length, values })
    }
  }

  /** Where the pack can start, if every member has stopped at one block, at or below `firstRead`. */
  take({ members, sequences }: Pack, firstRead: number): Pass['from'] {
    const kept = members.flatMap(({ readers: { request } }, index) => {
      const residual = this.#kept.get(request.resumeKey ?? -1)
      this.#kept.delete(request.resumeKey ?? -1)
      return residual?.start === sequences[index].seen.length && residual.layer <= firstRead ? residual : []
    })
    if (kept.length < sequences.length || kept.some(({ layer }) => layer !== kept[0].layer)) return undefined
    return { layer: kept[0].layer, residual: joinFloats(kept.map(({ values }) => values)) }
  }
}
