import { Decoder, Outlet, type Reader } from '../outlet.js'
import { HAS_WIDE, type Symbols, WIDTH } from '../symbols.js'

const isZeroWidth = (code: number): boolean =>
  (code >= 0x200b && code <= 0x200f) || (code >= 0x2060 && code <= 0x2064) || code === 0xfeff

/** Reads a run of zero-width characters as bits. Text opens with a 0, so the first kind is 0 and the second is 1. */
export class InvisibleBitsDecoder extends Decoder {
  protected readonly outlets: Outlet[]
  #kinds: number[] = []

  constructor(reader: Reader) {
    super()
    this.outlets = [new Outlet('zero-width', reader)]
  }

  protected read({ data, size, seen }: Symbols): void {
    if (!(seen & HAS_WIDE) && this.#kinds.length === 0) return
    const [outlet] = this.outlets
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      if (isZeroWidth(code)) {
        if (this.#kinds.length < 2 && this.#kinds[0] !== code) this.#kinds.push(code)
        const bit = this.#kinds.indexOf(code)
        if (bit >= 0) outlet.emit(0x30 + bit, data[i + 1], data[i + 2], data[i + 3])
      } else if (this.#kinds.length) {
        outlet.close()
        this.#kinds = []
      }
    }
  }
}
