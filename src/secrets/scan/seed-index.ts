import { type Pattern, SEED_LENGTH, seedDigitAt } from './patterns.js'

export const SEED_MASK = 2 ** (5 * SEED_LENGTH) - 1

/** In a secret that repeats itself, further places with the same seed would each cost a match, and add nothing. */
const MOST_PLACES = 2

/** From four folded characters to the places in patterns where they end. Chained in flat arrays, to build quickly. */
export class SeedIndex {
  /** A bit for each seed, which answers most lookups from the processor's cache. */
  readonly present = new Int32Array((SEED_MASK + 1) / 32)
  readonly #heads: Int32Array
  /** For each place, from 1: the seed, the pattern, the entry, and the next place in its chain. */
  readonly #places: Int32Array
  readonly #patterns: readonly Pattern[]
  #count = 0

  constructor(patterns: readonly Pattern[]) {
    const most = patterns.reduce((sum, { skeleton, stride }) => sum + Math.ceil(skeleton.codes.length / stride) + 2, 1)
    this.#patterns = patterns
    this.#places = new Int32Array(4 * most)
    this.#heads = new Int32Array(2 ** Math.ceil(Math.log2(most + 1)))
    for (const [id, pattern] of patterns.entries()) this.#addPattern(pattern, id)
  }

  #addPattern(pattern: Pattern, id: number): void {
    const { skeleton, direction, stride } = pattern
    const { length } = skeleton.codes
    let seed = 0
    for (let read = 1, entry = direction > 0 ? 0 : length - 1; read <= length; read++, entry += direction) {
      seed = ((seed << 5) | seedDigitAt(pattern, entry)) & SEED_MASK
      if (read < SEED_LENGTH) continue
      // The last seed is always kept: a whole copy is then found from its end, whatever came before it.
      const isLast = entry === (direction > 0 ? skeleton.last : skeleton.first) || read === length
      if (isLast || ((read - SEED_LENGTH) % stride === 0 && this.#placesOf(seed, id) < MOST_PLACES))
        this.#add(seed, id, entry)
    }
  }

  #bucket(seed: number): number {
    return (Math.imul(seed, 0x9e3779b1) >>> 8) & (this.#heads.length - 1)
  }

  #add(seed: number, id: number, entry: number): void {
    const place = 4 * ++this.#count
    const bucket = this.#bucket(seed)
    this.#places[place] = seed
    this.#places[place + 1] = id
    this.#places[place + 2] = entry
    this.#places[place + 3] = this.#heads[bucket]
    this.#heads[bucket] = place
    this.present[seed >> 5] |= 1 << (seed & 31)
  }

  /** The pattern being added has the newest places, which come first in each chain. */
  #placesOf(seed: number, id: number): number {
    const places = this.#places
    let count = 0
    for (let place = this.#heads[this.#bucket(seed)]; place && places[place + 1] === id; place = places[place + 3]) {
      if (places[place] === seed) count++
    }
    return count
  }

  forEachPlace(seed: number, visit: (pattern: Pattern, entry: number) => void): void {
    const places = this.#places
    for (let place = this.#heads[this.#bucket(seed)]; place; place = places[place + 3]) {
      if (places[place] === seed) visit(this.#patterns[places[place + 1]], places[place + 2])
    }
  }
}
