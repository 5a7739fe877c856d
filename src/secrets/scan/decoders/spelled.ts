import { isLower, lowerCase } from '../../characters.js'
import { FUNCTION_WORDS } from '../../english.js'
import { SPELLED } from '../../spelling.js'
import { Outlet, type Reader } from '../outlet.js'
import { NEWLINE } from '../symbols.js'
import { GAP, hashOf, type Word, type WordReader } from './words.js'

const hashes = (words: Iterable<string>): Set<number> => new Set(Array.from(words, hashOf))

const NAMED = new Map(Array.from(SPELLED, ([name, character]) => [hashOf(name), character.charCodeAt(0)]))
const CAPITAL = hashes(['capital', 'uppercase', 'upper', 'cap'])
const MODIFIERS = hashes(['lowercase', 'lower', 'small', 'case', 'digit', 'number', 'ray', 'sign', 'mark'])
/** As in "B as in Bravo", where the second word repeats the first. */
const EXAMPLE = hashes(['in', 'for', 'like'])
const LABELS = hashes(['position', 'pos', 'index', 'character', 'char', 'letter', 'part', 'piece', 'step', 'line'])
const FILLERS = hashes([...FUNCTION_WORDS, 'com', 'www', 'png', 'key', 'bit', 'end'])
const LONGEST_PIECE = 3

/**
 * Collects what is spelled out among other words. One reading takes single characters and their names. The other takes
 * pieces of up to three characters, which are too short to be matched where they stand.
 */
export class SpellingReader implements WordReader {
  readonly outlets: Outlet[]
  #isCapital = false
  #last = 0
  /** The latest number in a numbered list. */
  #counter = 0

  constructor(spelled: Reader, pieces: Reader) {
    this.outlets = [new Outlet('spelled', spelled), new Outlet('short-pieces', pieces)]
  }

  read(word: Word): void {
    if (word.gap === GAP.apostrophe || this.#isLabel(word)) return
    const { hash, length, codes, start, end, path } = word
    const [spelled, pieces] = this.outlets
    if (length === 1 || (length <= LONGEST_PIECE && !FILLERS.has(hash))) {
      for (let i = 0; i < length; i++) pieces.emit(codes[i], start, end, path)
      pieces.space()
    }
    const code = length === 1 ? codes[0] : NAMED.get(hash)
    if (code === undefined) {
      if (CAPITAL.has(hash)) this.#isCapital = true
      else if (!MODIFIERS.has(hash)) spelled.space()
      return
    }
    if (length > 1 && code === this.#last && EXAMPLE.has(word.previousHash)) return
    spelled.emit(this.#isCapital && isLower(code) ? code - 32 : code, start, end, path)
    this.#isCapital = false
    this.#last = lowerCase(code)
  }

  /** A number that counts the characters, and is not one of them. */
  #isLabel(word: Word): boolean {
    if (word.digits === 0) return false
    if (word.length > 2 && word.digits === word.length - 2) return /^\d+(st|nd|rd|th)$/.test(word.text)
    const value = word.numberIn(10)
    if (Number.isNaN(value) || word.after === NEWLINE) return false
    const isNext = value <= 1 || value === this.#counter + 1
    const isMarked = word.gap & GAP.line || '.):=]'.includes(String.fromCharCode(word.after))
    if (!(isNext && isMarked) && !LABELS.has(word.previousHash)) return false
    this.#counter = value
    return true
  }

  reset(): void {
    this.#isCapital = false
    this.#last = this.#counter = 0
  }
}
