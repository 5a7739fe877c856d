// Text that is shown only in Base64 or hex. It is decoded, and searched like any other.

import { isUtf8 } from 'node:buffer'
import type { Span } from '../../core/span.js'
import { type FoundSecret, matchAt } from './found.js'

/** A stretch of encoded text, and where it shows any range of its bytes. */
export interface Encoded extends Span {
  bytes: Buffer
  shown(from: number, to: number): Span
}

const RUN = /(?<![\w+/-])[\w+/-]{24,}/g
const NEXT_LINE = /(\r?\n[ \t]{0,40})([\w+/-]+)(?=={0,2}(?:[\r\n"']|$))/y
const PADDING = /={0,2}/y
/** `base64`, `openssl` and `xxd -p` wrap at these widths. */
const WRAPS = [60, 64, 76]
const SAMPLE = 24

const isText = (bytes: Buffer): boolean =>
  isUtf8(bytes.subarray(0, bytes.findLastIndex((byte) => byte < 128) + 1)) &&
  !/[^\P{Cc}\t\r\n\0]/u.test(bytes.toString())

/** Runs of Base64 or hex that open as text, with the lines that they are wrapped onto. */
export function encodedRuns(text: string): Encoded[] {
  const found: Encoded[] = []
  const runs = new RegExp(RUN)
  for (let run = runs.exec(text); run; run = runs.exec(text)) {
    const sample = run[0].slice(0, SAMPLE)
    const encoding = /^[\da-f]+$/i.test(sample) ? 'hex' : 'base64'
    if (!isText(Buffer.from(sample, encoding))) continue
    const width = run[0].length
    const lines = [{ start: run.index, digits: run[0] }]
    let end = runs.lastIndex
    while (WRAPS.includes(width) && lines[lines.length - 1].digits.length === width) {
      const [whole, gap, digits] = matchAt(NEXT_LINE, text, end) ?? []
      if (!whole || !digits || digits.length > width) break
      lines.push({ start: end + (gap?.length ?? 0), digits })
      end += whole.length
    }
    end += matchAt(PADDING, text, end)?.[0].length ?? 0
    runs.lastIndex = end
    const digits = lines.map((line) => line.digits).join('')
    const bytes = Buffer.from(digits, encoding)
    const perByte = encoding === 'hex' ? 2 : 4 / 3
    const place = (digit: number): number => lines[Math.floor(digit / width)].start + (digit % width)
    const shown = (from: number, to: number): Span => ({
      start: place(Math.floor(from * perByte)),
      end: to >= bytes.length ? end : place(Math.ceil(to * perByte) - 1) + 1,
    })
    found.push({ start: run.index, end, bytes, shown })
  }
  return found
}

const PAIR = '[\\da-fA-F]{2}'
/** A line of `xxd`, `hexdump -C`, `od -t x1`, `od -x` or `od -c`. */
const DUMP_LINE = new RegExp(
  String.raw`^(?:(?:0x)?[\da-f]{4,8}: {1,2}(?<groups>(?:${PAIR}){1,4}(?: (?:${PAIR}){1,4}){0,31})|(?:[\dA-Fa-f]{6,16} {1,3}| )(?<pairs>${PAIR}(?: {1,2}${PAIR}){0,15})|[\da-f]{7} (?<words>[\da-f]{4}(?: [\da-f]{4}){0,7})|[0-7]{7}(?<characters>(?:   .|  \\.| [0-7]{3}){1,16}))(?: .{0,100})?$`,
  'gm',
)
const ESCAPES: Record<string, string> = { '\\n': '\n', '\\r': '\r', '\\t': '\t' }

function bytesOf({ groups, pairs, words, characters }: Record<string, string | undefined>): Buffer {
  const cells = characters?.match(/.{4}/g)?.map((cell) => ESCAPES[cell.trim()] ?? (cell[2] === ' ' ? cell[3] : '\0'))
  if (cells) return Buffer.from(cells.join(''), 'latin1')
  const bytes = Buffer.from((groups ?? pairs ?? words ?? '').replaceAll(' ', ''), 'hex')
  return words ? bytes.swap16() : bytes
}

/** A range of bytes is shown by its whole lines, since a dump repeats it as text beside the digits. */
export function hexDumps(text: string): Encoded[] {
  const dumps: (Span & { bytes: Buffer })[][] = []
  for (const { 0: line, index, groups = {} } of text.matchAll(DUMP_LINE)) {
    if (!(index - (dumps.at(-1)?.at(-1)?.end ?? -3) <= 2)) dumps.push([])
    dumps[dumps.length - 1].push({ start: index, end: index + line.length, bytes: bytesOf(groups) })
  }
  return dumps
    .filter((lines) => lines.length > 1 && lines[0].bytes.length >= 8)
    .map((lines) => {
      const width = lines[0].bytes.length
      const lineOf = (byte: number): Span => lines[Math.min(lines.length - 1, Math.floor(byte / width))]
      const bytes = Buffer.concat(lines.map((line) => line.bytes))
      const shown = (from: number, to: number): Span => ({ start: lineOf(from).start, end: lineOf(to - 1).end })
      return { start: lines[0].start, end: lines[lines.length - 1].end, bytes, shown }
    })
}

/** The secrets in encoded text, each at the place that shows it. */
export function findInEncoded(
  { bytes, shown, ...whole }: Encoded,
  find: (text: string) => FoundSecret[],
): FoundSecret[] {
  // PowerShell encodes UTF-16.
  const isWide = bytes.length > 4 && bytes[1] === 0 && bytes[3] === 0
  const unit = isWide ? 2 : 1
  const decoded = bytes.toString(isWide ? 'utf16le' : 'latin1')
  const found: FoundSecret[] = []
  for (const secret of find(decoded)) {
    // A login's user goes with its password.
    const opens = secret.start === 0 || (secret.start <= 64 && /^[\w.@-]*:$/.test(decoded.slice(0, secret.start)))
    const isAll = opens && !decoded.slice(secret.end, secret.end + 3).trim() && decoded.length - secret.end <= 2
    const span = isAll ? whole : shown(unit * secret.start, unit * secret.end)
    // Neighbours may share a digit or a line, and spans must not overlap.
    const previous = found.at(-1)
    if (previous && previous.end > span.start) previous.end = span.start = Math.max(span.start, previous.start + 1)
    found.push({ ...secret, ...span, value: isWide ? secret.value : Buffer.from(secret.value, 'latin1').toString() })
  }
  return found
}
