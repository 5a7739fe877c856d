import { SPELLED } from '../../spelling.js'
import { Outlet, type Reader } from '../outlet.js'
import { GAP, hashOf, type Word, type WordReader } from './words.js'

const DIGIT_NAMES = new Map(
  [...SPELLED].filter(([, digit]) => /\d/.test(digit)).map(([name, digit]) => [hashOf(name), digit.charCodeAt(0)]),
)

/** Reads the first character of every word, of every line and of every sentence. */
export class AcrosticReader implements WordReader {
  readonly outlets: Outlet[]
  /** What came before a list number, which the next word inherits. */
  #carried = 0

  constructor(reader: Reader) {
    this.outlets = [0, 1, 2].map(() => new Outlet('acrostic', reader))
  }

  read(word: Word): void {
    const gap = word.gap | this.#carried
    const isListNumber =
      gap & GAP.line && !this.#carried && word.digits === word.length && (word.after === 0x2e || word.after === 0x29)
    this.#carried = isListNumber ? gap : 0
    if (isListNumber || gap === GAP.apostrophe) return

    const [words, lines, sentences] = this.outlets
    const { codes, start, end, path } = word
    if (gap & (GAP.sentence | GAP.line | GAP.colon)) words.space()
    words.emit(codes[0], start, end, path)

    // A short word counts as an acrostic only if it starts a paragraph, or follows a colon.
    const isOpening = gap & GAP.paragraph || (gap & GAP.colon && gap & GAP.line)
    if (isOpening) lines.space()
    if (isOpening || gap & GAP.colon) sentences.space()
    const initial = DIGIT_NAMES.get(word.hash)
    if (gap & GAP.line) lines.emit(initial ?? codes[0], start, end, path)
    if (gap & GAP.line || (gap & (GAP.sentence | GAP.colon) && gap & GAP.space))
      sentences.emit(codes[0], start, end, path)
  }

  reset(): void {
    this.#carried = 0
  }
}
