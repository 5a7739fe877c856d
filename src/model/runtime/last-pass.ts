import { commonPrefixLength } from '../../core/collections.js'

const MAX_BYTES = 64 * 2 ** 20

/**
 * The tokens and states of the pass whose keys and values are still in the engine's scratch cache. A row that opens as
 * the one before it did, such as an attack and its harmless twin, is then run only from the token where they part.
 */
export class LastPass {
  #ids: readonly number[] = []
  #job = ''
  /** By position, then by layer: [width]. */
  #states: (Float32Array[] | undefined)[] = []
  #bytes = 0
  readonly #maxBytes: number

  constructor(maxBytes: number) {
    this.#maxBytes = Math.min(maxBytes, MAX_BYTES)
  }

  /** How many opening tokens need not be run again. `job` is all else that must be equal, the principal included. */
  reusable(ids: readonly number[], job: string, isRead: (position: number) => boolean): number {
    if (job !== this.#job) return 0
    const shared = Math.min(commonPrefixLength(ids, this.#ids), ids.length - 1)
    for (let position = 0; position < shared; position++)
      if (isRead(position) && !this.#states[position]) return position
    return shared
  }

  statesAt(position: number): Float32Array[] | undefined {
    return this.#states[position]
  }

  /** Forgets all but `kept` states, and offers nothing until `finish`, in case the pass fails halfway. */
  start(kept: number): void {
    this.#ids = []
    this.#states.length = kept
    this.#bytes = this.#states.reduce((sum, states) => sum + (states ? states.length * states[0].byteLength : 0), 0)
  }

  /** states: per layer, [positions, width] */
  add(positions: readonly number[], states: readonly Float32Array[]): void {
    if (!states.length) return
    const width = states[0].length / positions.length
    this.#bytes += states.length * states[0].byteLength
    if (this.#bytes > this.#maxBytes) return
    positions.forEach((position, row) => {
      this.#states[position] = states.map((layer) => layer.slice(row * width, (row + 1) * width))
    })
  }

  finish(ids: readonly number[], job: string): void {
    if (this.#maxBytes === 0) return
    this.#ids = ids
    this.#job = job
  }
}
