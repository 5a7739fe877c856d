import { range } from '../../../core/collections.js'
import { Decoder, Outlet, type Reader } from '../outlet.js'
import { BREAK, ordinary, PADDING, type Symbols, WIDTH } from '../symbols.js'
import { endsCharacter, FIRST_TEXT_STATE, FOREIGN, type Radix, SHORTEST_TEXT, SKIPPED, TEXT_STATES } from './radixes.js'

const EQUALS = 0x3d

/**
 * Decodes the whole text at every alignment, across any separators, and passes on the stretches that come out as text.
 * So it needs no idea of where an encoded part starts.
 */
export class RadixDecoder extends Decoder {
  protected readonly outlets: Outlet[]
  readonly #radix: Radix
  /** For each alignment, its place in `TEXT_STATES`. */
  readonly #states: Uint8Array
  /** The latest digits, as symbols whose code is the last 16 bits read. */
  readonly #history: Int32Array
  /** Digits since the last character that cannot be one, and how many of them have been decoded. */
  #count = 0
  #decoded = 0
  #window = 0

  constructor(radix: Radix, reader: Reader) {
    super()
    this.#radix = radix
    this.outlets = range(0, radix.period).map(() => new Outlet(radix.step, reader))
    this.#states = new Uint8Array(radix.period)
    this.#history = new Int32Array(radix.history * WIDTH)
  }

  protected read({ data, size }: Symbols): void {
    const { values, bits } = this.#radix
    const history = this.#history
    const mask = this.#radix.history - 1
    let count = this.#count
    let window = this.#window
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      const value = code < 128 ? values[code] : code === BREAK ? FOREIGN : SKIPPED
      if (value >= 0) {
        window = ((window << bits) | value) & 0xffff
        const slot = (count++ & mask) * WIDTH
        history[slot] = window
        history[slot + 1] = data[i + 1]
        history[slot + 2] = data[i + 2]
        history[slot + 3] = data[i + 3]
        if (count - this.#decoded > mask >> 1) this.#decodeTo(count)
      } else if (value === FOREIGN) {
        if (count * bits >= 8 * SHORTEST_TEXT) this.#finish(count)
        count = 0
      } else if (code === PADDING || (code === EQUALS && bits > 4)) {
        this.#decodeTo(count)
        this.#pad(data[i + 1], data[i + 2])
      }
    }
    this.#decodeTo(count)
    this.#count = count
    this.#window = window
  }

  /** Most runs of digits are too short to be a text, and are never decoded. */
  #decodeTo(count: number): void {
    const { bits, period, byteEnds, leftOver } = this.#radix
    if (count * bits < 8 * SHORTEST_TEXT) return
    const states = this.#states
    const history = this.#history
    const mask = this.#radix.history - 1
    for (let digit = this.#decoded; digit < count; digit++) {
      const window = history[(digit & mask) * WIDTH]
      for (let k = 0; k < byteEnds.length && byteEnds[k] <= digit; k++) {
        const lane = (digit - byteEnds[k]) & (period - 1)
        const before = states[lane]
        const after = TEXT_STATES[(before << 8) | ((window >> leftOver[k]) & 255)]
        states[lane] = after
        if (after >= FIRST_TEXT_STATE) {
          if (endsCharacter(after)) this.#emitLatest(lane, digit, k, before < FIRST_TEXT_STATE ? SHORTEST_TEXT : 1)
        } else if (before >= FIRST_TEXT_STATE) this.outlets[lane].close()
      }
    }
    this.#decoded = count
  }

  #finish(count: number): void {
    this.#decodeTo(count)
    for (let lane = 0; lane < this.#states.length; lane++) {
      if (this.#states[lane] >= FIRST_TEXT_STATE) this.outlets[lane].close()
      this.#states[lane] = 0
    }
    this.#decoded = 0
  }

  #pad(start: number, end: number): void {
    for (let lane = 0; lane < this.#states.length; lane++) {
      if (this.#states[lane] >= FIRST_TEXT_STATE) this.outlets[lane].emit(PADDING, start, end, 0)
    }
  }

  /** Emits the `wanted` characters that end with the byte that `digit` completes, the `k`th of its period. */
  #emitLatest(lane: number, digit: number, k: number, wanted: number): void {
    const { bits, period, byteEnds, leftOver } = this.#radix
    const history = this.#history
    const mask = this.#radix.history - 1
    let [point, shift, last] = [0, 0, -1]
    for (;;) {
      const slot = (digit & mask) * WIDTH
      const first = ((digit + 1 - Math.ceil((8 + leftOver[k]) / bits)) & mask) * WIDTH
      const byte = (history[slot] >> leftOver[k]) & 255
      const previous = (k || byteEnds.length) - 1
      digit -= byteEnds[k] - byteEnds[previous] + (k ? 0 : period)
      k = previous
      if (byte === 0) continue
      if (last < 0) last = slot
      // UTF-8, read from its end.
      const isContinuation = byte >= 0x80 && byte < 0xc0
      point |= (byte < 0x80 ? byte : byte & (isContinuation ? 63 : 63 >> (shift / 6))) << shift
      shift += 6
      if (isContinuation) continue

      if (wanted > 1) this.#emitLatest(lane, digit, k, wanted - 1)
      const [start, end, path] = [
        history[first + 1],
        history[last + 2],
        Math.max(history[first + 3], history[last + 3]),
      ]
      if (point > 0xffff) this.outlets[lane].emit(0xd7c0 + ((point >> 10) & 0x7ff), start, end, path)
      this.outlets[lane].emit(point > 0xffff ? 0xdc00 + (point & 1023) : ordinary(point), start, end, path)
      return
    }
  }
}
