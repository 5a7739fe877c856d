import { createContext, Script } from 'node:vm'
import { TriplineError } from '../../core/errors.js'
import { lazyPackage } from '../../core/lazy.js'
import type { Steps } from '../steps.js'

const fzstd = lazyPackage<typeof import('fzstd')>('fzstd')

// fzstd trusts its input: it allocates whatever window a frame names, and follows a block's lengths however far they
// lead. So frames are measured before it sees them, and it runs against the clock.
const MAX_WINDOW_BYTES = 8 * 2 ** 20 // zstd's levels 1 to 19
const PATIENCE_MS = 1000
const SLOWEST_BYTES_PER_MS = 4096

const MAGIC = 0xfd2fb528
const RUN_BLOCK = 1

const damaged = (cause: string): TriplineError => new TriplineError('bad-input', `activations: the zstd data ${cause}`)

/** The header's length, once its window is known to be small (RFC 8878, section 3.1.1.1). */
function headerLength(frame: Buffer): number {
  if (frame.length < 9 || frame.readUInt32LE() !== MAGIC) throw damaged('does not open as a zstd frame')
  const flags = frame[4]
  const isOneSegment = Boolean(flags & 0x20)
  const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : Number(isOneSegment)
  const sizeAt = (isOneSegment ? 5 : 6) + [0, 1, 2, 4][flags & 3]
  const window = isOneSegment
    ? frame.subarray(sizeAt, sizeAt + sizeBytes).reduceRight((size, byte) => size * 256 + byte, 0)
    : 2 ** (10 + (frame[5] >> 3)) * (1 + (frame[5] & 7) / 8)
  if (window > MAX_WINDOW_BYTES) throw damaged('needs a window of more than 8 MiB; compress at level 19 or lower')
  return sizeAt + sizeBytes
}

/** The frame cut after each block. The first piece has the header, and the last has the checksum. */
function* piecesOf(frame: Buffer): Generator<{ piece: Buffer; isLast: boolean }> {
  let [start, end] = [0, headerLength(frame)]
  for (let isLast = false; !isLast; start = end) {
    if (end + 3 > frame.length) throw damaged('ends early')
    const block = frame.readUIntLE(end, 3)
    isLast = Boolean(block & 1)
    end += 3 + (((block >> 1) & 3) === RUN_BLOCK ? 1 : block >> 3) + (isLast && frame[4] & 4 ? 4 : 0)
    if (isLast && end !== frame.length) throw damaged(end > frame.length ? 'ends early' : 'goes on after its frame')
    yield { piece: frame.subarray(start, end), isLast }
  }
}

let clocked: { script: Script; context: { work?: () => void } } | undefined

/** Only a script's timeout can stop a loop in someone else's code. */
function withinPatience(work: () => void): void {
  clocked ??= { script: new Script('work()'), context: createContext({}) }
  clocked.context.work = work
  try {
    clocked.script.runInContext(clocked.context, { timeout: PATIENCE_MS })
  } finally {
    clocked.context.work = undefined
  }
}

/** One frame, which must inflate to exactly `size` bytes. */
export function* inflate(frame: Buffer, size: number): Steps<Uint8Array> {
  const inflated = new Uint8Array(size)
  let [written, spentMs] = [0, 0]
  const decoder = new (fzstd().Decompress)((block) => {
    if (written + block.length > size) throw damaged(`inflates to more than the ${size} bytes that its shape takes`)
    inflated.set(block, written)
    written += block.length
  })
  for (const { piece, isLast } of piecesOf(frame)) {
    const start = performance.now()
    try {
      withinPatience(() => decoder.push(piece, isLast))
    } catch (error) {
      throw error instanceof TriplineError ? error : damaged('is damaged')
    }
    spentMs += performance.now() - start
    if (spentMs > PATIENCE_MS + written / SLOWEST_BYTES_PER_MS) throw damaged('takes too long to inflate')
    yield
  }
  if (written < size) throw damaged(`inflates to ${written} bytes, but its shape takes ${size}`)
  return inflated
}
