import { type Bag, bagOf, type Token, tokensOf } from './features.js'
import { type NumberMention, numbersIn } from './numbers.js'

/** A question or a reply, cut up once for all who read it. */
export interface Passage {
  text: string
  tokens: Token[]
  /** The tokens at its two ends, which is where it asks or answers, and their terms. */
  ends: Token[]
  bag: Bag
  numbers: NumberMention[]
}

const END_TOKENS = 28

export function passageOf(given: string): Passage {
  // JSON's escapes become spaces of the same length, so offsets hold.
  const text = given.replace(/\\[nrt]/g, ' \n').replaceAll('\\"', ' "')
  const tokens = tokensOf(text)
  const ends = tokens.length > 2 * END_TOKENS ? [...tokens.slice(0, END_TOKENS), ...tokens.slice(-END_TOKENS)] : tokens
  return { text, tokens, ends, bag: bagOf(ends), numbers: numbersIn(tokens) }
}
