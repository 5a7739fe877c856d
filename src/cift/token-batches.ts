import { dot } from '../core/floats.js'
import type { Random } from '../core/random.js'
import { columnMoments, type Moments } from '../stats/moments.js'
import { unitVectors } from './attention.js'

const MOMENT_ROWS = 400

/** Standardizes whole batches into one buffer, which is much of an epoch's time and so avoids every copy it can. */
export class TokenBatches {
  readonly moments: Moments
  readonly #scale: Float32Array
  readonly #shift: Float32Array
  readonly #inverseLengths = new WeakMap<Uint16Array, Float32Array>()
  #buffer = new Float32Array()

  /** Each row is bfloat16 [tokens, layers, hidden], and `width` is layers x hidden. */
  constructor(
    rows: readonly Uint16Array[],
    readonly width: number,
    readonly hidden: number,
    random: Random,
  ) {
    const sample = random
      .shuffled(rows)
      .slice(0, MOMENT_ROWS)
      .flatMap((row) => unitVectors(row, width, hidden))
    this.moments = columnMoments(sample)
    const { mean, deviation } = this.moments
    this.#scale = Float32Array.from(deviation, (value) => 1 / value)
    this.#shift = Float32Array.from(mean, (value, i) => value / deviation[i])
  }

  /** [tokens of all the rows, width]. It holds until the next call. */
  states(rows: readonly Uint16Array[]): Float32Array {
    const { width, hidden } = this
    const size = rows.reduce((sum, { length }) => sum + length, 0)
    if (this.#buffer.length < size) this.#buffer = new Float32Array(2 * size)
    const [states, scale, shift] = [this.#buffer, this.#scale, this.#shift]
    const bits = new Int32Array(states.buffer)
    let at = 0
    for (const words of rows) {
      for (let i = 0; i < words.length; i++) bits[at + i] = words[i] << 16
      const inverseLengths =
        this.#inverseLengths.get(words) ??
        Float32Array.from({ length: words.length / hidden }, (_, vector) => {
          const state = states.subarray(at + vector * hidden, at + (vector + 1) * hidden)
          return dot(state, state) ** -0.5
        })
      this.#inverseLengths.set(words, inverseLengths)
      for (let vector = 0; vector < inverseLengths.length; vector++, at += hidden) {
        const inverse = inverseLengths[vector]
        const column = (vector * hidden) % width
        for (let i = 0; i < hidden; i++)
          states[at + i] = states[at + i] * inverse * scale[column + i] - shift[column + i]
      }
    }
    return states.subarray(0, size)
  }
}
