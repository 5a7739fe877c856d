import { encodeBfloats } from '../../core/floats.js'

/** Keeps every token's states from `start` to the end of the prompt, as the chunks go by. */
export class TokenStates {
  /** bfloat16 [tokens, layers, width]: half the size of float32, with all of its range. */
  readonly values: Uint16Array

  constructor(
    readonly start: number,
    readonly end: number,
    readonly layers: number,
    readonly width: number,
  ) {
    this.values = new Uint16Array((end - start) * layers * width)
  }

  wants(position: number): boolean {
    return this.layers > 0 && position >= this.start && position < this.end
  }

  /** states: per layer, [positions, width] */
  add(positions: readonly number[], states: readonly Float32Array[]): void {
    const { width } = this
    positions.forEach((position, row) => {
      if (!this.wants(position)) return
      for (let layer = 0; layer < this.layers; layer++) {
        const state = states[layer].subarray(row * width, (row + 1) * width)
        encodeBfloats(state, this.values.subarray(((position - this.start) * this.layers + layer) * width))
      }
    })
  }
}
