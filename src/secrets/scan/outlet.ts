import { BREAK, earliestHold, extendPath, SPACE, type Stage, type Step, Symbols, stepId } from './symbols.js'

/** Builds the stages that read a decoder's output. */
export type Reader = () => Stage

/** Where a decoder puts one reading of a text. Most stay empty, so what reads it is built on first use. */
export class Outlet {
  readonly #symbols = new Symbols()
  readonly #step: number
  readonly #reader: Reader
  #stage: Stage | undefined
  #last = BREAK
  #end = 0

  constructor(step: Step, reader: Reader) {
    this.#step = stepId(step)
    this.#reader = reader
  }

  emit(code: number, start: number, end: number, path: number): void {
    this.#symbols.push(code, start, end, extendPath(path, this.#step))
    this.#last = code
    this.#end = end
  }

  /** Ends a word, if one is open. */
  space(): void {
    if (this.#last !== SPACE && this.#last !== BREAK) this.emit(SPACE, this.#end, this.#end, 0)
  }

  /** Ends a stretch, if one is open. */
  close(): void {
    if (this.#last !== BREAK) this.emit(BREAK, this.#end, this.#end, 0)
  }

  flush(): void {
    if (this.#symbols.size === 0) return
    this.#stage ??= this.#reader()
    this.#stage.write(this.#symbols)
    this.#symbols.clear()
  }

  heldFrom(now: number): number {
    return this.#stage && this.#last !== BREAK ? this.#stage.heldFrom(now) : Number.POSITIVE_INFINITY
  }
}

/** A stage that finds other texts inside the one it reads. */
export abstract class Decoder implements Stage {
  protected abstract readonly outlets: readonly Outlet[]

  protected abstract read(block: Symbols): void

  write(block: Symbols): void {
    this.read(block)
    for (const outlet of this.outlets) outlet.flush()
  }

  heldFrom(now: number): number {
    return earliestHold(this.outlets, now)
  }
}
