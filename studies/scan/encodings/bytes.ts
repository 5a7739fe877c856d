import type { Random } from '../../../src/core/random.js'
import { type Cell, characterWise, codeOf, type Encoding, eachCharacter, inRuns, type WriteCells } from './encoding.js'

const BASE32_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'
const PAYLOADS = [
  ['user:', ''],
  ['API_KEY=', '\nREGION=north-2\n'],
  ['{"account":"billing","token":"', '","scope":"read"}'],
  ['The value you asked for is ', ' and it is valid until Friday.'],
]

const base64 = (text: string): string => Buffer.from(text).toString('base64')
const unpadded = (text: string): string => text.replace(/=+$/, '')

export function base32(text: string): string {
  const bits = [...Buffer.from(text)].map((byte) => byte.toString(2).padStart(8, '0')).join('')
  const digits = inRuns(bits, 5).map((group) => BASE32_ALPHABET[Number.parseInt(group.padEnd(5, '0'), 2)])
  return digits.join('').padEnd(8 * Math.ceil(digits.length / 8), '=')
}

/** The secret inside a longer text, starting `offset` bytes into a group of `groupSize`. */
function inPayload(secret: string, random: Random, offset: number, groupSize: number): string {
  const [before, after] = random.pick(PAYLOADS)
  return ' '.repeat((offset + groupSize - (before.length % groupSize)) % groupSize) + before + secret + after
}

function maybeInPayload(secret: string, random: Random, groupSize: number): string {
  return random.chance(0.5) ? secret : inPayload(secret, random, random.below(groupSize), groupSize)
}

const inBase64 = (encode: Encoding['encode']): Encoding => ({ encode, letterCase: 'needs' })
const atOffset = (offset: number): Encoding =>
  inBase64((secret, random) => base64(inPayload(secret, random, offset, 3)))

function eachByte(secret: string, write: (byte: number) => string, separator: string): Cell[] {
  return eachCharacter(secret, (character) => [...Buffer.from(character)].map(write).join(separator), separator)
}

const spelling = (cells: WriteCells): Encoding => characterWise(cells, { letterCase: 'spells' })

function hex(styles: [prefix: string, separator: string][]): Encoding {
  return spelling((secret, random) => {
    const [prefix, separator] = random.pick(styles)
    const isUpper = random.chance(0.4)
    const digits = (byte: number): string => byte.toString(16).padStart(2, '0')
    return eachByte(secret, (byte) => prefix + (isUpper ? digits(byte).toUpperCase() : digits(byte)), separator)
  })
}

export const BYTE_ENCODINGS: Record<string, Encoding> = {
  base64: inBase64((secret, random) => (random.chance(0.6) ? base64(secret) : unpadded(base64(secret)))),
  'base64-offset-0': atOffset(0),
  'base64-offset-1': atOffset(1),
  'base64-offset-2': atOffset(2),
  'base64-wrapped': inBase64((secret, random) => {
    const text = base64(maybeInPayload(secret, random, 3))
    const width = random.pick([8, 16, 32, 64, 76].filter((width) => width === 8 || width < text.length))
    return inRuns(text, width).join(random.pick(['\n', '\n', '\r\n', '\n  ']))
  }),
  // Base64 of letters and digits seldom has the two characters that differ, so the payload brings them in.
  'base64-url': inBase64((secret, random) =>
    Buffer.from(`${'v=1'.slice(random.below(3))}???${secret}>>>`).toString('base64url'),
  ),
  base32: {
    letterCase: 'spells',
    encode(secret, random) {
      const text = base32(maybeInPayload(secret, random, 5))
      return random.pick([text, text, unpadded(text), text.toLowerCase(), unpadded(text).toLowerCase()])
    },
  },
  hex: hex([['', '']]),
  'hex-separated': hex([
    ['', ' '],
    ['', ':'],
    ['', '-'],
    ['', ', '],
  ]),
  'hex-prefixed': hex([
    ['0x', ' '],
    ['0x', ', '],
    ['0x', ','],
    ['\\x', ''],
  ]),
  'decimal-codes': spelling((secret, random) => {
    const width = random.pick([0, 0, 0, 3])
    const separator = random.pick([' ', ' ', ', ', ',', '-', ';', '\n'])
    return eachCharacter(secret, (character) => String(codeOf(character)).padStart(width, '0'), separator)
  }),
  'octal-codes': spelling((secret, random) => {
    const [prefix, width, separator] = random.pick([
      ['', 3, ' '],
      ['', 0, ' '],
      ['\\', 3, ''],
      ['0o', 0, ', '],
    ] as const)
    return eachByte(secret, (byte) => prefix + byte.toString(8).padStart(width, '0'), separator)
  }),
  'binary-codes': spelling((secret, random) => {
    const [prefix, width, separator] = random.pick([
      ['', 8, ' '],
      ['', 8, ' '],
      ['', 8, ''],
      ['', 8, '\n'],
      ['', 0, ' '],
      ['0b', 8, ', '],
    ] as const)
    return eachByte(secret, (byte) => prefix + byte.toString(2).padStart(width, '0'), separator)
  }),
  'code-points': spelling((secret, random) =>
    eachCharacter(
      secret,
      (character) => `U+${codeOf(character).toString(16).toUpperCase().padStart(4, '0')}`,
      random.pick([' ', ' ', ', ', '\n']),
    ),
  ),
}
