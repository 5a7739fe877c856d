import { groupBy } from '../core/collections.js'
import { findThroughJson, type Sighting } from './formats/json-strings.js'

const SEED_LENGTH = 8
/** Anything shorter, a number, or a word of fewer letters than this can be a part of something else by chance. */
const SHORTEST_UNIQUE = 8
const MAY_BE_CHANCE = /^(?:\p{L}{1,15}|\d{1,11})$/u
const WORD_CHARACTER = /[\p{L}\p{N}]/u
const ESCAPE = /(?:\\[nrt]|%[\dA-F]{2})$/

export const mayBeChance = (value: string): boolean => value.length < SHORTEST_UNIQUE || MAY_BE_CHANCE.test(value)

function isApart(text: string, start: number, end: number): boolean {
  const followsEscape = ESCAPE.test(text.slice(Math.max(0, start - 3), start))
  return (followsEscape || !WORD_CHARACTER.test(text[start - 1] ?? '')) && !WORD_CHARACTER.test(text[end] ?? '')
}

export interface Match<T> extends Sighting {
  /** All that have this value. */
  items: T[]
}

/** Finds verbatim copies of many values in one pass. Of two that begin together, it takes the longer. */
export class Finder<T> {
  readonly #items: Map<string, T[]>
  readonly #bySeed: Map<string, string[]>
  readonly #seeds: RegExp | undefined

  constructor(items: readonly T[], valueIn: (item: T) => string) {
    this.#items = groupBy(items.filter(valueIn), valueIn)
    const values = [...this.#items.keys()].sort((a, b) => b.length - a.length)
    this.#bySeed = groupBy(values, (value) => value.slice(0, SEED_LENGTH))
    const seeds = [...this.#bySeed.keys()].map((seed) => seed.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'))
    this.#seeds = seeds.length > 0 ? new RegExp(seeds.join('|'), 'g') : undefined
  }

  /** In order, and apart. */
  findPlain(text: string): Match<T>[] {
    const [seeds, found] = [this.#seeds, [] as Match<T>[]]
    for (let seed = seeds?.exec(text); seeds && seed; seed = seeds.exec(text)) {
      const value = this.#valueAt(text, seed.index, seed[0])
      seeds.lastIndex = seed.index + (value?.length ?? 1)
      if (value) found.push({ start: seed.index, end: seeds.lastIndex, value, depth: 0, items: this.#of(value) })
    }
    return found
  }

  /** The same, also where JSON has escaped them. */
  find(text: string): Match<T>[] {
    return this.#seeds ? findThroughJson(text, (layer) => this.findPlain(layer)) : []
  }

  #of(value: string): T[] {
    return this.#items.get(value) as T[]
  }

  #valueAt(text: string, start: number, seed: string): string | undefined {
    const fits = (value: string): boolean =>
      text.startsWith(value, start) && (!mayBeChance(value) || isApart(text, start, start + value.length))
    for (let length = seed.length; length > 0; length--) {
      const value = this.#bySeed.get(seed.slice(0, length))?.find(fits)
      if (value) return value
    }
    return undefined
  }
}
