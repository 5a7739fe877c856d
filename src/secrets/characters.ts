import { DIGITS, LOWER, UPPER } from './formats/alphabets.js'

export { DIGITS, LOWER, UPPER }
export const SYMBOLS = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~'

export const isDigit = (code: number): boolean => code >= 48 && code <= 57
export const isUpper = (code: number): boolean => code >= 65 && code <= 90
export const isLower = (code: number): boolean => code >= 97 && code <= 122

/** What leet writes for a letter. `l` and `1` both pass for `i`, so the three are one class. */
const LEET_DIGITS = { a: '4', b: '8', e: '3', g: '69', i: '1lL', o: '0', s: '5', t: '7', z: '2' }
const LEET_SYMBOLS = { a: '@', c: '(', h: '#', i: '!|', s: '$', t: '+' }

function foldTable(...stand: Record<string, string>[]): Uint8Array {
  const table = new Uint8Array(128)
  for (const letter of LOWER + UPPER) table[letter.charCodeAt(0)] = letter.charCodeAt(0) & 31
  for (const [letter, forms] of stand.flatMap((forms) => Object.entries(forms))) {
    for (const form of forms) table[form.charCodeAt(0)] = letter.charCodeAt(0) & 31
  }
  return table
}

/** An ASCII character's class, from 1 to 26, or 0 for a separator. Letter case and leet digits fold away. */
export const PLAIN_FOLD = foldTable(LEET_DIGITS)
/** The same, but symbols such as `@` and `$` are letters. They may be either, so texts are read both ways. */
export const LEET_FOLD = foldTable(LEET_DIGITS, LEET_SYMBOLS)

const UNKNOWN = 1
const wideFolds = new Uint16Array(0x10000).fill(UNKNOWN)

/** A letter or digit outside ASCII folds to its lower case. */
export function fold(code: number, table: Uint8Array = PLAIN_FOLD): number {
  if (code < 128) return table[code]
  if (wideFolds[code] === UNKNOWN) {
    const character = String.fromCharCode(code)
    const lower = character.toUpperCase().length === 1 ? character.toUpperCase().toLowerCase() : character
    wideFolds[code] = /[\p{L}\p{N}]/u.test(character) ? Math.max(128, lower.charCodeAt(0)) : 0
  }
  return wideFolds[code]
}

export function lowerCase(code: number): number {
  return code < 128 ? (isUpper(code) ? code + 32 : code) : fold(code) || code
}

/** Scripts from Thai up are mostly written without spaces, so their letters do not continue a word. */
const FIRST_UNSPACED = 0xe00
const WORD_CHARACTERS = Uint8Array.from({ length: FIRST_UNSPACED }, (_, code) => Number(fold(code) !== 0))

export const continuesWord = (code: number): boolean => code < FIRST_UNSPACED && WORD_CHARACTERS[code] === 1
