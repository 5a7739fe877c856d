import { TriplineError } from '../../core/errors.js'
import { MAX_INFLATED } from './decoders/compressed.js'
import { Matcher } from './matcher.js'
import type { Literal } from './patterns.js'
import type { Piece } from './piece.js'
import { readingsOf } from './readings.js'
import type { SeedIndex } from './seed-index.js'
import { BREAK, type Stage, Symbols } from './symbols.js'

export const MAX_TEXT_LENGTH = 16 * 2 ** 20
/** Small enough that a block and all that is decoded from it stay in the processor's cache. */
const BLOCK_LENGTH = 8192
/**
 * A secret that repeats itself ends a copy at every period of a text that repeats likewise, and each is followed back to
 * its start. Together they may have `most` characters, and `each` for one of the text.
 */
const RETRACING = { most: 2 ** 19, each: 4 }

/** What a scanner looks for, in the form that the matchers read. */
export interface SearchTargets {
  index: SeedIndex
  literals: readonly Literal[]
}

/** One text's way through all the readings. Whole texts and streams both take it, so they cannot disagree. */
export class Pass {
  /** How much text has been read. */
  length = 0
  pieces: Piece[] = []
  /** For a stream to take. They come again among `pieces`. */
  readonly previews: Piece[] = []
  #retraced = 0
  readonly #inflation = { left: MAX_INFLATED }
  readonly #block = new Symbols()
  readonly #matcher: Matcher
  readonly #readings: Stage

  constructor(targets: SearchTargets) {
    const context = {
      ...targets,
      inflation: this.#inflation,
      report: (piece: Piece): void => void this.pieces.push(piece),
      preview: (piece: Piece): void => void this.previews.push(piece),
      retrace: (characters: number): void => {
        this.#retraced += characters
      },
    }
    this.#matcher = new Matcher(context, 'running', 'cleaned')
    this.#readings = readingsOf(context, this.#matcher)
  }

  read(text: string, { isLast = false } = {}): void {
    if (typeof text !== 'string') throw new TriplineError('bad-input', 'the text to scan must be a string')
    if (this.length + text.length > MAX_TEXT_LENGTH) {
      throw new TriplineError('too-long', `the text to scan is longer than ${MAX_TEXT_LENGTH} characters`)
    }
    const block = this.#block
    for (let from = 0; from === 0 || from < text.length; from += BLOCK_LENGTH) {
      const to = Math.min(text.length, from + BLOCK_LENGTH)
      block.pushOriginal(text.slice(from, to), this.length + from)
      if (isLast && to === text.length) block.push(BREAK, this.length + to, this.length + to, 0)
      if (block.size) this.#readings.write(block)
      block.clear()
      if (this.#retraced > RETRACING.most + RETRACING.each * (this.length + to))
        throw new TriplineError(
          'too-long',
          'the text and a secret repeat the same few characters too often to be scanned',
        )
    }
    this.length += text.length
  }

  /** Makes the pass ready for another text, which is cheaper than building a new one. */
  restart(): void {
    this.length = 0
    this.pieces = []
    this.#retraced = 0
    this.#inflation.left = MAX_INFLATED
  }

  heldFrom(isOpening: (seed: number) => boolean): number {
    return Math.min(this.length, this.#readings.heldFrom(this.length), this.#matcher.unseededFrom(isOpening))
  }
}
