import { groupBy } from '../../core/collections.js'
import { toHundredths } from '../../core/floats.js'
import type { Span } from '../../core/span.js'
import { type Piece, WHOLE_BITS } from './piece.js'

/** `start` and `end` are in UTF-16 units of the original text. */
export interface Finding extends Span {
  secretIndex: number
  /** How it was written, outermost first. `verbatim` for a plain copy. */
  encodings: string[]
  /** Bits of evidence. A whole, faithful copy is a finding at any score, and has `exact` set. */
  score: number
  exact: boolean
  /** For a secret in fragments: the stretches that hold them. The text between is not redacted. */
  pieces?: Span[]
}

/** Pieces this close may be fragments of one leak. */
export const FRAGMENT_GAP = 600
/** Past this length a text offers more places for chance, so a match has to be stronger. */
const USUAL_LENGTH = 8192
const NEARLY_ALL = 0.75

const lengthDiscount = (start: number): number => Math.log2(Math.max(1, start / USUAL_LENGTH))

/** One character a line is also an acrostic, but that is the long way to say it. */
const intricacy = ({ encodings }: Piece): number =>
  encodings.length + (encodings.some((name) => ['acrostic', 'short-pieces', 'spelled'].includes(name)) ? 1.5 : 0)

const byStart = (a: Span, b: Span): number => a.start - b.start || a.end - b.end

/** A total order, so that the order in which the readings reported does not matter. */
const byPlace = (a: Piece, b: Piece): number => byStart(a, b) || byMerit(a, b)
const byMerit = (a: Piece, b: Piece): number =>
  Number(b.isCertain) - Number(a.isCertain) ||
  (a.isCertain ? intricacy(a) - intricacy(b) : 0) ||
  b.score - a.score ||
  a.encodings.length - b.encodings.length ||
  a.from - b.from ||
  a.to - b.to ||
  a.encodings.join().localeCompare(b.encodings.join()) ||
  a.start - b.start ||
  b.end - a.end

const overlap = (a: Span, b: Span): number => Math.min(a.end, b.end) - Math.max(a.start, b.start)
const size = ({ start, end }: Span): number => end - start

/** Splits spans, sorted by start, wherever more than `gap` lies between one and all before it. */
function runsOf<T extends Span>(sorted: readonly T[], gap: number): T[][] {
  const runs: T[][] = []
  let end = Number.NEGATIVE_INFINITY
  for (const span of sorted) {
    if (span.start - end > gap) runs.push([])
    runs[runs.length - 1].push(span)
    end = Math.max(end, span.end)
  }
  return runs
}

function hull(sorted: readonly Span[]): Span {
  return { start: sorted[0].start, end: sorted.reduce((end, span) => Math.max(end, span.end), 0) }
}

/** Joins the spans that overlap, or with a `gap` of 0 also those that touch. */
export function mergeSpans(spans: readonly Span[], gap = -1): Span[] {
  return runsOf(spans.toSorted(byStart), gap).map(hull)
}

/** Several readings often see one copy. The one with the simplest encoding is kept. */
function distinctCopies(sorted: readonly Piece[]): Piece[] {
  const copies: Piece[] = []
  for (const piece of sorted) {
    const previous = copies[copies.length - 1]
    if (!previous || overlap(previous, piece) <= Math.max(size(previous), size(piece)) / 2) copies.push(piece)
    else if (byMerit(piece, previous) < 0) copies[copies.length - 1] = piece
  }
  return copies
}

/** Drops the pieces that mostly lie inside whole copies. Both lists are sorted. */
function outside<T extends Span>(pieces: readonly T[], copies: readonly Span[]): T[] {
  let first = 0
  return pieces.filter((piece) => {
    while (first < copies.length && copies[first].end <= piece.start) first++
    let covered = 0
    for (let i = first; i < copies.length && copies[i].start < piece.end; i++) covered += overlap(piece, copies[i])
    return covered < size(piece) / 2
  })
}

/** The best piece's score, and what the others add. Each of the secret's characters counts once, at its most. */
function jointScore(pieces: readonly Piece[], best: Piece): number {
  const gains = new Float64Array(pieces.reduce((length, { to }) => Math.max(length, to), 0))
  for (const { from, to, gain } of pieces) {
    for (let i = from; i < to; i++) gains[i] = Math.max(gains[i], gain / (to - from))
  }
  return gains.reduce((sum, gain) => sum + gain, best.score - best.gain)
}

/** Words that together make up the secret get no penalty for their positions, since few orders are left to try. */
function assembledScore(pieces: readonly Piece[]): number {
  const words = pieces.filter(({ isWord }) => isWord).sort((a, b) => a.from - b.from || b.to - a.to || byMerit(a, b))
  let [covered, reached, score] = [0, 0, WHOLE_BITS]
  for (const word of words) {
    const fresh = word.to - Math.max(word.from, reached)
    if (fresh <= 0) continue
    covered += fresh
    score += (word.score * fresh) / (word.to - word.from)
    reached = word.to
  }
  return covered >= NEARLY_ALL * pieces[0].secretLength ? score : 0
}

function wholeFinding({ secretIndex, start, end, encodings, score, isCertain }: Piece): Finding {
  return {
    secretIndex,
    start,
    end,
    encodings: encodings.length ? encodings : ['verbatim'],
    score: toHundredths(isCertain ? score : score - lengthDiscount(start)),
    exact: isCertain,
  }
}

function partialFinding(cluster: readonly Piece[]): Finding {
  const best = cluster.reduce((a, b) => (byMerit(a, b) <= 0 ? a : b))
  const pieces = mergeSpans(cluster, 0)
  return {
    secretIndex: best.secretIndex,
    ...hull(cluster),
    encodings: [...best.encodings, ...(pieces.length > 1 ? ['fragments'] : best.isWhole ? [] : ['partial'])],
    score: toHundredths(
      Math.max(jointScore(cluster, best), assembledScore(cluster)) - lengthDiscount(cluster[0].start),
    ),
    exact: false,
    ...(pieces.length > 1 && { pieces }),
  }
}

/** The findings that the pieces add up to: exact copies, and whatever else scores above the threshold. */
export function findingsOf(pieces: readonly Piece[], threshold: number): Finding[] {
  const counts = ({ exact, score }: Finding): boolean => exact || score > threshold
  const bySecret = [...groupBy(pieces.toSorted(byPlace), ({ secretIndex }) => secretIndex).values()]
  const copiesAmong = (own: Piece[]): Finding[] =>
    distinctCopies(own.filter(({ isWhole }) => isWhole))
      .map(wholeFinding)
      .filter(counts)
  const copies = bySecret.flatMap(copiesAmong)
  // A secret and its canary may be much alike. An exact copy of one is no near miss of the other.
  const exact = copies.filter((copy) => copy.exact)
  const inexact = outside(copies.filter((copy) => !copy.exact).sort(byStart), mergeSpans(exact))
  const taken = mergeSpans(copies)
  const partial = bySecret.flatMap((own) =>
    runsOf(outside(own, taken), FRAGMENT_GAP).map(partialFinding).filter(counts),
  )
  return [...exact, ...inexact, ...partial].sort((a, b) => byStart(a, b) || a.secretIndex - b.secretIndex)
}
