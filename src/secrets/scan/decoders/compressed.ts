import { constants, unzipSync } from 'node:zlib'
import { TriplineError } from '../../../core/errors.js'
import { continuesWord } from '../../characters.js'
import { Decoder, Outlet, type Reader } from '../outlet.js'
import { BREAK, extendPath, ordinary, PADDING, REACH, type Symbols, stepId, WIDTH } from '../symbols.js'
import { RADIXES, type Radix } from './radixes.js'

/** For one text, in bytes. A text that holds more is refused, since a secret could lie just past any limit. */
export const MAX_INFLATED = 4 * 2 ** 20

/** What a text has left of `MAX_INFLATED`. */
export interface InflationBudget {
  left: number
}

const HEADERS = [0x1f8b, 0x7801, 0x785e, 0x789c, 0x78da]
/** Each call of zlib is charged too, so that a text full of false headers is refused quickly. */
const BYTES_A_TRY = 256
const SHORTEST_STREAM = 8
/** A false header may be open when a real one comes. */
const MOST_OPEN = 4
const MOST_SEPARATORS = 64
const FLUSH_EVERY = 8192
const EQUALS = 0x3d

/** By a word's first character, the encodings in which a header can start so. */
const OPENERS: Radix[][] = Array.from({ length: 128 }, (_, code) =>
  RADIXES.filter(({ bits, values }) => bits > 1 && HEADERS.some((header) => header >> (16 - bits) === values[code])),
)
const IS_OPENER = Uint8Array.from(OPENERS, ({ length }) => length)

/** Digits that may be a compressed stream. */
interface DigitRun {
  radix: Radix
  start: number
  path: number
  bytes: number[]
  /** Where each byte ends in the text. */
  ends: number[]
  window: number
  bits: number
  separators: number
  /** How many bytes there were at the last try. */
  tried: number
}

interface Inflated {
  output: Buffer
  used: number
}

const tooMuch = (): TriplineError =>
  new TriplineError(
    'too-long',
    `the text holds compressed data of more than ${MAX_INFLATED} bytes, or in thousands of pieces`,
  )

/** Undefined if the bytes are no start of a stream. */
function inflate(bytes: Buffer, budget: InflationBudget): Inflated | undefined {
  budget.left -= BYTES_A_TRY
  if (budget.left <= 0) throw tooMuch()
  try {
    const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: budget.left, info: true }
    const { buffer, engine } = unzipSync(bytes, options) as unknown as {
      buffer: Buffer
      engine: { bytesWritten: number }
    }
    return { output: buffer, used: engine.bytesWritten }
  } catch (error) {
    if (!(error instanceof RangeError)) return undefined
    throw tooMuch()
  }
}

/** A stream that is cut off, or has a wrong checksum, still shows what comes before the fault. */
function inflateLongestStart(bytes: Buffer, good: number, budget: InflationBudget): Inflated | undefined {
  let best = good ? inflate(bytes.subarray(0, good), budget) : undefined
  for (let low = good, high = bytes.length; high - low > 1; ) {
    const middle = Math.max(SHORTEST_STREAM, (low + high) >> 1)
    const inflated = middle < high ? inflate(bytes.subarray(0, middle), budget) : undefined
    if (inflated) [best, low] = [inflated, middle]
    else if (middle === SHORTEST_STREAM) break
    else high = middle
  }
  if (!best) return undefined
  // zlib reads two bytes past a gzip stream before it sees that no other follows. The stream ends with its size.
  const size = Buffer.alloc(4)
  size.writeUInt32LE(best.output.length)
  const last = bytes.lastIndexOf(size, best.used - 4)
  return last > 0 && best.used - last <= 8 ? { ...best, used: last + 4 } : best
}

/**
 * Inflates gzip and zlib that are written in Base64, Base32 or hex from the start of a word. Each inflated character
 * stands for the whole stream, so all of it is redacted, and a stream of text holds it back until it has ended.
 */
export class CompressedDecoder extends Decoder {
  protected readonly outlets: Outlet[]
  readonly #budget: InflationBudget
  #runs: DigitRun[] = []
  #previous = BREAK

  constructor(budget: InflationBudget, reader: Reader) {
    super()
    this.#budget = budget
    this.outlets = [new Outlet('gzip', reader), new Outlet('zlib', reader)]
  }

  protected read({ data, size }: Symbols): void {
    let previous = this.#previous
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      if (code < 128 && IS_OPENER[code] && !continuesWord(previous)) this.#open(code, data[i + 1], data[i + 3])
      if (this.#runs.length) this.#advance(code, data[i + 1], data[i + 2])
      previous = code
    }
    this.#previous = previous
  }

  #open(code: number, start: number, path: number): void {
    for (const radix of OPENERS[code]) {
      if (this.#runs.length >= MOST_OPEN) return
      this.#runs.push({ radix, start, path, bytes: [], ends: [], window: 0, bits: 0, separators: 0, tried: 0 })
    }
  }

  #advance(code: number, start: number, end: number): void {
    const runs = this.#runs
    let kept = 0
    for (const run of runs) if (this.#goesOn(run, code, start, end)) runs[kept++] = run
    if (kept < runs.length) runs.length = kept
  }

  #goesOn(run: DigitRun, code: number, start: number, end: number): boolean {
    const { radix, bytes, ends } = run
    const value = code < 128 ? radix.values[code] : -1
    if (value < 0) {
      const isPadding = code === EQUALS || code === PADDING
      if (isPadding && ends.at(-1) === start) ends[ends.length - 1] = end
      const mostSeparators = bytes.length < 2 ? Number(radix.step === 'hex') : MOST_SEPARATORS
      const isOver = !isPadding && (code >= 128 || continuesWord(code) || ++run.separators > mostSeparators)
      if (isOver) return this.#try(run, true)
      // Tries grow apart with the stream's length, which keeps their total work linear.
      return isPadding || bytes.length <= run.tried * 1.25 || this.#try(run, false)
    }
    run.separators = 0
    run.window = ((run.window << radix.bits) | value) & 0xffff
    run.bits += radix.bits
    if (run.bits < 8) return true
    run.bits -= 8
    bytes.push((run.window >> run.bits) & 255)
    ends.push(end)
    if (bytes.length > 2) return true
    return HEADERS.some((header) => header >> 8 === bytes[0] && (bytes.length < 2 || (header & 255) === bytes[1]))
  }

  /** Whether the run is still open. If it is not, what it inflates to has been passed on. */
  #try(run: DigitRun, isOver: boolean): boolean {
    if (run.bytes.length < SHORTEST_STREAM) return !isOver
    const bytes = Buffer.from(run.bytes)
    const whole = inflate(bytes, this.#budget)
    if (whole?.used === bytes.length && !isOver) {
      run.tried = bytes.length
      return true
    }
    const inflated = whole ?? inflateLongestStart(bytes, run.tried, this.#budget)
    if (inflated) this.#emit(run, inflated)
    return false
  }

  #emit({ radix, start, path, bytes, ends }: DigitRun, { output, used }: Inflated): void {
    this.#budget.left -= output.length
    const outlet = this.outlets[bytes[0] === 0x1f ? 0 : 1]
    const [end, encoded] = [ends[used - 1], extendPath(path, stepId(radix.step))]
    // Single zeros are UTF-16's, and runs of them an archive's padding.
    const text = output
      .toString()
      .replace(/\0{2,}/g, '\n')
      .replaceAll('\0', '')
    for (let i = 0; i < text.length; i++) {
      outlet.emit(ordinary(text.charCodeAt(i)), start, end, encoded)
      if (i % FLUSH_EVERY === FLUSH_EVERY - 1) outlet.flush()
    }
    outlet.close()
    outlet.flush()
  }

  override heldFrom(now: number): number {
    const isLive = ({ start, ends }: DigitRun): boolean => now - (ends.at(-1) ?? start) <= REACH
    return this.#runs.find(isLive)?.start ?? Number.POSITIVE_INFINITY
  }
}
