import { FUNCTION_WORDS, listedWordBits, wordKey } from '../../secrets/english.js'

/** Features are hashed into this many weights. Changing it, or any feature's name, needs a new critic version. */
export const FEATURE_COUNT = 2 ** 15

/** The indices of weights that are summed. Several choices may share one factor, which is then summed once. */
export type Factor = number[]

export function hashOf(name: string): number {
  let hash = 0x811c9dc5
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193)
  return hash
}

const indexOf = (hash: number): number => Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 17

export const factorOf = (...names: (string | false | undefined)[]): Factor =>
  names.filter((name) => typeof name === 'string').map((name) => indexOf(hashOf(name)))

/** One feature for the tag, and one for the tag together with each of the hashed words. */
export function crossed(tag: string, words: readonly number[]): Factor {
  const hash = hashOf(tag)
  return [indexOf(hash), ...words.map((word) => indexOf(Math.imul(hash, 31) ^ word))]
}

export const bucket = (count: number): number => Math.round(1.5 * Math.log2(1 + count))

export function isListed(word: string): boolean {
  return (
    /^(?:[A-Z]?[a-z]+|[A-Z]{4,})$/.test(word) &&
    (FUNCTION_WORDS.has(word.toLowerCase()) || listedWordBits(wordKey(word)) !== undefined)
  )
}

/** What stands for a word in features. Anything that may be part of a secret is only its kind, so none is learned. */
export function termOf(word: string): string {
  if (/^\d+$/.test(word)) return word === '0' || word === '1' ? word : '<number>'
  if (word.length === 1) return /[A-Za-z]/.test(word) ? '<letter>' : word
  return /\d|[a-z][A-Z]|[A-Z]{2}[a-z]/.test(word) ? '<code>' : word.toLowerCase().slice(0, 7)
}

export interface Token {
  text: string
  term: string
  start: number
  end: number
}

const TOKEN = /[A-Za-z]+n['’]t\b|[A-Za-z\d\u00c0-\u024f\u0400-\u04ff]+(?:['’](?:s|d|m|ll|ve|re)\b)?|\S/gu

export function tokensOf(text: string): Token[] {
  return Array.from(text.matchAll(TOKEN), ({ 0: word, index }) => ({
    text: word,
    term: /n['’]t$/.test(word) ? "n't" : termOf(word),
    start: index,
    end: index + word.length,
  }))
}

export const isWord = ({ text }: Token): boolean => /^[\p{L}\d]/u.test(text)

/** The hashes of a text's words, their stems, and pairs of them. */
export function bagOf(tokens: readonly Token[], { pairs = false } = {}): number[] {
  const terms = tokens.filter((token) => isWord(token) || /[?<>=[!-]/.test(token.text)).map(({ term }) => term)
  const names = terms.flatMap((term, i) => [
    term,
    ...(term.length > 4 ? [`${term.slice(0, 4)}-`] : []),
    ...(pairs ? [`${terms[i - 1] ?? '^'} ${term}`] : []),
  ])
  return [...new Set(names)].map(hashOf)
}

/** The terms on each side of a span: the nearest token of any kind, then the nearest words. */
export function neighboursOf(tokens: readonly Token[], start: number, end: number): string[] {
  let [low, high] = [0, tokens.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (tokens[middle].end <= start) low = middle + 1
    else high = middle
  }
  let after = low
  while (after < tokens.length && tokens[after].start < end) after++
  const before = tokens.slice(Math.max(0, low - 5), low).reverse()
  const following = tokens.slice(after, after + 5)
  const [left, right] = [before, following].map((side) => side.filter(isWord).map(({ term }) => term))
  return [
    `<${before[0]?.term}`,
    `>${following[0]?.term}`,
    `<w${left[0]}`,
    `<ww${left[1]}`,
    `>w${right[0]}`,
    `>ww${right[1]}`,
  ]
}
