import type { Span } from '../../core/span.js'
import { continuesWord, fold, isLower, isUpper, LEET_FOLD, lowerCase } from '../characters.js'
import { codeAt, type Pattern } from './patterns.js'
import { BREAK, PADDING, REACH } from './symbols.js'

/** What a stretch of text and a pattern have in common so far. */
export class Alignment {
  start = Number.POSITIVE_INFINITY
  end = 0
  /** The lowest and highest entries matched. */
  from = Number.POSITIVE_INFINITY
  to = -1
  matched = 0
  exactBits = 0
  foldedBits = 0
  scatteredBits = 0
  // The counts below leave out the secret's public parts.
  typos = 0
  recased = 0
  /** Letters written as digits or symbols. */
  leet = 0
  /** Characters that only share a class, such as `l` for `i`, or a letter for the digit that looks like it. */
  strays = 0
  /** Separators that the secret lacks, and places where there could have been one. */
  splits = 0
  joints = 0
  /** Whether the symbols at each end were there too. */
  hasEdges = true
  readonly paths: number[] = []

  constructor(readonly pattern: Pattern) {}

  cover(start: number, end: number): void {
    if (start < this.start) this.start = start
    if (end > this.end) this.end = end
  }

  add(entry: number, code: number, path: number): void {
    const { exactBits, foldedBits, scatteredBits } = this.pattern.skeleton
    this.matched++
    if (entry < this.from) this.from = entry
    if (entry > this.to) this.to = entry
    this.exactBits += exactBits[entry]
    this.foldedBits += foldedBits[entry]
    this.scatteredBits += scatteredBits[entry]
    if (path && !this.paths.includes(path)) this.paths.push(path)

    const expected = codeAt(this.pattern, entry)
    if (code === expected || exactBits[entry] === 0) return
    if (lowerCase(code) === lowerCase(expected)) this.recased++
    else if ((isLower(expected) || isUpper(expected)) && !isLower(code) && !isUpper(code)) this.leet++
    else this.strays++
  }
}

/** A typo may add, drop or change up to this many characters in a row. */
const LONGEST_TYPO = 2
const EDGE_SLACK = 6

/** Extends an alignment in one direction, a symbol at a time, across separators and small typos. */
export class Cursor {
  /** The pattern's next entry to match. */
  entry: number
  /** Symbols read since the last match that did not fit. */
  missed = 0
  /** Whether a word ends at the last match. */
  isBounded = true
  /** Where in the original text the last match was. */
  position: number
  readonly #alignment: Alignment
  readonly #step: number
  readonly #table: Uint8Array
  #separators = 0
  #edgeMatched = 0
  #hasMatched: boolean
  #missedCode = 0
  #missedPath = 0
  /** The span before the last separator or typo, and the symbols matched since. */
  #firm: Span | undefined
  #sinceFirm = 0
  #isInWord = false

  constructor(alignment: Alignment, entry: number, step: number, table: Uint8Array, position: number) {
    this.#alignment = alignment
    this.entry = entry
    this.#step = step
    this.#table = table
    this.position = position
    this.#hasMatched = alignment.matched > 0
  }

  /** False once nothing further can belong to the alignment. */
  read(code: number, start: number, end: number, path: number): boolean {
    const alignment = this.#alignment
    const { codes, first, last } = alignment.pattern.skeleton
    const isNeighbour = this.#separators === 0 && this.missed === 0
    if (code === PADDING) {
      if (isNeighbour && this.#hasMatched && start === alignment.end) alignment.cover(start, end)
      return true
    }
    if (code === BREAK || Math.abs(start - this.position) > REACH) return this.#stop()
    const isPastSecret = this.#step > 0 ? this.entry > last + 1 : this.entry < first - 1
    if (isNeighbour) this.#isInWord = continuesWord(code)
    if (isNeighbour && !isPastSecret) this.isBounded = !this.#isInWord
    if (this.entry < 0 || this.entry >= codes.length) return this.#readEdge(code, start, end)

    const folded = fold(code, this.#table)
    if (folded === 0) {
      this.#separators++
      return true
    }
    const isAfterGap = this.#separators > 0 || this.missed > 0
    if (this.missed === 0 && this.#fits(this.entry, folded)) this.#countJoint()
    else if (!this.#resume(folded)) {
      this.#missedCode = code
      this.#missedPath = path
      return ++this.missed <= LONGEST_TYPO + 1 || this.#stop()
    }
    if (isAfterGap && this.#hasMatched) {
      this.#firm = { start: alignment.start, end: alignment.end }
      this.#sinceFirm = 0
    }
    this.#sinceFirm++
    this.#isInWord = false
    alignment.add(this.entry, code, path)
    alignment.cover(start, end)
    this.entry += this.#step
    this.position = start
    this.missed = this.#separators = 0
    this.#hasMatched = true
    if (!isPastSecret) this.isBounded = true
    return true
  }

  #fits(entry: number, folded: number): boolean {
    const { pattern } = this.#alignment
    return entry >= 0 && entry < pattern.skeleton.codes.length && fold(codeAt(pattern, entry), LEET_FOLD) === folded
  }

  #countJoint(): void {
    const { followsSeparator, first, last } = this.#alignment.pattern.skeleton
    const later = this.#step > 0 ? this.entry : this.entry + 1
    if (!this.#hasMatched || later <= first || later > last || followsSeparator[later]) return
    this.#alignment.joints++
    if (this.#separators) this.#alignment.splits++
  }

  /** After a typo, two symbols in a row must fit again; or the pattern's very last, after one changed character. */
  #resume(folded: number): boolean {
    if (this.missed === 0) return false
    const alignment = this.#alignment
    const { codes, exactBits } = alignment.pattern.skeleton
    const step = this.#step
    const previous = fold(this.#missedCode, this.#table)
    const isFinal = this.missed === 1 && this.entry + step === (step > 0 ? codes.length - 1 : 0)
    for (let dropped = 0; dropped <= LONGEST_TYPO; dropped++) {
      const entry = this.entry + dropped * step
      const isPair = this.#fits(entry, previous)
      if (!(isPair || (isFinal && dropped === 0 && !this.#separators)) || !this.#fits(entry + step, folded)) continue
      if (exactBits[this.entry] > 0) alignment.typos++
      if (isPair) alignment.add(entry, this.#missedCode, this.#missedPath)
      this.entry = entry + step
      return true
    }
    return false
  }

  get #edge(): string {
    const { lead, tail } = this.#alignment.pattern.skeleton
    return this.#step > 0 ? tail : lead
  }

  /** Takes in the symbols that the secret begins or ends with, so that they are redacted too. */
  #readEdge(code: number, start: number, end: number): boolean {
    if (code === this.#edge.charCodeAt(this.#edgeMatched)) {
      this.#alignment.cover(start, end)
      this.position = start
      this.#separators = 1
      return ++this.#edgeMatched < this.#edge.length
    }
    const mayFollow = this.#alignment.splits > 0 && !continuesWord(code) && ++this.#separators <= EDGE_SLACK
    return (this.#edge !== '' && mayFollow) || this.#stop()
  }

  #stop(): false {
    // One time in 26, the next word happens to open with the letter that was due. It is no part of the leak.
    const isChance = this.#isInWord && this.#sinceFirm <= 2
    if (this.#firm && isChance) Object.assign(this.#alignment, this.#firm)
    if (this.#edgeMatched < this.#edge.length) this.#alignment.hasEdges = false
    return false
  }
}
