import { continuesWord, lowerCase } from '../characters.js'
import type { Literal } from './patterns.js'
import { type Piece, pathEncodings } from './piece.js'
import { BREAK, PADDING, REACH, SPACE, type Stage, type Symbols, WIDTH } from './symbols.js'

interface Attempt {
  literal: Literal
  matched: number
  start: number
  end: number
  paths: Set<number>
  isRecased: boolean
}

/** What sets a word apart from its sentence. */
const MARKS = new Set([...'"\'`*:=[(>'].map((mark) => mark.charCodeAt(0)))
const APOSTROPHE = 0x27

/** Finds, as whole words in any case, the secrets that are too short or too common for the matcher. */
export class LiteralMatcher implements Stage {
  readonly #literals: readonly Literal[]
  readonly #report: (piece: Piece) => void
  #attempts: Attempt[] = []
  #previous = BREAK
  #previousVisible = BREAK

  constructor(literals: readonly Literal[], report: (piece: Piece) => void) {
    this.#literals = literals
    this.#report = report
  }

  write({ data, size }: Symbols): void {
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      if (code === PADDING) continue
      const lower = lowerCase(code)
      for (const literal of this.#literals) {
        if (lowerCase(literal.text.charCodeAt(0)) !== lower || !this.#mayOpen(literal)) continue
        this.#attempts.push({ literal, matched: 0, start: data[i + 1], end: 0, paths: new Set(), isRecased: false })
      }
      if (this.#attempts.length) this.#attempts = this.#attempts.filter((attempt) => this.#advance(attempt, data, i))
      // The `t` of "don't" is no word.
      if (code !== APOSTROPHE || !continuesWord(this.#previous)) {
        this.#previous = code
        if (code > SPACE) this.#previousVisible = code
      }
    }
  }

  #mayOpen({ text, isCommon }: Literal): boolean {
    if (continuesWord(text.charCodeAt(0)) && continuesWord(this.#previous)) return false
    return !isCommon || this.#previousVisible === BREAK || MARKS.has(this.#previousVisible)
  }

  #advance(attempt: Attempt, data: Int32Array, i: number): boolean {
    const { literal, matched, start, end, paths, isRecased } = attempt
    const { text, secret, isCommon } = literal
    const code = data[i]
    if (matched < text.length) {
      attempt.matched++
      attempt.end = data[i + 2]
      attempt.isRecased ||= code !== text.charCodeAt(matched)
      paths.add(data[i + 3])
      return lowerCase(code) === lowerCase(text.charCodeAt(matched))
    }
    const runsOn = continuesWord(code) && continuesWord(text.charCodeAt(matched - 1))
    if (!runsOn && !(isCommon && (code === SPACE || code === 0x2c))) {
      const encodings = [...pathEncodings([...paths]), ...(isRecased ? ['case'] : [])]
      const whole = { from: 0, to: secret.shape.bits.length, isWord: true, isWhole: true, isCertain: true }
      this.#report({
        secretIndex: secret.index,
        secretLength: secret.length,
        start,
        end,
        score: secret.bits,
        gain: 0,
        encodings,
        ...whole,
      })
    }
    return false
  }

  heldFrom(now: number): number {
    return this.#attempts.find(({ end }) => now - end <= REACH)?.start ?? Number.POSITIVE_INFINITY
  }
}
