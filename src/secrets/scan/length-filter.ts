import type { Reader } from './outlet.js'
import { BREAK, type Stage, Symbols, WIDTH } from './symbols.js'

/** Drops the stretches that are too short to hold another encoding. That is nearly all of what chance decodes. */
export class LengthFilter implements Stage {
  readonly #shortest: number
  readonly #reader: Reader
  readonly #out = new Symbols()
  #next: Stage | undefined
  /** Integers in the current stretch. Until it is long enough, they wait at the end of `#out`. */
  #stretch = 0

  constructor(shortest: number, reader: Reader) {
    this.#shortest = shortest * WIDTH
    this.#reader = reader
  }

  write(block: Symbols): void {
    const { data, size } = block
    const out = this.#out
    for (let from = 0, i = 0; i < size; i += WIDTH) {
      const isBreak = data[i] === BREAK
      if (!isBreak && i + WIDTH < size) continue
      out.copy(block, from, i + WIDTH)
      this.#stretch += i + WIDTH - from
      from = i + WIDTH
      if (!isBreak) break
      if (this.#stretch <= this.#shortest) out.size -= this.#stretch
      this.#stretch = 0
    }
    const waiting = this.#stretch < this.#shortest ? this.#stretch : 0
    if (out.size === waiting) return
    out.size -= waiting
    this.#next ??= this.#reader()
    this.#next.write(out)
    out.data.copyWithin(0, out.size, out.size + waiting)
    out.size = waiting
    if (!waiting) out.clear()
  }

  heldFrom(now: number): number {
    return this.#next?.heldFrom(now) ?? Number.POSITIVE_INFINITY
  }
}
