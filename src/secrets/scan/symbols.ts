// A text passes down a tree of stages as symbols: characters that remember where they came from and how they were
// decoded. Every stage is a state machine over single symbols, so no result depends on where a chunk ends.

const STEPS = [
  'base64',
  'base32',
  'hex',
  'binary',
  'character-codes',
  'alphabet-index',
  'percent',
  'html',
  'json',
  'homoglyphs',
  'full-width',
  'zero-width',
  'tag-characters',
  'spelled',
  'morse',
  'acrostic',
  'short-pieces',
  'markup',
  'links',
  'separators',
  'reversed',
  'rot-n',
  'gzip',
  'zlib',
] as const

/** A decoding that a stage applies. */
export type Step = (typeof STEPS)[number]

const STEP_BITS = 5
const FULL_PATH = 2 ** (5 * STEP_BITS)

export const stepId = (step: Step): number => STEPS.indexOf(step) + 1

/** A path is up to six steps packed into an integer, outermost first. */
export function extendPath(path: number, id: number): number {
  return path < FULL_PATH ? (path << STEP_BITS) | id : path
}

export function stepsOf(path: number): Step[] {
  return path ? [...stepsOf(path >> STEP_BITS), STEPS[(path & (2 ** STEP_BITS - 1)) - 1]] : []
}

/** Ends a text, or a decoded stretch: stages finish what they hold and start afresh. It is no Unicode character. */
export const BREAK = 0xffff
/** Base64's padding, which decodes to nothing but belongs to the span before it. */
export const PADDING = 0xfffe
export const SPACE = 0x20
export const NEWLINE = 0x0a

/** Symbols further apart than this in the original text are unrelated. It bounds how long a stream waits. */
export const REACH = 400

/** Bits of `Symbols.seen`, which let a stage pass a block on unread. */
export const HAS_WIDE = 1
export const HAS_ESCAPE = 2

/** Integers a symbol: its code, its start and end in the original text, and its path. */
export const WIDTH = 4

const NO_DATA = new Int32Array(0)
const ASCII_FLAGS = Uint8Array.from({ length: 128 }, (_, code) =>
  '%&\\'.includes(String.fromCharCode(code)) ? HAS_ESCAPE : 0,
)
const flagsOf = (code: number): number => (code < 128 ? ASCII_FLAGS[code] : code < PADDING ? HAS_WIDE : 0)

export class Symbols {
  data = NO_DATA
  /** In integers, not symbols. */
  size = 0
  seen = 0

  #reserve(more: number): Int32Array {
    if (this.size + more > this.data.length) {
      const larger = new Int32Array(Math.max(4 * this.data.length, this.size + more, 16 * WIDTH))
      larger.set(this.data)
      this.data = larger
    }
    return this.data
  }

  push(code: number, start: number, end: number, path: number): void {
    const data = this.#reserve(WIDTH)
    const { size } = this
    data[size] = code
    data[size + 1] = start
    data[size + 2] = end
    data[size + 3] = path
    this.size = size + WIDTH
    this.seen |= flagsOf(code)
  }

  /** Each unit stands for the whole span. */
  pushText(text: string, start: number, end: number, path: number): void {
    for (let i = 0; i < text.length; i++) this.push(ordinary(text.charCodeAt(i)), start, end, path)
  }

  /** Each unit stands for itself, in a text where this one begins at `offset`. */
  pushOriginal(text: string, offset: number): void {
    const data = this.#reserve(text.length * WIDTH)
    let { size, seen } = this
    for (let i = 0; i < text.length; i++) {
      const code = ordinary(text.charCodeAt(i))
      data[size++] = code
      data[size++] = offset + i
      data[size++] = offset + i + 1
      data[size++] = 0
      seen |= flagsOf(code)
    }
    this.size = size
    this.seen = seen
  }

  /** Appends `source`'s symbols from one integer offset to another. */
  copy(source: Symbols, from: number, to: number): void {
    const data = this.#reserve(to - from)
    if (to - from > 32 * WIDTH) data.set(source.data.subarray(from, to), this.size)
    else for (let i = from, at = this.size; i < to; i++) data[at++] = source.data[i]
    this.size += to - from
    this.seen |= source.seen
  }

  clear(): void {
    this.size = 0
    this.seen = 0
  }
}

/** Replaces the codes of `BREAK` and `PADDING`, so that a text cannot contain them. */
export const ordinary = (code: number): number => (code < PADDING ? code : 0xfffd)

export interface Stage {
  /** The block is the caller's, and is reused. */
  write(block: Symbols): void
  /** Where text that could still become a match begins, or Infinity. `now` is the length read so far. */
  heldFrom(now: number): number
}

export function earliestHold(stages: readonly Pick<Stage, 'heldFrom'>[], now: number): number {
  let earliest = Number.POSITIVE_INFINITY
  for (const stage of stages) earliest = Math.min(earliest, stage.heldFrom(now))
  return earliest
}

export function together(stages: readonly Stage[]): Stage {
  return {
    write(block: Symbols): void {
      for (const stage of stages) stage.write(block)
    },
    heldFrom: (now) => earliestHold(stages, now),
  }
}
