import type { Field, RandomSource } from './format.js'

export const DIGITS = '0123456789'
export const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'
export const LOWER = 'abcdefghijklmnopqrstuvwxyz'
export const HEX = `${DIGITS}abcdef`
export const BASE32 = `${UPPER}234567`
export const BASE62 = DIGITS + UPPER + LOWER
export const BASE64 = `${UPPER}${LOWER}${DIGITS}+/`
export const BASE64URL = `${UPPER}${LOWER}${DIGITS}-_`

/** The last character of unpadded Base64 has spare bits, which are zero. These are what is left with two, and with four. */
export const BASE64_END_OF_TWO_BYTES = 'AEIMQUYcgkosw048'
export const BASE64_END_OF_ONE_BYTE = 'AQgw'

export function pick<T>(items: ArrayLike<T>, random: RandomSource): T {
  return items[random.below(items.length)]
}

export function draw(alphabet: string, length: number, random: RandomSource): string {
  let text = ''
  while (text.length < length) text += pick(alphabet, random)
  return text
}

/** Where the run of `alphabet` that starts at `start` ends, looking at no more than `limit` characters. */
export function endOfRun(text: string, start: number, alphabet: string, limit = text.length): number {
  const last = Math.min(text.length, start + limit)
  let end = start
  while (end < last && alphabet.includes(text[end])) end++
  return end
}

export function isMadeOf(text: string, alphabet: string): boolean {
  return endOfRun(text, 0, alphabet) === text.length
}

/** The end of a sticky pattern's match, or `start` if it has none. */
export function endOfMatch(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start
  return pattern.test(text) ? pattern.lastIndex : start
}

/** Fills the gaps between secret fields with public ones. */
export function tile(length: number, secret: readonly Field[]): Field[] {
  const fields: Field[] = []
  let start = 0
  for (const field of secret) {
    if (field.start > start) fields.push({ start, end: field.start, kind: 'public' })
    fields.push(field)
    start = field.end
  }
  return start < length ? [...fields, { start, end: length, kind: 'public' }] : fields
}

export const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i

/** Words and numbers, as a person would split `myDog2019`. */
export const SEGMENT = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g

/** People write long words and numbers. A machine changes case or class every other character, or piles up consonants. */
export function looksRandom(text: string): boolean {
  const segments = text.match(SEGMENT) ?? []
  const length = segments.join('').length
  if (length < 12) return false
  if (length >= 16 && /^[\da-f-]+$/i.test(text)) return true
  const inWords = segments.filter((segment) => /^\d{4}$/.test(segment) || isSayable(segment)).join('').length
  return inWords < length * (length < 32 ? 0.5 : 0.65)
}

export function isSayable(segment: string): boolean {
  if (segment.length < 3 || /\d|[^aeiouy]{5}|q[^u]/i.test(segment)) return false
  const count = (letters: RegExp): number => segment.match(letters)?.length ?? 0
  return count(/[aeiouy]/gi) >= segment.length / 5 && count(/[jqxz]/gi) <= segment.length / 6
}

/** The smallest usual alphabet that holds the text's letters and digits. */
export function alphanumericsOf(text: string): string {
  if (/[a-f]/.test(text) && !/[g-zA-Z]/.test(text)) return HEX
  if (/[A-F]/.test(text) && !/[G-Za-z]/.test(text)) return HEX.toUpperCase()
  return (/\d/.test(text) ? DIGITS : '') + (/[A-Z]/.test(text) ? UPPER : '') + (/[a-z]/.test(text) ? LOWER : '')
}
