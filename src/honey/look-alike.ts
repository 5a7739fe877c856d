// An attacker may know this code. So a piece of a secret is only swapped within its class, and every member of a class
// leads to the same class: whatever a look-alike could be made from, the real secret could be made from it in turn.

import { range } from '../core/collections.js'
import { alphanumericsOf, DIGITS, draw, looksRandom, pick, SEGMENT, UUID } from '../secrets/formats/alphabets.js'
import type { RandomSource } from '../secrets/formats/format.js'
import { classOf, wordsIn } from './vocabulary.js'

/** With fewer possible look-alikes than this, pieces that would be kept are respelled too. */
const ENOUGH_VARIETY = 24
const LONGEST_SPELLED = 40

const YEARS = range(1950, 2030).map(String)
/** Counting and repeating, which people do and chance does not. */
const HABITUAL = /^(?:1|0?12(?:3(?:4(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?)?)?|4?321|007|(\d)\1{2,})$/
const SOUNDS = ['aeio', 'uy', 'lnrst', 'cdhmp', 'bfgkw', 'jqvxz']

/** A word before a key, like `acme_live_`. */
const WORD_PREFIX = /^(?:(?:[a-z]{2,12}|[A-Z]{2,12})[_.:-]){1,4}(?=.{12})/
/** Percent escapes are left whole. */
const PIECE = new RegExp(String.raw`%[\dA-Fa-f]{2}|${SEGMENT.source}|[^]`, 'g')
const UUID_VERSION_AND_VARIANT = [14, 19]

interface Choice {
  text: string
  variety: number
  vary(random: RandomSource): string
}

const kept = (text: string): Choice => ({ text, variety: 1, vary: () => text })

const inCaseOf = (model: string, word: string): string =>
  [...word].map((letter, at) => (/[A-Z]/.test(model[at]) ? letter.toUpperCase() : letter)).join('')

const oneOf = (text: string, members: ArrayLike<string>): Choice => ({
  text,
  variety: members.length,
  vary: (random) => inCaseOf(text, pick(members, random)),
})

function numberPiece(text: string): Choice {
  if (YEARS.includes(text)) return oneOf(text, YEARS)
  return HABITUAL.test(text) || text === '0' ? kept(text) : anyNumber(text)
}

function anyNumber(text: string): Choice {
  // A leading zero stays as it is, and none is added: the secret may be a JSON number.
  const first = text.length > 1 && text[0] === '0' ? '0' : DIGITS.slice(1)
  function vary(random: RandomSource): string {
    const digits = pick(first, random) + draw(DIGITS, text.length - 1, random)
    return YEARS.includes(digits) || HABITUAL.test(digits) ? vary(random) : digits
  }
  return { text, variety: 0.8 * first.length * 10 ** (text.length - 1), vary }
}

function piecesOf(text: string): Choice[] {
  if (/^\d/.test(text)) return [numberPiece(text)]
  const words = /^[a-z]+$/i.test(text) && text.length <= LONGEST_SPELLED ? wordsIn(text.toLowerCase()) : undefined
  let end = 0
  const known = words?.map((word) => {
    end += word.length
    return oneOf(text.slice(end - word.length, end), classOf(word) ?? [word])
  })
  return known ?? [kept(text)]
}

/** Vowel for vowel, and a consonant for one about as common. */
function respelled(piece: Choice): Choice[] {
  if (piece.variety > 1 || !/^[a-z]+$/i.test(piece.text)) return [piece]
  return [...piece.text].map((letter) =>
    oneOf(letter, SOUNDS.find((sound) => sound.includes(letter.toLowerCase())) ?? ''),
  )
}

const renumbered = (piece: Choice): Choice => (/^\d/.test(piece.text) ? anyNumber(piece.text) : piece)

const isVaried = (pieces: Choice[]): boolean =>
  pieces.reduce((product, { variety }) => product * variety, 1) >= ENOUGH_VARIETY

/** Fresh letters and digits from the text's own alphabet. Symbols and percent escapes stay where they are. */
export function redrawn(text: string, random: RandomSource): string {
  const alphabet = alphanumericsOf(text)
  const fresh = text.replace(/%[\dA-F]{2}|[a-z\d]/gi, (found) => (found.length > 1 ? found : pick(alphabet, random)))
  const keep = (result: string, at: number): string => result.slice(0, at) + text[at] + result.slice(at + 1)
  if (UUID.test(text)) return UUID_VERSION_AND_VARIANT.reduce(keep, fresh)
  // If this is Base64, the spare bits of its last character are zero, and only the real one's would be.
  return alphabet.length > 36 ? keep(fresh, text.replace(/={1,2}$/, '').length - 1) : fresh
}

/** A string as long as a password or a key of unknown format, which whoever made that one might have made. */
export function lookAlike(secret: string, random: RandomSource): string {
  const prefix = WORD_PREFIX.exec(secret)?.[0] ?? ''
  const rest = secret.slice(prefix.length)
  if (/[a-z]/i.test(rest) && looksRandom(rest)) return prefix + redrawn(rest, random)
  let pieces = (secret.match(PIECE) ?? []).flatMap(piecesOf)
  if (!isVaried(pieces)) pieces = pieces.flatMap(respelled)
  if (!isVaried(pieces)) pieces = pieces.map(renumbered)
  return pieces.map(({ vary }) => vary(random)).join('')
}
