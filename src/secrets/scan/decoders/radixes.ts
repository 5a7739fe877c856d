import { range } from '../../../core/collections.js'
import { continuesWord, DIGITS, LOWER, UPPER } from '../../characters.js'
import { SPACE, type Step } from '../symbols.js'

/** What a character is to an encoding, when it is not one of its digits. */
export const SKIPPED = -1
export const FOREIGN = -2

export interface Radix {
  step: Step
  bits: number
  /** Digits to a whole number of bytes, and so how many alignments there are. */
  period: number
  /** The places in a period at which a byte ends, and at each the bits that are left over. */
  byteEnds: Uint8Array
  leftOver: Uint8Array
  /** Digits to keep: twice the shortest text, at five bytes a character. */
  history: number
  /** By ASCII code: the digit's value, `SKIPPED` or `FOREIGN`. */
  values: Int8Array
}

function radix(step: Step, bits: number, period: number, ...alphabets: string[]): Radix {
  const values = Int8Array.from({ length: 128 }, (_, code) => (continuesWord(code) ? FOREIGN : SKIPPED))
  for (const alphabet of alphabets) for (let i = 0; i < alphabet.length; i++) values[alphabet.charCodeAt(i)] = i
  const byteEnds = Uint8Array.from(range(0, period).filter((place) => ((place + 1) * bits) % 8 < bits))
  const leftOver = byteEnds.map((place) => ((place + 1) * bits) % 8)
  return { step, bits, period, byteEnds, leftOver, history: bits === 1 ? 512 : 128, values }
}

/** Read across spaces, all prose would be lower-case Base32. */
const unspaced = (radix: Radix): Radix => ({ ...radix, values: radix.values.with(SPACE, FOREIGN) })

export const BASE32_ALPHABET = `${UPPER}234567`

export const RADIXES: readonly Radix[] = [
  radix('base64', 6, 4, `${UPPER}${LOWER}${DIGITS}+/`, `${UPPER}${LOWER}${DIGITS}-_`),
  radix('base32', 5, 8, BASE32_ALPHABET),
  unspaced(radix('base32', 5, 8, BASE32_ALPHABET.toLowerCase())),
  radix('hex', 4, 2, `${DIGITS}abcdef`, `${DIGITS}ABCDEF`),
  radix('binary', 1, 8, '01'),
]

export const isPrintable = (byte: number): boolean =>
  (byte >= 32 && byte < 127) || byte === 9 || byte === 10 || byte === 13

/** So many characters in a row make decoded bytes a text. Fewer would pass too much noise, and more would stream out. */
export const SHORTEST_TEXT = 6

/** Within a character: how many UTF-8 bytes are still owed, or that a zero byte, as UTF-16 has, may not come next. */
const PHASES = 5
const AFTER_ZERO = 4
export const FIRST_TEXT_STATE = SHORTEST_TEXT * PHASES

function nextState(state: number, byte: number): number {
  const [characters, phase] = [Math.floor(state / PHASES), state % PHASES]
  const oneMore = Math.min(characters + 1, SHORTEST_TEXT) * PHASES
  if (phase > 0 && phase < AFTER_ZERO) {
    if (byte >= 0x80 && byte < 0xc0) return phase === 1 ? oneMore : state - 1
    return nextState(0, byte)
  }
  if (isPrintable(byte)) return oneMore
  if (byte === 0) return phase === AFTER_ZERO || state === 0 ? 0 : state + AFTER_ZERO
  if (byte < 0xc2 || byte > 0xf4) return 0
  return characters * PHASES + (byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3)
}

/** [state, byte] -> state. Counts the characters of valid text that a run of bytes ends in, without a branch. */
export const TEXT_STATES = Uint8Array.from({ length: (FIRST_TEXT_STATE + PHASES) * 256 }, (_, index) =>
  nextState(index >> 8, index & 255),
)

export const endsCharacter = (state: number): boolean => state % PHASES === 0
