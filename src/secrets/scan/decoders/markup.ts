import { continuesWord } from '../../characters.js'
import { Decoder, Outlet, type Reader } from '../outlet.js'
import { BREAK, SPACE, Symbols, WIDTH } from '../symbols.js'

/** Longer pieces are matched where they stand. */
const LONGEST = 8 * WIDTH

const [SLASH, EQUALS, HASH, QUOTE] = ['/', '=', '#', '"'].map((character) => character.charCodeAt(0))
const [OPEN_ANGLE, CLOSE_ANGLE, OPEN_SQUARE, CLOSE_SQUARE, OPEN_ROUND, CLOSE_ROUND] = [...'<>[]()'].map((character) =>
  character.charCodeAt(0),
)

function pour(from: Symbols, outlet: Outlet): void {
  const { data, size } = from
  if (size <= LONGEST) for (let i = 0; i < size; i += WIDTH) outlet.emit(data[i], data[i + 1], data[i + 2], data[i + 3])
  from.clear()
}

/** Joins short pieces that are spread over markup: the texts of links and tags, and the last value of each address. */
export class MarkupDecoder extends Decoder {
  protected readonly outlets: Outlet[]
  readonly #label = new Symbols()
  readonly #value = new Symbols()
  #inLabel = false
  #inAddress = false
  #inValue = false
  #previous = 0

  constructor(reader: Reader) {
    super()
    this.outlets = [new Outlet('markup', reader), new Outlet('links', reader)]
  }

  protected read(block: Symbols): void {
    const { data, size } = block
    let previous = this.#previous
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      if (this.#inLabel) this.#readLabel(block, i)
      if (code === OPEN_SQUARE || code === CLOSE_ANGLE) {
        this.#inLabel = true
        this.#label.clear()
      }
      if (this.#inAddress) this.#readAddress(block, i)
      else
        this.#inAddress = (code === SLASH && previous === SLASH) || (code === OPEN_ROUND && previous === CLOSE_SQUARE)
      if (code === BREAK) for (const outlet of this.outlets) outlet.close()
      previous = code
    }
    this.#previous = previous
  }

  #readLabel(block: Symbols, i: number): void {
    const code = block.data[i]
    if (code === CLOSE_SQUARE || code === OPEN_ANGLE) pour(this.#label, this.outlets[0])
    else if (code !== BREAK && this.#label.size < LONGEST) {
      this.#label.copy(block, i, i + WIDTH)
      return
    }
    this.#inLabel = false
  }

  #readAddress(block: Symbols, i: number): void {
    const code = block.data[i]
    if (code <= SPACE || code === BREAK || code === CLOSE_ROUND || code === QUOTE || code === CLOSE_ANGLE) {
      pour(this.#value, this.outlets[1])
      this.#inAddress = this.#inValue = false
    } else if (code === SLASH || code === EQUALS || code === HASH) {
      this.#value.clear()
      this.#inValue = true
    } else if (!continuesWord(code) && code !== 0x5f && code !== 0x2d) this.#inValue = false
    else if (this.#inValue && this.#value.size <= LONGEST) this.#value.copy(block, i, i + WIDTH)
  }
}
