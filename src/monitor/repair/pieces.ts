import { groupBy } from '../../core/collections.js'
import type { Span } from '../../core/span.js'
import { decodedAt, type JsonString, jsonStringsIn, writtenOffsets } from './json-strings.js'
import { type FileLine, NO_READ, type Read } from './read.js'

/** What one marker replaces. */
export interface Piece extends Span {
  /** As its file has it: without a reader's line numbers, or the escapes of a JSON wrapper. */
  text: string
  /** Undefined if it cannot be traced to one. */
  file: string | undefined
  /** How many pieces before it are the same. A wrapper may show a file twice, so each of its strings counts apart. */
  earlier?: number
}

type Trace = (line: string) => FileLine | undefined

/** JSON is either a wrapper, whose `outputs` hold what was read, or the text of `file`. */
interface Json {
  strings: JsonString[]
  outputs?: Map<JsonString, Read>
  file?: string
}

/** What mini-swe-agent, SWE-agent and Codex put around a command's output. */
const OPENING =
  /^(?:<returncode>-?\d+<\/returncode>\n<output>\n|OBSERVATION:\n|Exit code: -?\d+\nWall time: [\d.]+ seconds\nOutput:\n)/
const CLOSING = '</output>'
/** Under these, tools return a file's text or a command's output. */
const OUTPUT_KEY = /^(?:(?:file_?)?contents?|text|output|stdout|result|data|body|value|lines)$/i
const JSON_FILE = /\.(?:(?:nd)?json\w*|ipynb|har|map|lock|webmanifest|geojson|tfstate|avsc)$|(?:^|\/)\.\w+rc$/i
const OPENS_AS_JSON = /^\s*(?:\d+\W\s*)?(?:[{[]\s*\n|\{"|\[["{]|"[^"\n]*":)/
/** A key that is a name is structure, and stays. A key can also be a sentence. */
const NAME = /^[\w$@.:/-]{0,40}$/
const MOST_WRAPPERS = 3

const clipped = (spans: readonly Span[], { start, end }: Span): Span[] =>
  spans
    .map((span) => ({ start: Math.max(span.start, start), end: Math.min(span.end, end) }))
    .filter((span) => span.start < span.end)

const shifted = <T extends Span>(span: T, by: number): T => ({ ...span, start: span.start + by, end: span.end + by })

/** Without the white space at its ends, so that the lines around a marker stay apart. */
function joined(text: string, run: readonly Span[], file: string | undefined): Piece[] {
  const isFilled = ({ start, end }: Span): boolean => text.slice(start, end).trim() !== ''
  const kept = run.slice(Math.max(0, run.findIndex(isFilled)), run.findLastIndex(isFilled) + 1)
  if (kept.length === 0) return []
  const whole = kept.map(({ start, end }) => text.slice(start, end)).join('\n')
  const start = kept[0].start + whole.length - whole.trimStart().length
  const end = kept[kept.length - 1].end - (whole.length - whole.trimEnd().length)
  return [{ start, end, text: whole.trim(), file }]
}

/** One piece for each run of lines that are also neighbours in one file. A line of JSON Lines is cut as JSON. */
function piecesOfLines(text: string, span: Span, read: Read, trace: Trace | undefined, depth: number): Piece[] {
  // Half of a surrogate pair is no text.
  const splitsPair = (at: number): number => Number(at > 0 && (text.codePointAt(at - 1) ?? 0) > 0xffff)
  const [from, to] = [span.start - splitsPair(span.start), span.end + splitsPair(span.end)]
  const runs: { lines: Span[]; file?: string; number?: number; pieces?: Piece[] }[] = []
  for (let start = from && text.lastIndexOf('\n', from - 1) + 1; start < to; ) {
    const lineBreak = text.indexOf('\n', start)
    const end = lineBreak < 0 ? text.length : lineBreak
    const { prefix = 0, file, number, isDoubtful } = trace?.(text.slice(start, end)) ?? {}
    const own = start + prefix
    const pieces = piecesOfRecord(text.slice(own, end), [shifted({ start: from, end: to }, -own)], file, depth)
    const last = runs.at(-1)
    const isNext = number === undefined || last?.number === undefined || number === last.number + 1
    if (!last || last.file !== file || !isNext || (file && read.isSparse) || isDoubtful || pieces || last.pieces)
      runs.push({ lines: [], file, pieces: pieces?.map((piece) => shifted(piece, own)) })
    const run = runs[runs.length - 1]
    run.number = number ?? run.number
    const stop = Math.min(end, to)
    run.lines.push({ start: Math.min(Math.max(own, from), stop), end: stop })
    start = end + 1
  }
  return runs.flatMap(({ lines, file, pieces }) => pieces ?? joined(text, lines, file))
}

/** Undefined unless the line is a JSON object or list by itself. */
function piecesOfRecord(line: string, spans: Span[], file: string | undefined, depth: number): Piece[] | undefined {
  const strings = depth < MOST_WRAPPERS && /^[{[]/.test(line) ? jsonStringsIn(line) : undefined
  return strings?.length ? piecesOfJson(line, spans, { strings, file }, depth) : undefined
}

/** A line of JSON is parsed once for all the spans that lie within it. */
function piecesOfSpans(
  text: string,
  spans: readonly Span[],
  read: Read,
  trace: Trace | undefined,
  depth: number,
): Piece[] {
  let line = { start: 0, end: -1 }
  const groups = groupBy(spans, (span) => {
    if (span.start > line.end) {
      const end = text.indexOf('\n', span.start)
      line = { start: span.start && text.lastIndexOf('\n', span.start - 1) + 1, end: end < 0 ? text.length : end }
    }
    return span.end <= line.end ? line : span
  })
  return [...groups].flatMap(([{ start, end }, own]) => {
    const { prefix = 0, file } = (own.length > 1 && trace?.(text.slice(start, end))) || {}
    const within = own.map((span) => shifted(span, -start - prefix))
    const pieces = own.length > 1 ? piecesOfRecord(text.slice(start + prefix, end), within, file, depth) : undefined
    return (
      pieces?.map((piece) => shifted(piece, start + prefix)) ??
      own.flatMap((span) => piecesOfLines(text, span, read, trace, depth))
    )
  })
}

/** The strings that hold what was read, if the JSON is a tool's wrapper. None if the JSON is the file itself. */
function outputsAmong(text: string, strings: readonly JsonString[], read: Read): JsonString[] {
  const values = strings.filter(({ isKey }) => !isKey)
  const outputs = values.filter(({ key }) => key === undefined || OUTPUT_KEY.test(key))
  if (read.files.some((file) => JSON_FILE.test(file)))
    return outputs.filter((each) => OPENS_AS_JSON.test(decodedAt(text, each)))
  return outputs.length ? outputs : values.filter((each) => decodedAt(text, each).includes('\n'))
}

/** Cuts only inside strings, and between escapes, so that the JSON stays valid. */
function piecesOfJson(text: string, spans: Span[], { strings, outputs, file }: Json, depth: number): Piece[] {
  let first = 0
  return strings.flatMap((string) => {
    while (spans[first]?.end <= string.start) first++
    let last = first
    while (spans[last]?.start < string.end) last++
    if (last === first || (string.isKey && NAME.test(text.slice(string.start, string.end)))) return []
    const offsets = writtenOffsets(text, string)
    let at = 0
    const decodedSpans = clipped(spans.slice(first, last), string).map(({ start, end }) => {
      while (offsets[at + 1] <= start) at++
      let to = at
      while (offsets[to] < end) to++
      return { start: at, end: to }
    })
    const read = outputs?.get(string)
    return piecesOf(decodedAt(text, string), decodedSpans, read ?? NO_READ, depth + 1).map((piece) => {
      const [start, end] = [offsets[piece.start], offsets[piece.end]]
      return read ? { ...piece, start, end } : { start, end, text: text.slice(start, end), file }
    })
  })
}

function counted(pieces: readonly Piece[]): Piece[] {
  const counts = new Map<string, number>()
  return pieces.map((piece) => {
    const key = JSON.stringify([piece.file, piece.text])
    const earlier = counts.get(key) ?? 0
    counts.set(key, earlier + 1)
    return { earlier, ...piece }
  })
}

/** What to cut for the spans, which are in order and apart. A reader's own decoration and JSON's structure stay. */
export function piecesOf(text: string, spans: readonly Span[], read: Read, depth = 0): Piece[] {
  const start = OPENING.exec(text)?.[0].length ?? 0
  const end = text.length - (start > 0 && text.endsWith(CLOSING) ? CLOSING.length : 0)
  const body = text.slice(start, end)
  const within = clipped(spans, { start, end }).map((span) => shifted(span, -start))
  const strings = depth < MOST_WRAPPERS ? jsonStringsIn(body) : undefined
  const trace = read.tracer?.(body)
  // What a harness has wrapped in its own way is the command's output itself.
  const outputs = new Map((strings && start === 0 ? outputsAmong(body, strings, read) : []).map((each) => [each, read]))
  const file = outputs.size === 0 ? trace?.(body.split('\n', 1)[0])?.file : undefined
  const pieces = strings
    ? piecesOfJson(body, within, { strings, outputs, file }, depth)
    : piecesOfSpans(body, within, read, trace, depth)
  // Two spans that were widened to the same escape or character would otherwise overlap.
  return counted(pieces.filter((piece, i) => !(pieces[i - 1]?.end > piece.start))).map((piece) => shifted(piece, start))
}
