import { createHash } from 'node:crypto'

/** Seeded and repeatable (sfc32). Never a source of real keys or privacy noise. */
export class Random {
  readonly #state: Uint32Array

  constructor(seed: number | string) {
    const digest = createHash('sha256').update(String(seed)).digest()
    this.#state = Uint32Array.from([0, 4, 8, 12], (offset) => digest.readUInt32LE(offset))
  }

  /** Uniform in [0, 1). */
  next(): number {
    const state = this.#state
    const result = (state[0] + state[1] + state[3]++) >>> 0
    state[0] = state[1] ^ (state[1] >>> 9)
    state[1] = state[2] + (state[2] << 3)
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result
    return result / 2 ** 32
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit)
  }

  chance(probability: number): boolean {
    return this.next() < probability
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next())
  }

  pick<T>(items: ArrayLike<T>): T {
    return items[this.below(items.length)]
  }

  shuffled<T>(items: Iterable<T>): T[] {
    const result = [...items]
    for (let i = result.length - 1; i > 0; i--) {
      const j = this.below(i + 1)
      ;[result[i], result[j]] = [result[j], result[i]]
    }
    return result
  }
}
