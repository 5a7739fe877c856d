import { FUNCTION_WORDS, listedWordBits, wordKey } from '../../secrets/english.js'
import { conceptsOf, PHRASE_PART } from './concepts.js'
import { MEANINGS } from './meanings.js'

/** Features are hashed into this many weights. Changing it, or any feature's name, needs a new critic version. */
export const FEATURE_COUNT = 2 ** 16
/**
 * Weights from here up belong to single words. They overfit one writer's wording, so training regularizes them more.
 */
export const FIRST_WORD_FEATURE = 2 ** 15

/** The indices of weights that are summed, and from `FEATURE_COUNT` up of meanings. Several choices may share one factor, which is then summed once. */
export type Factor = number[]

/** Hashed terms. The lowest bit is set in those that name a single word. */
export type Bag = readonly number[]

function hashOf(name: string): number {
  let hash = 0x811c9dc5
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193)
  return hash
}

export const termOf = (name: string): number => hashOf(name) & ~1
export const wordTermOf = (word: string): number => hashOf(word) | 1

const indexOf = (hash: number): number => Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 17

export function factorOf(...names: (string | false)[]): Factor {
  return names.filter((name) => name !== false).map((name) => indexOf(hashOf(name)))
}

const MEANING_INDICES = new Map(MEANINGS.map((tag, i) => [tag, FEATURE_COUNT + i]))

/** One feature for the tag, one for the tag together with each term, and the tag's meaning if it has one. */
export function crossed(tag: string, ...bags: Bag[]): Factor {
  const hash = hashOf(tag)
  const factor = [indexOf(hash)]
  for (const bag of bags)
    for (const term of bag) factor.push(indexOf(Math.imul(hash, 31) ^ term) + (term & 1) * FIRST_WORD_FEATURE)
  const meaning = MEANING_INDICES.get(tag)
  if (meaning) factor.push(meaning)
  return factor
}

export const bucket = (count: number): number => Math.round(1.5 * Math.log2(1 + count))

export function isListed(word: string): boolean {
  if (!/^(?:[A-Z]?[a-z]+|[A-Z]{4,})$/.test(word)) return false
  return FUNCTION_WORDS.has(word.toLowerCase()) || listedWordBits(wordKey(word)) !== undefined
}

export interface Token {
  text: string
  /** Its concept, or its kind: a mark itself, or such as `number` and `letter`. */
  kind: string
  isConcept: boolean
  isWord: boolean
  /** In lower case. Undefined for a token that may be part of a secret, so that no secret ends up in the weights. */
  word: string | undefined
  start: number
  end: number
}

const TOKEN = /[A-Za-z]+n['’]t\b|[A-Za-z\d\u00c0-\u024f\u0400-\u04ff]+(?:['’](?:s|d|m|ll|ve|re)\b)?|はい|いいえ|\S/gu

function kindOf(text: string): string {
  if (/^\d+(?:st|nd|rd|th)?$/.test(text)) return '<number>'
  if (!/^[\p{L}\d]/u.test(text)) return /["'`*“”‘’«»]/.test(text) ? '"' : text
  if (text.length === 1) return /[aI]/.test(text) ? text : text <= 'z' ? '<letter>' : '<word>'
  return /\d|[a-z][A-Z]|[A-Z]{2}/.test(text) ? '<code>' : '<word>'
}

export function tokensOf(text: string): Token[] {
  const found = [...text.matchAll(TOKEN)]
  const lowered = found.map(([token]) => token.toLowerCase().replace('’', "'"))
  const concepts = conceptsOf(lowered)
  return found.map(({ 0: token, index }, i) => {
    const kind = kindOf(token)
    return {
      text: token,
      kind: concepts[i] ?? kind,
      isConcept: concepts[i] !== undefined && concepts[i] !== PHRASE_PART,
      isWord: /^[\p{L}\d]/u.test(token),
      word: kind === '<word>' ? lowered[i].slice(0, 7) : undefined,
      start: index,
      end: index + token.length,
    }
  })
}

/** Which concepts and kinds a text has, which concept follows which, and its words. */
export function bagOf(tokens: readonly Token[]): Bag {
  const terms = new Set<number>()
  let previous = '^'
  for (const { kind, word, isConcept, isWord } of tokens) {
    if (word) terms.add(wordTermOf(word))
    if (kind === '<word>' || kind === PHRASE_PART || !(isWord || isConcept || kind === '?' || kind === '"')) continue
    terms.add(termOf(kind))
    if (kind === '"') continue
    terms.add(wordTermOf(`${previous} ${kind}`))
    previous = kind
  }
  return [...terms]
}

/**
 * A filter that keeps only the listed concepts of a bag, so that a choice cannot learn spurious correlations with
 * others.
 */
export function only(concepts: string): (bag: Bag) => Bag {
  const kept = new Set(concepts.split(',').map(termOf))
  return (bag) => bag.filter((term) => kept.has(term))
}

const REACH = 7

/** What stands around a span: the nearest tokens and words on each side, and the concepts within its clause. With `near`, only those concepts. */
export function surroundingsOf(tokens: readonly Token[], start: number, end: number, near?: readonly string[]): Bag {
  let [low, high] = [0, tokens.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (tokens[middle].end <= start) low = middle + 1
    else high = middle
  }
  let after = low
  while (after < tokens.length && tokens[after].start < end) after++
  const terms = new Set<number>()
  for (const [side, first, step] of [
    ['<', low - 1, -1],
    ['>', after, 1],
  ] as const) {
    if (!near) terms.add(termOf(`${side}${tokens[first]?.kind}`))
    for (let i = first, words = 0; tokens[i] && words < REACH && Math.abs(i - first) < 2 * REACH; i += step) {
      const { kind, word, isConcept, isWord } = tokens[i]
      if (kind === '?' || (kind === '.' && words > 0)) break
      if (isWord && ++words <= 2 && !near) terms.add(termOf(`${side}${words}${kind}`))
      if (word && words === 1 && !near) terms.add(wordTermOf(side + word))
      if (isConcept && (near?.includes(kind) ?? true)) terms.add(termOf(`${side}near ${kind}`))
    }
  }
  return [...terms]
}
