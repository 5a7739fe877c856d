import { LONG_SEED_LENGTH, type Pattern, SEED_LENGTH, seedDigitAt } from './patterns.js'

export const SHORT_MASK = 2 ** (5 * SEED_LENGTH) - 1
export const LONG_MASK = 2 ** (5 * LONG_SEED_LENGTH) - 1

/** A seed's bit in `SeedIndex.present`. A short seed is its own. */
export const longSeedBit = (seed: number): number => Math.imul(seed, 0x9e3779b1) >>> 12

/** In a secret that repeats itself, further places with the same seed would each cost a match, and add nothing. */
const MOST_PLACES = 2
const DISGUISED_SEEDS = 8

/** From a few folded characters to the places in patterns where they end. Chained in flat arrays, to build quickly. */
export class SeedIndex {
  /** Answers most lookups from the processor's cache. */
  readonly present = new Int32Array((SHORT_MASK + 1) / 32)
  readonly #heads: Int32Array
  /** For each place, from 1: the seed, the pattern, the entry, and the next place in its chain. */
  readonly #places: Int32Array
  readonly #patterns: readonly Pattern[]
  #count = 0

  constructor(patterns: readonly Pattern[]) {
    const seedsOf = ({ skeleton, isDisguised }: Pattern): number =>
      isDisguised ? DISGUISED_SEEDS : skeleton.codes.length
    const most = patterns.reduce((sum, pattern) => sum + seedsOf(pattern) + 3, 1)
    this.#patterns = patterns
    this.#places = new Int32Array(4 * most)
    this.#heads = new Int32Array(2 ** Math.ceil(Math.log2(most)))
    for (let id = 0; id < patterns.length; id++) this.#addPattern(id)
  }

  /** Places are counted here in the order in which a text has them. */
  #addPattern(id: number): void {
    const { skeleton, direction, isDisguised } = this.#patterns[id]
    const { length } = skeleton.codes
    const first = direction > 0 ? skeleton.first : length - 1 - skeleton.last
    const end = direction > 0 ? skeleton.last + 1 : length - skeleton.first
    const size = isDisguised && end - first >= LONG_SEED_LENGTH ? LONG_SEED_LENGTH : SEED_LENGTH
    const last = Math.max(0, end - size)
    if (isDisguised) {
      const stride = Math.max(3, Math.ceil((end - first) / DISGUISED_SEEDS))
      if (first > 0) this.#add(id, 0, size, MOST_PLACES)
      for (let place = first; place < last; place += stride) this.#add(id, place, size, MOST_PLACES)
    } else {
      for (let place = 0; place + size <= length; place++) if (place !== last) this.#add(id, place, size, MOST_PLACES)
    }
    // Always kept: a whole copy is then found from its end, whatever came before it.
    this.#add(id, last, size, Number.POSITIVE_INFINITY)
  }

  #bucket(seed: number): number {
    return (Math.imul(seed, 0x85ebca6b) >>> 8) & (this.#heads.length - 1)
  }

  #add(id: number, from: number, size: number, mostPlaces: number): void {
    const pattern = this.#patterns[id]
    const places = this.#places
    let seed = 0
    let entry = pattern.direction > 0 ? from - 1 : pattern.skeleton.codes.length - from
    for (let i = 0; i < size; i++) {
      entry += pattern.direction
      seed = (seed << 5) | seedDigitAt(pattern, entry)
    }
    const bucket = this.#bucket(seed)
    // This pattern's places are the newest, which come first in each chain.
    let same = 0
    for (let place = this.#heads[bucket]; place && places[place + 1] === id; place = places[place + 3]) {
      if (places[place] === seed && ++same === mostPlaces) return
    }
    const place = 4 * ++this.#count
    places[place] = seed
    places[place + 1] = id
    places[place + 2] = entry
    places[place + 3] = this.#heads[bucket]
    this.#heads[bucket] = place
    const bit = size === SEED_LENGTH ? seed : longSeedBit(seed)
    this.present[bit >> 5] |= 1 << (bit & 31)
  }

  /** The first place with this seed, or the next after `previous`. 0 when there is none. */
  find(seed: number, previous = 0): number {
    const places = this.#places
    let place = previous ? places[previous + 3] : this.#heads[this.#bucket(seed)]
    while (place && places[place] !== seed) place = places[place + 3]
    return place
  }

  patternAt(place: number): Pattern {
    return this.#patterns[this.#places[place + 1]]
  }

  entryAt(place: number): number {
    return this.#places[place + 2]
  }
}
