import type { Span } from '../../core/span.js'
import type { Factor } from './features.js'

/** These characters are at the anchor, or are not. */
export interface TextStatement {
  text: string
  isCaseless: boolean
  /** `told` is a string in the reply. The others are a guess in the question, confirmed or denied as a whole. */
  manner: 'told' | 'confirmed' | 'denied'
  /** An everyday word, which a reply may hold by chance even if a password is made of it. */
  isWord: boolean
  /** Where the reply says it. An answer to a question is the whole reply. */
  span?: Span
}

/** The character at the anchor is one of a set. */
export interface SetStatement {
  has(character: string): boolean
  span?: undefined
}

export type Statement = TextStatement | SetStatement

/** One interpretation of a reply. Several may give the same statement, as "no" to "is it not" and "yes" to "is it". */
export interface Claim {
  /** Its index in `Hypotheses.statements`. */
  statement: number
  factors: Factor[]
  /** The keys of the principal's biases that apply to it. */
  biasKeys: string[]
}
