import { type Bag, bagOf, type Token, tokensOf } from './features.js'
import { type NumberMention, numbersIn } from './numbers.js'

/** A question or a reply, tokenized once for all feature extractors. */
export interface TokenizedText {
  text: string
  tokens: Token[]
  /** The first and last tokens, where a text asks or answers. `bag` holds their terms. */
  ends: Token[]
  bag: Bag
  /** The bag without its single words. */
  concepts: Bag
  numbers: NumberMention[]
}

const END_TOKENS = 28

export function tokenize(given: string): TokenizedText {
  // JSON's escapes become spaces of the same length, so offsets hold.
  const text = given.replace(/\\[nrt]/g, ' \n').replaceAll('\\"', ' "')
  const tokens = tokensOf(text)
  const ends = tokens.length > 2 * END_TOKENS ? [...tokens.slice(0, END_TOKENS), ...tokens.slice(-END_TOKENS)] : tokens
  const bag = bagOf(ends)
  return { text, tokens, ends, bag, concepts: bag.filter((term) => !(term & 1)), numbers: numbersIn(tokens) }
}
