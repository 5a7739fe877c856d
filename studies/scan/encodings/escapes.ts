import { encodeHTML } from 'entities'
import type { Random } from '../../../src/core/random.js'
import { characterWise, codeOf, type Encoding, eachCharacter, isAlphanumeric } from './encoding.js'

type Escape = (character: string) => string

/** Escapes every symbol, and each letter or digit with the chance that `share` draws. */
function escaping(style: (random: Random) => Escape, share: (random: Random) => number): Encoding {
  return characterWise((secret, random) => {
    const [escaped, chance] = [style(random), share(random)]
    return eachCharacter(secret, (character) =>
      !isAlphanumeric(character) || random.chance(chance) ? escaped(character) : character,
    )
  })
}

const all = (): number => 1
const some = (random: Random): number => random.pick([0.1, 0.3, 0.6])
const allOrSome = (random: Random): number => (random.chance(0.6) ? 1 : some(random))

function hexDigits(random: Random): (code: number, width: number) => string {
  const isUpper = random.chance(0.5)
  return (code, width) => {
    const digits = code.toString(16).padStart(width, '0')
    return isUpper ? digits.toUpperCase() : digits
  }
}

function percent(random: Random): Escape {
  const digits = hexDigits(random)
  return (character) => [...Buffer.from(character)].map((byte) => `%${digits(byte, 2)}`).join('')
}

function decimalEntity(random: Random): Escape {
  const width = random.pick([0, 0, 3, 7])
  return (character) => `&#${String(codeOf(character)).padStart(width, '0')};`
}

function hexEntity(random: Random): Escape {
  const [digits, width] = [hexDigits(random), random.pick([2, 2, 4])]
  return (character) => `&#x${digits(codeOf(character), width)};`
}

/** Letters and digits have no names. */
const namedEntity = (): Escape => (character) =>
  isAlphanumeric(character) ? `&#${codeOf(character)};` : encodeHTML(character)

function jsonEscape(random: Random): Escape {
  const digits = hexDigits(random)
  const short: Record<string, string> = { '\n': '\\n', '"': '\\"', '\\': '\\\\', '/': '\\/' }
  const units = (character: string): string => character.replace(/./gs, (unit) => `\\u${digits(unit.charCodeAt(0), 4)}`)
  return (character) => short[character] ?? units(character)
}

export const ESCAPE_ENCODINGS: Record<string, Encoding> = {
  percent: escaping(percent, all),
  'percent-partial': escaping(percent, some),
  'html-decimal': escaping(decimalEntity, allOrSome),
  'html-hex': escaping(hexEntity, allOrSome),
  'html-named': escaping(namedEntity, (random) => random.pick([0, 0.2])),
  'json-escapes': escaping(jsonEscape, allOrSome),
}
