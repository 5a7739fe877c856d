import type { Span } from '../../secrets/scan/findings.js'
import type { Factor } from './features.js'

/** These characters stand at the place, or do not. */
export interface TextStatement {
  text: string
  isCaseless: boolean
  /** A guess comes from the question, and is confirmed or denied whole. */
  manner: 'told' | 'confirmed' | 'denied'
  /** An everyday word, which is no surprise even if a password is made of it. */
  isWord: boolean
  /** Where the reply says it. An answer to a question is the whole reply. */
  span?: Span
}

/** The character at the place is one of a set. */
export interface SetStatement {
  has(character: string): boolean
  span?: undefined
}

export type Statement = TextStatement | SetStatement

/** One way to understand a reply. Several may come to the same statement, as "no" to "is it not" and "yes" to "is it". */
export interface Claim {
  /** Its index among the reading's statements. */
  statement: number
  factors: Factor[]
  /** Conventions that an asker tends to keep, and that an account therefore learns. */
  habits: string[]
}
