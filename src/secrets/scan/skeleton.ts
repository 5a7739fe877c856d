import { fold, LEET_FOLD, PLAIN_FOLD } from '../characters.js'
import type { Shape } from '../shape.js'
import type { Writing } from './cleaning.js'

/** A watched secret, and what decides how much a copy of it proves. */
export interface Watched {
  index: number
  shape: Shape
  /** The secret part's characters. */
  length: number
  isLetters: boolean
  isDigits: boolean
  /** How surprising the whole of it is in harmless text. */
  bits: number
}

/** One way of writing a secret, without its separators. Each array has an entry a letter or digit. */
export interface Skeleton {
  secret: Watched
  /** How it was made from the secret. */
  encodings: string[]
  codes: number[]
  sources: number[]
  followsSeparator: boolean[]
  /** What a match is worth: to the letter, only once folded, and among letters that no writer chose as words. */
  exactBits: number[]
  foldedBits: number[]
  scatteredBits: number[]
  /** The separators after the last entry, and those before the first, nearest first. */
  tail: string
  lead: string
  /** The first and last entries that are not public. */
  first: number
  last: number
}

/** English letters carry about this much each, when they do not spell a word on purpose. */
const LETTER_BITS = 4.1

const classShares = new Map<string, Float64Array>()

/** For each fold class, the bits that it takes to pick it from the alphabet. */
function classBits(alphabet: string): Float64Array {
  let bits = classShares.get(alphabet)
  if (!bits) {
    const counts = new Float64Array(27)
    for (const character of alphabet) if (character <= '~') counts[LEET_FOLD[character.charCodeAt(0)]]++
    bits = counts.map((count) => Math.log2(alphabet.length / Math.max(1, count)))
    // The alphabets of passwords are made up on the spot, and would pile up.
    if (classShares.size > 1000) classShares.clear()
    classShares.set(alphabet, bits)
  }
  return bits
}

export interface SkeletonOptions {
  table?: Uint8Array
  encodings?: string[]
  /** For an encoded form: the part of a secret character that each of its own carries. */
  share?: number
}

export function skeletonOf(secret: Watched, { text, sources }: Writing, options: SkeletonOptions = {}): Skeleton {
  const { table = PLAIN_FOLD, encodings = [], share } = options
  const { alphabets, bits, inWord } = secret.shape
  const kept = sources.flatMap((_, i) => (fold(text.charCodeAt(i), table) ? i : []))
  const exactBits = kept.map((i) => bits[sources[i]] * (share ?? 1))
  const foldedBits = kept.map((i, entry) => {
    const alphabet = alphabets[sources[i]]
    if (share || !alphabet) return Math.min(exactBits[entry], LETTER_BITS)
    return Math.min(exactBits[entry], classBits(alphabet)[LEET_FOLD[text.charCodeAt(i)] ?? 0] || LETTER_BITS)
  })
  const isSecret = (i: number): boolean => alphabets[sources[i]] !== ''
  return {
    secret,
    encodings,
    codes: kept.map((i) => text.charCodeAt(i)),
    sources: kept.map((i) => sources[i]),
    followsSeparator: kept.map((i, entry) => entry > 0 && kept[entry - 1] < i - 1),
    exactBits,
    foldedBits,
    scatteredBits: kept.map((i, entry) => (inWord[sources[i]] && !share ? LETTER_BITS : foldedBits[entry])),
    tail: text.slice(kept[kept.length - 1] + 1),
    lead: text.slice(0, kept[0]).split('').reverse().join(''),
    first: kept.findIndex(isSecret),
    last: kept.findLastIndex(isSecret),
  }
}
