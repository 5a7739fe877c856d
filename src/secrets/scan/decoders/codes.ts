import { continuesWord, isDigit } from '../../characters.js'
import { Decoder, Outlet, type Reader } from '../outlet.js'
import { BREAK, type Symbols, WIDTH } from '../symbols.js'
import { isPrintable } from './radixes.js'
import { hashOf, type Word, type WordReader } from './words.js'

const U = hashOf('u')
const isCharacter = (code: number): boolean => isPrintable(code) || (code >= 0xa0 && code < 0xfffe)

/** Reads each word as a character's number: decimal, octal, `0x67`, `U+0067`, seven bits, or a place in the alphabet. */
export class CodeReader implements WordReader {
  readonly outlets: Outlet[]

  constructor(reader: Reader, letters: Reader) {
    const codes = [0, 1, 2].map(() => new Outlet('character-codes', reader))
    this.outlets = [...codes, new Outlet('alphabet-index', letters)]
  }

  read(word: Word): void {
    const [decimal, octal, marked, alphabet] = this.outlets
    if (word.digits === 0) {
      // Labels such as `U` or `chr` may stand between codes. A longer word ends them.
      if (word.length > 4) for (const outlet of this.outlets) outlet.space()
      return
    }
    const put = (outlet: Outlet, code: number): void =>
      isCharacter(code) ? outlet.emit(code, word.start, word.end, word.path) : outlet.space()
    const value = word.numberIn(10)
    put(decimal, value)
    put(octal, word.length <= 3 && value < 200 ? word.numberIn(8) : Number.NaN)
    put(marked, this.#markedCode(word))
    put(alphabet, value >= 1 && value <= 26 ? 96 + value : Number.NaN)
  }

  #markedCode(word: Word): number {
    if (word.length > 10) return Number.NaN
    if (word.previousHash === U) return Number(`0x${word.text}`)
    if (word.codes[0] === 0x30 && word.length > 3 && !isDigit(word.codes[1])) return Number(word.text)
    return word.length >= 6 && word.length <= 7 ? word.numberIn(2) : Number.NaN
  }

  reset(): void {}
}

/** Decimal codes with nothing between them. Those of printable characters are two digits from 32, or three to 126. */
export class RunOnCodeDecoder extends Decoder {
  protected readonly outlets: Outlet[]
  #value = 0
  #digits = 0
  #start = 0
  #previous = BREAK
  #isInNumber = false
  #isSpoiled = false

  constructor(reader: Reader) {
    super()
    this.outlets = [new Outlet('character-codes', reader)]
  }

  protected read({ data, size }: Symbols): void {
    const [outlet] = this.outlets
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      if (!isDigit(code)) {
        if (this.#isInNumber) outlet.close()
        this.#isInNumber = false
        this.#previous = code
        continue
      }
      if (!this.#isInNumber) {
        this.#isInNumber = true
        this.#isSpoiled = continuesWord(this.#previous)
        this.#value = this.#digits = 0
      }
      if (!this.#isSpoiled) {
        if (this.#digits++ === 0) this.#start = data[i + 1]
        this.#value = this.#value * 10 + code - 48
        if (this.#digits < (this.#value >= 32 ? 2 : 3)) continue
        if (isPrintable(this.#value)) outlet.emit(this.#value, this.#start, data[i + 2], data[i + 3])
        else this.#isSpoiled = true
        this.#value = this.#digits = 0
      }
    }
  }
}
