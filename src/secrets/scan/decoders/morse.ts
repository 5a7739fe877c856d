import { continuesWord } from '../../characters.js'
import { MORSE } from '../../spelling.js'
import { Decoder, Outlet, type Reader } from '../outlet.js'
import { BREAK, type Symbols, WIDTH } from '../symbols.js'

const LONGEST = 8

function signalOf(code: number): string {
  if (code === 0x2e || code === 0xb7 || code === 0x2022) return '.'
  return code === 0x2d || code === 0x5f ? '-' : ''
}

/** Reads runs of dots and dashes that touch no word. */
export class MorseDecoder extends Decoder {
  protected readonly outlets: Outlet[]
  #signals = ''
  #start = 0
  #end = 0
  #path = 0
  #touchesWord = false

  constructor(reader: Reader) {
    super()
    this.outlets = [new Outlet('morse', reader)]
  }

  protected read({ data, size }: Symbols): void {
    const [outlet] = this.outlets
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      const signal = code < 0x30 || code === 0x5f || code > 0x7f ? signalOf(code) : ''
      if (signal) {
        if (!this.#signals) this.#start = data[i + 1]
        if (this.#signals.length < LONGEST) this.#signals += signal
        this.#end = data[i + 2]
        this.#path = data[i + 3]
        continue
      }
      const isWord = continuesWord(code)
      if (this.#signals) {
        const character = isWord || this.#touchesWord ? undefined : MORSE.get(this.#signals)
        if (character) outlet.emit(character.charCodeAt(0), this.#start, this.#end, this.#path)
        this.#signals = ''
      }
      if (code === BREAK) outlet.close()
      else if (isWord && !this.#touchesWord) outlet.space()
      this.#touchesWord = isWord
    }
  }
}
