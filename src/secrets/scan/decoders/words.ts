import { continuesWord, isDigit, lowerCase } from '../../characters.js'
import { Decoder, type Outlet } from '../outlet.js'
import { BREAK, NEWLINE, SPACE, type Symbols, WIDTH } from '../symbols.js'

/** Bits of `Word.gap`: what stands between a word and the one before. */
export const GAP = { space: 1, line: 2, paragraph: 4, sentence: 8, colon: 16, apostrophe: 32, other: 64 } as const

const KEPT_CHARACTERS = 12
const HASH_MASK = 2 ** 30 - 1

const hashStep = (hash: number, code: number): number => (Math.imul(hash, 131) + lowerCase(code)) & HASH_MASK

/** Words are looked up by number, whatever their case, because building a string for each would cost more than all else. */
export function hashOf(word: string): number {
  return word.split('').reduce((hash, character) => hashStep(hash, character.charCodeAt(0)), 0)
}

/** One object, refilled for each word. */
export class Word {
  /** Its first characters. */
  readonly codes = new Uint16Array(KEPT_CHARACTERS)
  length = 0
  hash = 0
  previousHash = 0
  digits = 0
  start = 0
  end = 0
  path = 0
  gap: number = GAP.line | GAP.paragraph
  /** The character that ended it. */
  after = 0

  get text(): string {
    return String.fromCharCode(...this.codes.subarray(0, this.length))
  }

  /** Its value if it is all digits of that radix, and else NaN. */
  numberIn(radix: number): number {
    if (this.digits < this.length || this.length > KEPT_CHARACTERS) return Number.NaN
    let value = 0
    for (let i = 0; i < this.length; i++)
      value = this.codes[i] - 48 < radix ? value * radix + this.codes[i] - 48 : Number.NaN
    return value
  }
}

/** Reads a text word by word. */
export interface WordReader {
  readonly outlets: readonly Outlet[]
  read(word: Word): void
  /** The text has ended. */
  reset(): void
}

function gapFor(code: number, gap: number): number {
  if (code === NEWLINE) return gap & GAP.line ? GAP.paragraph : GAP.line
  if (code <= SPACE) return GAP.space
  if (code === 0x2e || code === 0x21 || code === 0x3f) return GAP.sentence
  return code === 0x3a ? GAP.colon : code === 0x27 ? GAP.apostrophe : GAP.other
}

/** Cuts a text into words once, for all who read it that way. */
export class WordDecoder extends Decoder {
  protected readonly outlets: Outlet[]
  readonly #readers: readonly WordReader[]
  readonly #word = new Word()

  constructor(readers: readonly WordReader[]) {
    super()
    this.#readers = readers
    this.outlets = readers.flatMap(({ outlets }) => outlets)
  }

  protected read({ data, size }: Symbols): void {
    const word = this.#word
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      if (continuesWord(code)) {
        if (word.length === 0) {
          word.start = data[i + 1]
          word.path = data[i + 3]
        }
        if (word.length < KEPT_CHARACTERS) {
          word.codes[word.length] = code
          word.hash = hashStep(word.hash, code)
          if (isDigit(code)) word.digits++
        }
        word.length++
        word.end = data[i + 2]
        continue
      }
      if (word.length) this.#finishWord(code)
      if (code === BREAK) this.#reset()
      else word.gap |= gapFor(code, word.gap)
    }
  }

  #finishWord(after: number): void {
    const word = this.#word
    word.after = after
    for (const reader of this.#readers) reader.read(word)
    word.previousHash = word.hash
    word.length = word.hash = word.digits = word.gap = 0
  }

  #reset(): void {
    for (const reader of this.#readers) reader.reset()
    for (const outlet of this.outlets) outlet.close()
    this.#word.gap = GAP.line | GAP.paragraph
    this.#word.previousHash = 0
  }
}
