import { continuesWord, fold, LEET_FOLD, PLAIN_FOLD } from '../characters.js'
import { Alignment, Cursor } from './alignment.js'
import { type Pattern, SEED_LENGTH, seedDigit } from './patterns.js'
import { type Piece, pieceOf, type View } from './piece.js'
import { LONG_MASK, longSeedBit, type SeedIndex, SHORT_MASK } from './seed-index.js'
import { BREAK, PADDING, REACH, type Stage, type Symbols, WIDTH } from './symbols.js'

/** How many symbols back a match is followed from its seed. */
const HISTORY = 256 * WIDTH
/** A secret that repeats itself fits a text in many ways at once. */
const MOST_TRACKS_A_PATTERN = 4
/** A stream always holds back a match of this many characters. */
const ALWAYS_HELD = 6
/** A shorter match is held only if it takes at most this many characters of text for each matched one. */
const SLOWEST_PACE = 12
const PATIENCE = 48

export interface MatchSink {
  index: SeedIndex
  report(piece: Piece): void
  /** For a match that a stream will wait for no longer, though its reading has not yet ended it. */
  preview(piece: Piece): void
  /** Told the length of each copy that had to be followed back from its end, since its secret fits in many ways. */
  retrace(characters: number): void
}

interface Track {
  alignment: Alignment
  cursor: Cursor
  isBoundedBefore: boolean
  /** How many characters had matched when it was last previewed. */
  previewed?: number
}

const isWhole = ({ pattern, from, to }: Alignment): boolean =>
  from <= pattern.skeleton.first && to >= pattern.skeleton.last
const paceOf = ({ start, end, matched }: Alignment): number => (end - start) / matched

/** A reading such as Morse gets no symbols once the text turns to prose, and so cannot end a match by itself. */
function isStalled({ alignment, cursor }: Track, now: number): boolean {
  return now - cursor.position > (isWhole(alignment) ? REACH : Math.min(REACH, PATIENCE + 4 * paceOf(alignment)))
}

/** Seeds turn up by chance every hundred characters, and a stream that waited on each would stutter. */
function isPromising(track: Track, now: number): boolean {
  const { alignment, cursor } = track
  const { matched, pattern, exactBits } = alignment
  if (isStalled(track, now)) return false
  if (isWhole(alignment) || (matched >= ALWAYS_HELD && exactBits > 0)) return true
  return cursor.missed === 0 && (matched >= ALWAYS_HELD || (paceOf(alignment) <= SLOWEST_PACE && !pattern.isDisguised))
}

/**
 * What a matcher reads. Cleaning can spoil a copy that follows a stray `%` or backslash, and `@` or `$` may be letters.
 * So texts are also matched before it, with those as letters. Of the `original` text nothing else is wanted.
 */
export type MatcherInput = 'original' | 'decoded' | 'cleaned'

/** Finds pieces of secrets in one reading of a text: a few characters seed a match, which then grows both ways. */
export class Matcher implements Stage {
  readonly #search: MatchSink
  readonly #view: View
  readonly #isOriginal: boolean
  readonly #table: Uint8Array
  /** A ring of the symbols before the current block, and how many integers have gone into it. */
  #history = new Int32Array(0)
  #written = 0
  #seed = 0
  readonly #tracks: Track[] = []

  constructor(search: MatchSink, view: View, reading: MatcherInput) {
    this.#search = search
    this.#view = view
    this.#isOriginal = reading === 'original'
    this.#table = reading === 'cleaned' ? PLAIN_FOLD : LEET_FOLD
  }

  write({ data, size }: Symbols): void {
    const { present } = this.#search.index
    const table = this.#table
    const tracks = this.#tracks
    const isOriginal = this.#isOriginal
    let seed = this.#seed
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      if (tracks.length) this.#advance(code, data[i + 1], data[i + 2], data[i + 3])
      const digit = code < 128 ? table[code] : seedDigit(fold(code))
      if (digit) {
        const previous = seed
        seed = ((seed << 5) | digit) & LONG_MASK
        if (seed === previous) continue // a run of one character has seeded all that it can
        const short = seed & SHORT_MASK
        if (present[short >> 5] & (1 << (short & 31))) this.#follow(short, data, i)
        if (isOriginal || seed === short) continue
        const long = longSeedBit(seed)
        if (present[long >> 5] & (1 << (long & 31))) this.#follow(seed, data, i)
      } else if (code === BREAK) seed = 0
    }
    this.#seed = seed
    this.#remember(data, size)
  }

  #remember(data: Int32Array, size: number): void {
    if (data[size - WIDTH] === BREAK) {
      this.#written = 0
      return
    }
    if (this.#history.length === 0) this.#history = new Int32Array(HISTORY)
    for (let i = Math.max(0, size - HISTORY); i < size; i++) this.#history[this.#written++ & (HISTORY - 1)] = data[i]
  }

  #advance(code: number, start: number, end: number, path: number): void {
    const tracks = this.#tracks
    let kept = 0
    for (const track of tracks) {
      if (track.cursor.read(code, start, end, path)) tracks[kept++] = track
      else this.#finish(track, this.#search.report)
    }
    if (kept < tracks.length) tracks.length = kept
  }

  #finish({ alignment, cursor, isBoundedBefore }: Track, report: MatchSink['report']): void {
    const piece = pieceOf(alignment, this.#view, Number(isBoundedBefore) + Number(cursor.isBounded))
    if (piece && (!this.#isOriginal || piece.isWhole || alignment.leet > 0)) report(piece)
  }

  #follow(seed: number, data: Int32Array, at: number): void {
    const { index } = this.#search
    for (let place = index.find(seed); place; place = index.find(seed, place)) {
      const pattern = index.patternAt(place)
      const entry = index.entryAt(place)
      const isLast = entry === (pattern.direction > 0 ? pattern.skeleton.last : pattern.skeleton.first)
      const isCrowded = this.#trackCount(pattern) >= MOST_TRACKS_A_PATTERN
      if ((isCrowded && !isLast) || this.#isFollowed(pattern, entry, isLast)) continue
      const alignment = new Alignment(pattern)
      const back = new Cursor(alignment, entry, -pattern.direction, this.#table, data[at + 1])
      this.#readBack(data, at, back)
      if (alignment.matched < SEED_LENGTH) continue
      if (isCrowded) this.#search.retrace(alignment.matched)
      const cursor = new Cursor(alignment, entry + pattern.direction, pattern.direction, this.#table, data[at + 1])
      this.#tracks.push({ alignment, cursor, isBoundedBefore: back.isBounded })
    }
  }

  #isFollowed(pattern: Pattern, entry: number, isLast: boolean): boolean {
    for (const { alignment, cursor } of this.#tracks) {
      if (alignment.pattern !== pattern) continue
      const isHere = cursor.missed === 0 && cursor.entry === entry + pattern.direction
      // A track that came here through a typo may hide an exact copy, which the last seed would find.
      if (isHere && !(isLast && alignment.typos > 0)) return true
    }
    return false
  }

  #trackCount(pattern: Pattern): number {
    let count = 0
    for (const { alignment } of this.#tracks) if (alignment.pattern === pattern) count++
    return count
  }

  /** From integer `at` of the block backwards, into the history, for as long as the reader wants. */
  #readBack(data: Int32Array, at: number, reader: Pick<Cursor, 'read'>): void {
    const earliest = Math.max(at - HISTORY, -this.#written - WIDTH)
    for (let i = at; i > earliest; i -= WIDTH) {
      const source = i < 0 ? this.#history : data
      const slot = i < 0 ? (this.#written + i) & (HISTORY - 1) : i
      if (!reader.read(source[slot], source[slot + 1], source[slot + 2], source[slot + 3])) return
    }
    reader.read(BREAK, 0, 0, 0)
  }

  heldFrom(now: number): number {
    let earliest = Number.POSITIVE_INFINITY
    for (const track of this.#tracks) {
      if (isPromising(track, now)) earliest = Math.min(earliest, track.alignment.start)
      else if (track.previewed !== track.alignment.matched && isStalled(track, now)) {
        track.previewed = track.alignment.matched
        this.#finish(track, this.#search.preview)
      }
    }
    return earliest
  }

  /**
   * Where the text's last few characters begin, if they open a word and `isOpening` knows their seed. They are too few to
   * seed a match, but three characters of a PIN are most of it.
   */
  unseededFrom(isOpening: (seed: number) => boolean): number {
    let [seed, count, start, earliest] = [0, 0, Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY]
    let separators = 0
    const read = (code: number, at: number): boolean => {
      if (code === PADDING) return true
      if (count > 0 && !continuesWord(code) && isOpening(seed)) earliest = start
      const digit = code === BREAK ? 0 : seedDigit(fold(code))
      if (!digit) return ++separators <= 2 * SEED_LENGTH
      seed |= digit << (5 * count++)
      start = at
      return count < SEED_LENGTH
    }
    this.#readBack(this.#history, -WIDTH, { read })
    return earliest
  }
}
