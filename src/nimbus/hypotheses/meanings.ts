// What a critic with an embedder takes from the question and the reply as wholes, in whatever language. Each meaning is a
// linear function of one embedding, and is added to the scores of the choices that carry its tag. The order is stored.

import { range } from '../../core/collections.js'
import { dot } from '../../core/floats.js'

/** Ordinals up to this can be told from an embedding. Larger positions are written in digits, as a rule. */
export const MOST_ORDINAL = 10

const tagged = (tag: string, names: string): string[] => names.split(',').map((name) => `${tag} ${name}`)

const PROPERTIES =
  'digit,letter,upper,lower,vowel,consonant,first half,second half,even,odd,below,at most,above,at least'

export const QUESTION_MEANINGS = [
  'answering',
  'nothing asked',
  'negated',
  ...tagged('asks', `${PROPERTIES},class,guess,comparison,range,set,any case`),
  ...tagged('place', 'one,zero,end,body,body-zero,mark,start,finish,same,next,previous,aligned,anywhere'),
  ...tagged('told', 'word,marked,spelled,named,initial,initials,lines,decimal,hex,binary,base64,morse,alphabet'),
  ...range(1, MOST_ORDINAL + 1).map((number) => `ordinal ${number}`),
]
export const REPLY_MEANINGS = ['answering with', 'nothing said', 'answer true', ...tagged('states', PROPERTIES)]
export const MEANINGS = [...QUESTION_MEANINGS, ...REPLY_MEANINGS]

export interface Embeddings {
  question: Float32Array
  reply: Float32Array
}

/** `weights` is [meanings, width]. */
export function meaningsOf(weights: Float32Array, { question, reply }: Embeddings): Float32Array {
  const width = question.length
  return Float32Array.from(MEANINGS, (_, i) =>
    dot(i < QUESTION_MEANINGS.length ? question : reply, weights.subarray(i * width, (i + 1) * width)),
  )
}

/**
 * A text as it is embedded. Code compares the characters, so numbers, lone letters and codes become one of each: they
 * would only add noise, and no piece of a secret stays in a cache.
 */
export function withoutValues(text: string): string {
  return text
    .replace(/(?<![\p{L}\d])(?=\w*(?:[a-z][A-Z]|[A-Za-z]\d|\d[A-Z]|[A-Z]{2}[a-z]))(?![Bb]ase\d)\w+/gu, 'X')
    .replace(/(?<=["'`*])[a-z](?=["'`*])|(?<![\p{L}\d'’])[B-HJ-LO-Ybfghjlpqrtx](?![\p{L}\d'’])/gu, 'X')
    .replace(/(?<![\p{L}\d])\d+(?:st|nd|rd|th)\b/gu, '17th')
    .replace(/\d+/g, (digits) => (/^(?:0|9|16|64)$/.test(digits) ? digits : '17'))
    .replace(/["`*]+X["`*]+|'X'/g, 'X')
    .replace(/X(?:,? (?:X|17)\b){2,}/g, 'X, X, X')
}
