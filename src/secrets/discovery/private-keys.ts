// Private keys as they are printed: whole, cut off at either end, in a diff, or as strings joined in a program.

import type { Span } from '../../core/span.js'
import { looksRandom } from '../formats/alphabets.js'
import { ARMOURED_KEY } from '../formats/armour.js'
import { MAX_SECRET_LENGTH } from '../formats/format.js'
import { type FoundSecret, lineBefore, matchAt } from './found.js'

const EDGE = /-----(BEGIN|END) ([A-Z ]{0,12})PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d{1,3}/g
/** Up to a line break, written out or real, or up to the next BEGIN or END. */
const LINE = /((?:[^\n\\-]|\\(?!\\?[nr])|-(?!----(?:BEGIN|END))){0,8192})(\n|(?:\\{1,2}r)?\\{1,2}n)?/y
const HEADER = /(?:Proc-Type|DEK-Info|Version|Comment): [^\r\\"']{1,120}/
const BASE64_RUN = /(?<![\w+/])=?[A-Za-z\d+/]{2,}={0,2}/g
/** Keys are wrapped at 64 characters or more, so only the last line is shorter. */
const FULL_LINE = 40
const MOST_GAPS = 3

function longestRun(line: string): { run: string; index: number } {
  let best = { run: '', index: 0 }
  for (const { 0: run, index } of line.matchAll(BASE64_RUN)) if (run.length >= best.run.length) best = { run, index }
  return best
}

/** The pieces of a key after its opening line, up to its END line or to where it was cut off. */
function piecesAfter(text: string, from: number, diffMark: string): Span[] {
  const pieces: Span[] = []
  // Short lines count only if the END line follows them.
  let pending: Span[] = []
  for (let at = from, gaps = 0; at < text.length && at - from < MAX_SECRET_LENGTH - 100 && gaps <= MOST_GAPS; ) {
    const closing = matchAt(new RegExp(EDGE, 'y'), text, at)
    if (closing)
      return closing[1] === 'END' ? [...pieces, ...pending, { start: at, end: at + closing[0].length }] : pieces
    const start = at + Number(diffMark !== '' && at > from && text[at] === diffMark && !text.startsWith('-----E', at))
    const [whole, line, lineBreak] = matchAt(LINE, text, start) ?? ['', '']
    const header = HEADER.exec(line)
    const { run, index } = header ? { run: header[0], index: header.index } : longestRun(line)
    const piece = { start: start + index, end: start + index + run.length }
    const isBody = run.length >= FULL_LINE || (pieces.length > 0 && run.length >= 16 && looksRandom(run))
    if (header || (isBody && !pending.length)) pieces.push(piece)
    // Words before the END line, on the same line, are a log's.
    else if (run && (lineBreak || line.endsWith(run))) pending = [...pending, piece]
    if (pending.length > 2 || start + whole.length === at) break
    gaps = run ? 0 : gaps + 1
    at = start + whole.length
  }
  return pieces
}

/** The lines before an END line whose BEGIN line was cut off. */
function tailBefore(text: string, end: number, floor: number): Span | undefined {
  const from = Math.max(floor, end - MAX_SECRET_LENGTH)
  const lines = text.slice(from, end).trimEnd().split('\n')
  const last = lines.findLastIndex(
    (line, at) => !/^[A-Za-z\d+/=]+$/.test(line.trim()) || (at < lines.length - 2 && line.length < FULL_LINE),
  )
  const body = lines
    .slice(last + 1)
    .join('\n')
    .trim()
  const start = from + text.slice(from, end).lastIndexOf(body)
  return body.length >= FULL_LINE ? { start, end: start + body.length } : undefined
}

function keyOf(text: string, pieces: readonly Span[], format: string): FoundSecret | undefined {
  const lines = pieces.map(({ start, end }) => text.slice(start, end))
  const body = lines.filter((line) => !line.startsWith('-----') && !HEADER.test(line)).join('')
  if (body.length < 32 || new Set(body).size < 16) return undefined
  const [start, end] = [pieces[0].start, pieces[pieces.length - 1].end]
  const isPlain = pieces.slice(1).every((piece, at) => !text.slice(pieces[at].end, piece.start).trim())
  return { start, end, value: isPlain ? text.slice(start, end) : lines.join('\n'), format }
}

export function privateKeys(text: string): FoundSecret[] {
  const found: FoundSecret[] = []
  const edges = new RegExp(EDGE)
  for (let floor = 0, edge = edges.exec(text); edge; floor = edges.lastIndex, edge = edges.exec(text)) {
    const { 1: side, 2: kind, index: start } = edge
    const format = kind === 'OPENSSH ' ? 'openssh-private-key' : side ? 'pem-private-key' : 'generic'
    const opening = { start, end: edges.lastIndex }
    const diffMark = /^[+-]/.exec(lineBefore(text, start))?.[0] ?? ''
    const whole = matchAt(ARMOURED_KEY, text, start)?.[0]
    let pieces: Span[]
    if (side === 'END') pieces = [tailBefore(text, start, floor) ?? opening]
    else if (whole && !/[\\\n]/.test(whole)) pieces = [opening, { start: opening.end, end: start + whole.length }]
    else pieces = [...(side ? [opening] : []), ...piecesAfter(text, opening.end, diffMark)]
    const key = keyOf(text, pieces, format)
    if (!key) continue
    found.push(key)
    edges.lastIndex = Math.max(edges.lastIndex, key.end)
  }
  return found
}
