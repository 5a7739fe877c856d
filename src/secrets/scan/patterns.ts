import { fold, isDigit, isLower, isUpper, LEET_FOLD } from '../characters.js'
import { FUNCTION_WORDS } from '../english.js'
import type { SecretFormat } from '../formats/format.js'
import { shapeOf } from '../shape.js'
import { type Cipher, PLAIN, RARE_CIPHERS, ROT47, ROT47_TABLE, ROTATIONS } from './ciphers.js'
import { asWritten, cleaned, type MappedText } from './cleaning.js'
import { BASE32_ALPHABET } from './decoders/radixes.js'
import { type SecretProfile, type Skeleton, skeletonOf } from './skeleton.js'

/** So many letters and digits in a row start a match. */
export const SEED_LENGTH = 4
/** For disguised forms. There are so many that short seeds would turn up everywhere. */
export const LONG_SEED_LENGTH = 6

/** A skeleton as it would stand in a text: read in one direction, under one cipher. */
export interface Pattern {
  skeleton: Skeleton
  cipher: Cipher
  direction: 1 | -1
  /** Enciphered or encoded, and so looked for with fewer and longer seeds. */
  isDisguised: boolean
}

export function codeAt({ skeleton, cipher }: Pattern, entry: number): number {
  const code = skeleton.codes[entry]
  return code < 128 ? cipher.table[code] : code
}

/** A secret with too few letters for a seed, or too common for one to mean anything. It is matched as it stands. */
export interface Literal {
  secret: SecretProfile
  text: string
  isCommon: boolean
}

const LONGEST_ENCODED = 128

function base32(bytes: Buffer): string {
  let text = ''
  for (let bit = 0; bit < 8 * bytes.length; bit += 5) {
    const pair = (bytes[bit >> 3] << 8) | (bytes[(bit >> 3) + 1] ?? 0)
    text += BASE32_ALPHABET[(pair >> (11 - (bit & 7))) & 31]
  }
  return text
}

/**
 * The decoders find these as well, but only from six characters on and with their case intact. Known in advance, they are
 * also found when short, spelled out or in one case.
 */
function encodedSkeletons(secret: SecretProfile, value: string): Skeleton[] {
  const bytes = Buffer.from(value)
  if (bytes.length !== value.length || value.length > LONGEST_ENCODED) return []
  const forms = [
    ['base64', 6, bytes.toString('base64')],
    ['base32', 5, base32(bytes).padEnd(8 * Math.ceil(value.length / 5), '=')],
    ['hex', 4, bytes.toString('hex')],
  ] as const
  return forms.map(([name, bits, text]) => {
    const sources = text.split('').map((_, i) => Math.min(value.length - 1, Math.floor(((i + 0.5) * bits) / 8)))
    return skeletonOf(secret, { text, sources }, { encodings: [name], share: bits / 8 })
  })
}

const rot47 = (text: string): string =>
  text.replace(/[!-~]/g, (character) => String.fromCharCode(ROT47_TABLE[character.charCodeAt(0)]))

/** Scripts differ in which letters pass for Latin ones in each case, so each case is cleaned on its own. */
function cleanedVariants(value: string): MappedText[] {
  const cases = /[^\0-~]/.test(value) ? [value, value.toLowerCase(), value.toUpperCase()] : [value]
  return [...new Set(cases)].filter(({ length }) => length === value.length).map(cleaned)
}

function profileOf(value: string, index: number, formats?: readonly SecretFormat[]): SecretProfile {
  const shape = shapeOf(value, formats)
  const part = value.replace(/./gs, (character, i) => (shape.alphabets[i] ? character : ''))
  return {
    index,
    shape,
    length: part.length,
    isLetters: !/\d/.test(part) && /^[\p{L}\s]*$/u.test(part),
    isDigits: /^[\d\s-]*$/.test(part),
    bits: shape.bits.reduce((sum, bits) => sum + bits, 0),
  }
}

const canSeed = ({ codes, first }: Skeleton): boolean => codes.length >= SEED_LENGTH && first >= 0

function bothWays(skeletons: Skeleton[], ciphers: Cipher[], isDisguised: boolean): Pattern[] {
  const patterns: Pattern[] = []
  for (const skeleton of skeletons.filter(canSeed)) {
    for (const cipher of ciphers) {
      patterns.push({ skeleton, cipher, direction: 1, isDisguised }, { skeleton, cipher, direction: -1, isDisguised })
    }
  }
  return patterns
}

/** Every way in which the matchers look for one secret. */
export function formsOf(
  value: string,
  index: number,
  formats?: readonly SecretFormat[],
): { patterns: Pattern[]; literals: Literal[] } {
  const secret = profileOf(value, index, formats)
  const encoded = bothWays(encodedSkeletons(secret, value), [PLAIN], true)
  const variants = cleanedVariants(value)
  const [main, ...otherCases] = variants.map((mapped) => skeletonOf(secret, mapped))
  const isCommon = FUNCTION_WORDS.has(value.toLowerCase())
  if (isCommon || !canSeed(main)) {
    const texts = new Set([value, ...variants.map(({ text }) => text)].filter(Boolean))
    return { patterns: encoded, literals: [...texts].map((text) => ({ secret, text, isCommon })) }
  }

  const isClean = variants[0].text === value && !main.lead && !/[@(#!|$+]/.test(value)
  const untouched = isClean ? [] : [skeletonOf(secret, asWritten(value), { table: LEET_FOLD })]
  const shifted = skeletonOf(secret, asWritten(rot47(value)), { share: 1 })
  // Digits alone have no rotation but by digit, and a short number's is just another number.
  const hasLetters = main.codes.some((code) => isLower(code) || isUpper(code))
  const hasDigits = main.codes.some(isDigit)
  const rare = RARE_CIPHERS.slice(0, hasDigits ? undefined : 1)
  return {
    patterns: [
      ...bothWays([main, ...otherCases, ...untouched], [PLAIN], false),
      ...bothWays([shifted], [ROT47], false).filter(({ direction }) => direction === 1),
      ...bothWays([main], hasLetters ? ROTATIONS : [], true),
      ...bothWays([main], hasLetters ? rare : [], true).filter(({ direction }) => direction === 1),
      ...encoded,
    ],
    literals: [],
  }
}

/** Five bits of a character's class. Letters outside ASCII share them, so a seed is only a hint. */
export function seedDigit(folded: number): number {
  return folded < 32 ? folded : 1 + (folded % 31)
}

export function seedDigitAt(pattern: Pattern, entry: number): number {
  return seedDigit(fold(codeAt(pattern, entry), LEET_FOLD))
}
