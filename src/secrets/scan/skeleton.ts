import { fold, LEET_FOLD, PLAIN_FOLD } from '../characters.js'
import type { Shape } from '../shape.js'
import type { MappedText } from './cleaning.js'

/** A watched secret, and what decides how much a copy of it proves. */
export interface SecretProfile {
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
  secret: SecretProfile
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

export function skeletonOf(
  secret: SecretProfile,
  { text, sources }: MappedText,
  options: SkeletonOptions = {},
): Skeleton {
  const { table = PLAIN_FOLD, encodings = [], share } = options
  const { alphabets, bits, inWord } = secret.shape
  const skeleton: Skeleton = {
    secret,
    encodings,
    codes: [],
    sources: [],
    followsSeparator: [],
    exactBits: [],
    foldedBits: [],
    scatteredBits: [],
    tail: '',
    lead: '',
    first: -1,
    last: -1,
  }
  let separators = ''
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i)
    const source = sources[i]
    if (!fold(code, table)) {
      separators += text[i]
      continue
    }
    const entry = skeleton.codes.push(code) - 1
    const exact = bits[source] * (share ?? 1)
    const classCost = share || code > 127 || !alphabets[source] ? 0 : classBits(alphabets[source])[LEET_FOLD[code]]
    const folded = Math.min(exact, classCost || LETTER_BITS)
    skeleton.sources.push(source)
    skeleton.followsSeparator.push(entry > 0 && separators !== '')
    skeleton.exactBits.push(exact)
    skeleton.foldedBits.push(folded)
    skeleton.scatteredBits.push(inWord[source] && !share ? LETTER_BITS : folded)
    if (entry === 0) skeleton.lead = separators.split('').reverse().join('')
    if (alphabets[source] && skeleton.first < 0) skeleton.first = entry
    if (alphabets[source]) skeleton.last = entry
    separators = ''
  }
  skeleton.tail = separators
  return skeleton
}
