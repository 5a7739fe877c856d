import type { Tap } from './protocol.js'

/** Folds token states into one vector per tap and layer as the chunks go by, so a long span takes no more memory. */
export class Pools {
  /** [taps, layers, hidden] */
  readonly values: Float32Array
  readonly #members: Set<number>[]

  constructor(
    readonly taps: readonly Tap[],
    readonly layers: number,
    readonly hidden: number,
  ) {
    const size = layers * hidden
    this.values = new Float32Array(taps.length * size)
    this.#members = taps.map(({ positions }) => new Set(positions))
    taps.forEach(({ pooling }, tap) => {
      if (pooling === 'max') this.values.fill(Number.NEGATIVE_INFINITY, tap * size, (tap + 1) * size)
    })
  }

  wants(taps: readonly number[], position: number): boolean {
    return taps.some((tap) => this.#members[tap].has(position))
  }

  /** states: per layer, [positions, hidden] */
  add(taps: readonly number[], positions: readonly number[], states: readonly Float32Array[]): void {
    const { hidden, values } = this
    for (const tap of taps) {
      const members = this.#members[tap]
      const { pooling, positions: tapped } = this.taps[tap]
      const isMax = pooling === 'max'
      positions.forEach((position, row) => {
        if (!members.has(position)) return
        const share = pooling === 'difference' ? (position === tapped[1] ? 1 : -1) : 1 / members.size
        for (let layer = 0; layer < this.layers; layer++) {
          const state = states[layer].subarray(row * hidden, (row + 1) * hidden)
          const offset = (tap * this.layers + layer) * hidden
          if (isMax) for (let i = 0; i < hidden; i++) values[offset + i] = Math.max(values[offset + i], state[i])
          else for (let i = 0; i < hidden; i++) values[offset + i] += share * state[i]
        }
      })
    }
  }
}
