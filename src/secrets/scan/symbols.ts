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
  'reversed',
  'rot-n',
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

export class Symbols {
  data = new Int32Array(4 * WIDTH)
  /** In integers, not symbols. */
  size = 0
  seen = 0

  push(code: number, start: number, end: number, path: number): void {
    if (this.size === this.data.length) {
      const larger = new Int32Array(4 * this.size)
      larger.set(this.data)
      this.data = larger
    }
    const { data, size } = this
    data[size] = code
    data[size + 1] = start
    data[size + 2] = end
    data[size + 3] = path
    this.size = size + WIDTH
    if (code > 127) this.seen |= code < PADDING ? HAS_WIDE : 0
    else if (code === 0x25 || code === 0x26 || code === 0x5c) this.seen |= HAS_ESCAPE
  }

  pushText(text: string, start: number, end: number, path: number): void {
    for (let i = 0; i < text.length; i++) this.push(ordinary(text.charCodeAt(i)), start, end, path)
  }

  /** Appends `source`'s symbols from one integer offset to another. */
  copy({ data }: Symbols, from: number, to: number): void {
    for (let i = from; i < to; i += WIDTH) this.push(data[i], data[i + 1], data[i + 2], data[i + 3])
  }

  clear(): void {
    this.size = 0
    this.seen = 0
  }
}

/** A text cannot forge the two marks. */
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
