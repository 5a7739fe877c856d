import { range } from '../../core/collections.js'
import { isDigit, isLower, isUpper } from '../characters.js'

/** A substitution of ASCII characters, and the bits that it costs to have tried it. */
export interface Cipher {
  name?: string
  table: Uint8Array
  cost: number
}

function cipher(name: string | undefined, cost: number, letter: (place: number) => number, digitShift = 0): Cipher {
  const table = Uint8Array.from({ length: 128 }, (_, code) => {
    const first = isUpper(code) ? 65 : isLower(code) ? 97 : 0
    return first ? first + (letter(code - first) % 26) : isDigit(code) ? 48 + ((code - 48 + digitShift) % 10) : code
  })
  return { name, table, cost }
}

export const PLAIN = cipher(undefined, 0, (place) => place)
/** It turns letters into symbols and back, so it is applied to the skeleton, and has no table of its own. */
export const ROT47: Cipher = { ...PLAIN, name: 'rot47', cost: 4 }
export const ROTATIONS = range(1, 26).map((by) => cipher(`rot${by}`, by === 13 ? 2 : 6, (place) => place + by))
export const RARE_CIPHERS = [
  cipher('atbash', 4, (place) => 25 - place),
  cipher('rot18', 4, (place) => place + 13, 5),
  ...range(1, 26).map((by) => cipher(`rot${by}`, 7, (place) => place + by, by)),
]

export const ROT47_TABLE = PLAIN.table.map((code) => (code > 32 && code < 127 ? 33 + ((code + 14) % 94) : code))
