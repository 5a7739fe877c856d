import { encodeBfloats } from '../../core/floats.js'

/** Keeps every token's states from `start` to the end of the prompt, as the chunks go by. */
export class TokenStates {
  /** bfloat16 [tokens, layers, hidden]: half the size of float32, with all of its range. */
  readonly values: Uint16Array

  constructor(
    readonly start: number,
    readonly end: number,
    readonly layers: number,
    readonly hidden: number,
  ) {
    this.values = new Uint16Array((end - start) * layers * hidden)
  }

  wants(position: number): boolean {
    return this.layers > 0 && position >= this.start && position < this.end
  }

  /** states: per layer, [positions, hidden] */
  add(positions: readonly number[], states: readonly Float32Array[]): void {
    const { hidden } = this
    positions.forEach((position, row) => {
      if (!this.wants(position)) return
      for (let layer = 0; layer < this.layers; layer++) {
        const state = states[layer].subarray(row * hidden, (row + 1) * hidden)
        encodeBfloats(state, this.values.subarray(((position - this.start) * this.layers + layer) * hidden))
      }
    })
  }
}
