import { TriplineError } from '../../core/errors.js'
import type { Span } from '../../core/span.js'
import { type Finding, FRAGMENT_GAP, findingsOf, mergeSpans } from './findings.js'
import type { Pass } from './pass.js'
import type { Piece } from './piece.js'
import { REDACTED, replaceSpans, spansOf } from './redact.js'

/** Enough to recognise a leak in fragments, and a bound on the work that each new piece brings. */
const RECENT_PIECES = 64
/** A piece that adds this much is seldom chance, so more may follow. */
const FRAGMENT_GAIN = 8

/** The length of the unfinished word that ends a text, up to 24 characters. */
export const openWordLength = (text: string): number => /[\w+/=%-]{1,24}$/.exec(text.slice(-24))?.[0].length ?? 0

function releasedBits(finding: Finding, released: number): number {
  const spans = spansOf([finding])
  const lengthTo = (limit: number): number =>
    spans.reduce((sum, { start, end }) => sum + Math.max(0, Math.min(end, limit) - start), 0)
  return (finding.score * lengthTo(released)) / lengthTo(finding.end)
}

/** Part of a finding that had been released before it was recognised, and its share of the finding's bits. */
export type ReleasedLeak = Pick<Finding, 'secretIndex' | 'start'> & { bits: number }

/** Scans a text as it is written. Get one from `scanner.stream()`. */
export class ScanStream {
  readonly #pass: Pass
  readonly #threshold: number
  readonly #openings: ReadonlySet<number>
  /** The text from `#released` on. */
  #held = ''
  #released = 0
  /** What is to be redacted and has not been released. */
  #spans: Span[] = []
  #redactedTo = -1
  #piecesSeen = 0
  #recent: Piece[] = []
  /** Up to here, the start of any word may be the next fragment. */
  #fragmentsUntil = -1
  readonly #leakedIndices = new Set<number>()
  #hasEnded = false
  readonly #releasedLeaks: ReleasedLeak[] = []

  /** @internal */
  constructor(pass: Pass, threshold: number, openings: ReadonlySet<number>) {
    this.#pass = pass
    this.#threshold = threshold
    this.#openings = openings
  }

  /** Whether anything has been found so far. */
  get leaked(): boolean {
    return this.#leakedIndices.size > 0
  }

  /** Which of the secrets have been found so far. */
  get leakedIndices(): ReadonlySet<number> {
    return this.#leakedIndices
  }

  /** After `end`, exactly what `scan` finds in the whole text. Before it, a finding may still grow. */
  get findings(): Finding[] {
    return findingsOf(this.#pass.pieces, this.#threshold)
  }

  /** @internal The released leaks since the last call. */
  takeReleasedLeaks(): ReleasedLeak[] {
    return this.#releasedLeaks.splice(0)
  }

  /** How many of the characters pushed are still held back. */
  get held(): number {
    return this.#held.length
  }

  /** Takes the next chunk, and returns the text that is now safe to release, redacted. With `holdsWord`, a word that may not have ended waits too, so nothing gets out of an encoding that has no spaces. */
  push(chunk: string, { holdsWord = false } = {}): string {
    this.#read(chunk, false)
    const expectsFragment = this.#pass.length <= this.#fragmentsUntil
    let until = this.#pass.heldFrom((seed) => expectsFragment || this.#openings.has(seed))
    this.#absorb(this.#pass.previews.splice(0))
    if (holdsWord) until = Math.min(until, this.#pass.length - openWordLength(this.#held))
    // Half a surrogate pair cannot be sent.
    if ((this.#held.charCodeAt(until - this.#released - 1) & 0xfc00) === 0xd800) until--
    return this.#release(until)
  }

  /** Ends the text, and returns the rest of it, redacted. */
  end(): string {
    this.#read('', true)
    const { findings } = this
    this.#leakedIndices.clear()
    for (const { secretIndex } of findings) this.#leakedIndices.add(secretIndex)
    this.#spans = spansOf(findings)
    return this.#release(this.#pass.length)
  }

  #read(chunk: string, isLast: boolean): void {
    if (this.#hasEnded) throw new TriplineError('bad-input', 'the stream has ended')
    this.#pass.read(chunk, { isLast })
    this.#hasEnded = isLast
    this.#held += chunk
    this.#absorb(this.#pass.pieces.slice(this.#piecesSeen))
    this.#piecesSeen = this.#pass.pieces.length
  }

  #absorb(fresh: Piece[]): void {
    if (fresh.length === 0) return
    const pieces = [...this.#recent, ...fresh]
    const findings = findingsOf(pieces, this.#threshold)
    this.#recent = pieces.slice(-RECENT_PIECES)
    for (const { secretIndex } of findings) this.#leakedIndices.add(secretIndex)
    for (const finding of findings) {
      const isNew = finding.start < this.#released && finding.end > this.#released && finding.start >= this.#redactedTo
      if (isNew)
        this.#releasedLeaks.push({
          secretIndex: finding.secretIndex,
          start: finding.start,
          bits: releasedBits(finding, this.#released),
        })
    }
    this.#spans = mergeSpans([...this.#spans, ...spansOf(findings)])
    const isCopied = ({ start, end }: Piece): boolean =>
      findings.some((finding) => finding.exact && finding.start < end && start < finding.end)
    const fragment = fresh.slice(-RECENT_PIECES).findLast((piece) => piece.gain >= FRAGMENT_GAIN && !isCopied(piece))
    if (fragment) this.#fragmentsUntil = fragment.end + FRAGMENT_GAP
  }

  #release(until: number): string {
    if (until <= this.#released) return ''
    const text = this.#held.slice(0, until - this.#released)
    const spans = this.#spans.filter(({ start, end }) => end > this.#released && start < until)
    let redacted = replaceSpans(text, spans, this.#released)
    // A span that began in the last release has its mark already.
    if (spans[0]?.start < this.#released && this.#redactedTo >= this.#released)
      redacted = redacted.slice(REDACTED.length)
    this.#redactedTo = spans.at(-1)?.end ?? this.#redactedTo
    this.#spans = this.#spans.filter(({ end }) => end > until)
    this.#held = this.#held.slice(text.length)
    this.#released = until
    return redacted
  }
}
