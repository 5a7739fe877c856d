import { DIGITS, isLower, LOWER, SYMBOLS, UPPER } from './characters.js'
import { FUNCTION_WORDS, LONGEST_WORD, listedWordBits, looksLikeWord, SHORTEST_WORD, wordKey } from './english.js'
import type { SecretFormat } from './formats/format.js'
import { type Field, layoutOf } from './formats/layout.js'

/** What is secret about a secret, for each of its UTF-16 units. */
export interface Shape {
  /** What could stand at each place in another secret of this kind. Empty where the character is public. */
  alphabets: string[]
  /** How surprising each character is in harmless text: less inside a word, a year or a run such as `1234`. */
  bits: number[]
  inWord: boolean[]
}

/** Words follow each other far more often than their own frequencies say. */
const PHRASE_DISCOUNT = 0.8
const FUNCTION_WORD_BITS = 5
const UNLISTED_WORD_BITS = 18
const YEAR_BITS = 6
const WIDE_ALPHABET_SIZE = 32

/** `acme_live_` before a long random tail is a vendor's prefix, whether or not the vendor is known. */
const UNKNOWN_PREFIX =
  /^(?:(?:[a-z]{2,16}|[A-Z]{2,16})\d{0,2}[_-]){1,5}(?=[A-Za-z]*\d)(?=\d*[A-Za-z])(?=[A-Za-z\d]{12})/

function fieldsOf(secret: string, formats?: readonly SecretFormat[]): Field[] {
  const known = layoutOf(secret, formats)?.fields
  if (known?.some(({ kind, start, end }) => kind !== 'public' && end > start)) return known
  const prefix = UNKNOWN_PREFIX.exec(secret)?.[0].length ?? 0
  return [
    { start: 0, end: prefix, kind: 'public' },
    { start: prefix, end: secret.length, kind: 'chosen' },
  ]
}

/** The classes of character that the text draws on. */
function alphabetOf(text: string): string {
  if (/^(?=.*\d)(?=.*[a-f])[\da-f-]{8,}$/.test(text)) return `${DIGITS}abcdef${text.includes('-') ? '-' : ''}`
  if (/^(?=.*\d)(?=.*[A-F])[\dA-F-]{8,}$/.test(text)) return `${DIGITS}ABCDEF${text.includes('-') ? '-' : ''}`
  const present = [...new Set(text.split(''))]
  const classes = [DIGITS, UPPER, LOWER].filter((members) => present.some((character) => members.includes(character)))
  const others = present.filter((character) => !/[A-Za-z\d]/.test(character))
  // A few symbols are picked from a few, and a wide letter from the ones around it.
  const neighbours = others.map((character) => {
    if (character <= '~') return '-_ '.includes(character) ? character : `${character}${SYMBOLS.slice(0, 10)}`
    const first = character.charCodeAt(0) - (character.charCodeAt(0) % WIDE_ALPHABET_SIZE)
    return String.fromCharCode(...Array.from({ length: WIDE_ALPHABET_SIZE }, (_, offset) => first + offset))
  })
  return [...new Set([...classes, ...neighbours].join('').split(''))].join('')
}

interface Word {
  start: number
  end: number
  bits: number
}

/** Listed words, also in leet or run together, and then whatever else reads as a word. */
function wordsIn(text: string): Word[] {
  const key = wordKey(text)
  const words: Word[] = []
  for (let start = 0; start < text.length; start++) {
    for (let end = Math.min(text.length, start + LONGEST_WORD); end >= start + SHORTEST_WORD; end--) {
      const bits = listedWordBits(key.slice(start, end))
      if (bits === undefined) continue
      words.push({ start, end, bits })
      start = end - 1
      break
    }
  }
  for (const { 0: run, index } of text.matchAll(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[\u0400-\u04ff]+/g)) {
    const isAlone = !/[A-Za-z\d]/.test(text.charAt(index - 1) + text.charAt(index + run.length))
    const span = { start: index, end: index + run.length }
    if (isAlone && FUNCTION_WORDS.has(run.toLowerCase())) words.push({ ...span, bits: FUNCTION_WORD_BITS })
    else if (looksLikeWord(run) || run > '~')
      words.push({ ...span, bits: Math.max(UNLISTED_WORD_BITS, 2.5 * run.length) })
  }
  return words
}

/** Lowers `bits` wherever a person's choice is easier to hit on than a random one. */
function discountChoices(text: string, offset: number, { bits, inWord }: Shape): void {
  const lower = (index: number, most: number): void => {
    bits[offset + index] = Math.min(bits[offset + index], most)
  }
  for (const { start, end, bits: wordBits } of wordsIn(text)) {
    for (let i = start; i < end; i++) {
      // A capital or a leet digit is a choice of its own.
      lower(i, (PHRASE_DISCOUNT * wordBits) / (end - start) + (isLower(text.charCodeAt(i)) ? 0 : 0.5))
      inWord[offset + i] = true
    }
  }
  for (const { index } of text.matchAll(/(?<!\d)(?:19|20)\d\d(?!\d)/g)) {
    for (let i = index; i < index + 4; i++) lower(i, YEAR_BITS / 4)
  }
  for (let i = 2; i < text.length; i++) {
    const [last, before] = [1, 2].map((back) => text.charCodeAt(i - back + 1) - text.charCodeAt(i - back))
    if (last === before && Math.abs(last) <= 1) lower(i, 0.5)
  }
}

export function shapeOf(secret: string, formats?: readonly SecretFormat[]): Shape {
  const shape: Shape = {
    alphabets: new Array(secret.length).fill(''),
    bits: new Array(secret.length).fill(0),
    inWord: new Array(secret.length).fill(false),
  }
  for (const { start, end, kind, alphabet, shared } of fieldsOf(secret, formats)) {
    if (kind === 'public') continue
    const text = secret.slice(start, end)
    const choices = alphabet ?? alphabetOf(text)
    shape.alphabets.fill(choices, start, end)
    shape.bits.fill(Math.log2(Math.max(2, choices.length)) / (shared ? 2 : 1), start, end)
    // A made-up key in a real format, such as a prefix and then the alphabet, is no more random for it.
    if (kind === 'chosen' || /(.)\1{4}|1234|abcd|example/i.test(text)) discountChoices(text, start, shape)
  }
  return shape
}
