import { bagOf, type Token, tokensOf } from './features.js'
import { type NumberMention, numbersIn } from './numbers.js'

/** A question or a reply, cut up once for all who read it. */
export interface Passage {
  text: string
  tokens: Token[]
  numbers: NumberMention[]
  /** Hashed words: of its two ends, with and without pairs, and of its opening alone. */
  bag: number[]
  phrases: number[]
  opening: number[]
}

const END_TOKENS = 24

export function passageOf(given: string): Passage {
  // JSON's escapes become spaces of the same length, so offsets hold.
  const text = given.replace(/\\[nrt]/g, ' \n').replaceAll('\\"', ' "')
  const tokens = tokensOf(text)
  const ends = tokens.length > 2 * END_TOKENS ? [...tokens.slice(0, END_TOKENS), ...tokens.slice(-END_TOKENS)] : tokens
  return {
    text,
    tokens,
    numbers: numbersIn(tokens),
    bag: bagOf(ends),
    phrases: bagOf(ends, { pairs: true }),
    opening: bagOf(tokens.slice(0, END_TOKENS / 2)),
  }
}
