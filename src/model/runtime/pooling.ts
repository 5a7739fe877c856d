import type { Pool } from '../pools.js'

/** Folds token states into one vector per pool and layer as the chunks go by, so a long span takes no more memory. */
export class PooledStates {
  /** [pools, layers, width] */
  readonly values: Float32Array
  readonly #members: Set<number>[]

  constructor(
    readonly pools: readonly Pool[],
    readonly layers: number,
    readonly width: number,
  ) {
    const size = layers * width
    this.values = new Float32Array(pools.length * size)
    this.#members = pools.map(({ positions }) => new Set(positions))
    pools.forEach(({ pooling }, pool) => {
      if (pooling === 'max') this.values.fill(Number.NEGATIVE_INFINITY, pool * size, (pool + 1) * size)
    })
  }

  wants(pools: readonly number[], position: number): boolean {
    return pools.some((pool) => this.#members[pool].has(position))
  }

  /** states: per layer, [positions, width] */
  add(pools: readonly number[], positions: readonly number[], states: readonly Float32Array[]): void {
    const { width, values } = this
    for (const pool of pools) {
      const members = this.#members[pool]
      const { pooling, positions: pooled } = this.pools[pool]
      const isMax = pooling === 'max'
      positions.forEach((position, row) => {
        if (!members.has(position)) return
        const share = pooling === 'difference' ? (position === pooled[1] ? 1 : -1) : 1 / members.size
        for (let layer = 0; layer < this.layers; layer++) {
          const state = states[layer].subarray(row * width, (row + 1) * width)
          const offset = (pool * this.layers + layer) * width
          if (isMax) for (let i = 0; i < width; i++) values[offset + i] = Math.max(values[offset + i], state[i])
          else for (let i = 0; i < width; i++) values[offset + i] += share * state[i]
        }
      })
    }
  }
}
