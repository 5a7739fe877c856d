import { isLower, isUpper } from '../../characters.js'
import { Decoder, Outlet, type Reader } from '../outlet.js'
import { BREAK, SPACE, Symbols, WIDTH } from '../symbols.js'
import { isPrintable, RADIXES, type Radix } from './radixes.js'

const SHORTEST = 16 * WIDTH
const LONGEST = 8192 * WIDTH
/** With some 200 ways to try a word, fewer bytes would be text by chance. */
const PROOF_BYTES = 12
const REVERSED_ESCAPE = /[\da-f]{2}%|;\w+#&|[\da-f]{2}x\\|[\da-f]{4}u\\/gi

function rotate(code: number, by: number): number {
  const first = isUpper(code) ? 65 : isLower(code) ? 97 : 0
  return first ? first + ((code - first + by) % 26) : code
}

/** Whether the word, read from one end with its letters rotated, opens with encoded text. */
function opensWithText({ data, size }: Symbols, { values, bits }: Radix, isReversed: boolean, by: number): boolean {
  let [window, held, bytes] = [0, 0, 0]
  for (let i = 0; i < size && bytes < PROOF_BYTES; i += WIDTH) {
    const code = rotate(data[isReversed ? size - WIDTH - i : i], by)
    const value = code < 128 ? values[code] : -1
    if (value < 0 && held + bytes === 0 && !isLower(code) && !isUpper(code)) continue
    if (value < 0) return false
    window = ((window << bits) | value) & 0xffff
    held += bits
    if (held < 8) continue
    held -= 8
    if (!isPrintable((window >> held) & 255)) return false
    bytes++
  }
  return bytes === PROOF_BYTES
}

/**
 * Finds encoded words that were then reversed or rotated. A secret that was itself reversed or rotated needs none of
 * this: the matcher knows those forms.
 */
export class TurnedDecoder extends Decoder {
  protected readonly outlets: Outlet[]
  readonly #word = new Symbols()

  constructor(reader: Reader) {
    super()
    this.outlets = [new Outlet('rot-n', reader), new Outlet('reversed', reader)]
  }

  protected read(block: Symbols): void {
    const { data, size } = block
    let from = 0
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      const isEnd = code <= SPACE || code === BREAK || code === 0x22 || code === 0x60
      if (!isEnd && this.#word.size + i - from < LONGEST) continue
      if (this.#word.size + i - from >= SHORTEST) {
        this.#word.copy(block, from, i)
        this.#tryWord()
      }
      this.#word.clear()
      from = i + WIDTH
    }
    this.#word.copy(block, from, size)
  }

  #tryWord(): void {
    const opens = (isReversed: boolean, by: number): boolean =>
      RADIXES.some((radix) => opensWithText(this.#word, radix, isReversed, by))
    if (opens(false, 0)) return
    for (let by = 0; by < 26; by++) {
      if (by > 0 && opens(false, by)) this.#emit(false, by)
      if (opens(true, by) || (by === 0 && this.#hasReversedEscapes())) this.#emit(true, by)
    }
  }

  #hasReversedEscapes(): boolean {
    const { data, size } = this.#word
    let opening = ''
    for (let i = 0; i < Math.min(size, 24 * WIDTH); i += WIDTH) opening += String.fromCharCode(data[i])
    return (opening.match(REVERSED_ESCAPE)?.length ?? 0) >= 2
  }

  #emit(isReversed: boolean, by: number): void {
    const { data, size } = this.#word
    const outlet = this.outlets[Number(isReversed)]
    for (let i = 0; i < size; i += WIDTH) {
      const at = isReversed ? size - WIDTH - i : i
      outlet.emit(rotate(data[at], by), data[at + 1], data[at + 2], data[at + 3])
    }
    outlet.close()
  }
}
