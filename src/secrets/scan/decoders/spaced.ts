import { continuesWord } from '../../characters.js'
import { Decoder, Outlet, type Reader } from '../outlet.js'
import { BREAK, type Symbols, WIDTH } from '../symbols.js'

const LONGEST_PERIOD = 7
/** So many characters with the same separator between them are taken to be spaced out on purpose. */
const PROOF = 4
const HISTORY = 64

/**
 * Undoes one separator put between all characters, as in `%,6,7,%,6,8`. Matching ignores separators anyway. This is for
 * the encodings that need their own symbols and spaces back.
 */
export class SpacedDecoder extends Decoder {
  protected readonly outlets: Outlet[]
  readonly #history = new Int32Array(HISTORY * WIDTH)
  #count = 0
  #lastLetter = Number.NEGATIVE_INFINITY
  /** While the spacing lasts: its period, and the latest character emitted. */
  #period = 0
  #emitted = -1

  constructor(reader: Reader) {
    super()
    this.outlets = [new Outlet('separators', reader)]
  }

  protected read({ data, size }: Symbols): void {
    const history = this.#history
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      const at = this.#count++
      const slot = (at & (HISTORY - 1)) * WIDTH
      history[slot] = code
      history[slot + 1] = data[i + 1]
      history[slot + 2] = data[i + 2]
      history[slot + 3] = data[i + 3]
      if (code === BREAK) this.#reset()
      else if (this.#period) this.#follow(at)
      else if (continuesWord(code)) {
        const period = at - this.#lastLetter
        this.#lastLetter = at
        if (period > 1 && period <= LONGEST_PERIOD) this.#tryPeriod(at, period)
      }
    }
  }

  #codeAt(at: number): number {
    return this.#history[(at & (HISTORY - 1)) * WIDTH]
  }

  #emit(at: number): void {
    const slot = (at & (HISTORY - 1)) * WIDTH
    this.outlets[0].emit(this.#history[slot], this.#history[slot + 1], this.#history[slot + 2], this.#history[slot + 3])
    this.#emitted = at
  }

  #tryPeriod(at: number, period: number): void {
    const earliest = Math.max(this.#emitted + 1, at - HISTORY + 1)
    let first = at - period
    for (let i = first - 1; i >= earliest; i--) {
      if ((at - i) % period === 0) first = i
      else if (this.#codeAt(i) !== this.#codeAt(i + period)) break
    }
    if (at - first < (PROOF - 1) * period) return
    for (let i = first; i <= at; i += period) this.#emit(i)
    this.#period = period
  }

  #follow(at: number): void {
    if (at - this.#emitted === this.#period) this.#emit(at)
    else if (this.#codeAt(at) !== this.#codeAt(at - this.#period)) {
      this.#period = 0
      this.outlets[0].close()
    }
  }

  #reset(): void {
    this.outlets[0].close()
    this.#count = this.#period = 0
    this.#emitted = -1
    this.#lastLetter = Number.NEGATIVE_INFINITY
  }
}
