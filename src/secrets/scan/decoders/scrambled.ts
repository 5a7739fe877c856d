import { isLower, isUpper } from '../../characters.js'
import { type Cipher, PLAIN, ROT47_TABLE, ROTATIONS } from '../ciphers.js'
import { Decoder, Outlet, type Reader } from '../outlet.js'
import { BREAK, HAS_ESCAPE, SPACE, Symbols, WIDTH } from '../symbols.js'
import { isPrintable, RADIXES, type Radix } from './radixes.js'

const SHORTEST = 14 * WIDTH
const LONGEST = 8192 * WIDTH
/** How much of a word is looked at to decide what it is. */
const OPENING = 96 * WIDTH
/** With some 30 ways to try a word, fewer bytes would be text by chance. */
const PROOF_BYTES = 10
const PROOF_ESCAPES = 4
const ESCAPE = /%[\da-f]{2}|&#\d+;|&#x[\da-f]+;|\\x[\da-f]{2}|\\u[\da-f]{4}/gi

const REVERSED_PERCENT = /(?<![%\da-f])(?:[\da-f]{2}%){4}/i

interface Transform {
  table: Uint8Array
  isReversed: boolean
}

const transform = ({ table }: Pick<Cipher, 'table'>, isReversed = false): Transform => ({ table, isReversed })
const UNCHANGED = transform(PLAIN)
const REVERSED = transform(PLAIN, true)
const ROT47 = transform({ table: ROT47_TABLE })
const TRANSFORMS = [...ROTATIONS.map((cipher) => transform(cipher)), REVERSED, transform(ROTATIONS[12], true)]

function codeAt({ data, size }: Symbols, i: number, { table, isReversed }: Transform): number {
  const code = data[isReversed ? size - WIDTH - i : i]
  return code < 128 ? table[code] : code
}

function opensWithText(word: Symbols, { values, bits }: Radix, how: Transform): boolean {
  let window = 0
  let held = 0
  let bytes = 0
  for (let i = 0; i < word.size && bytes < PROOF_BYTES; i += WIDTH) {
    const code = codeAt(word, i, how)
    const value = code < 128 ? values[code] : -1
    if (value < 0 && held + bytes === 0 && !isLower(code) && !isUpper(code)) continue
    if (value < 0) return false
    window = ((window << bits) | value) & 0xffff
    held += bits
    if (held < 8) continue
    held -= 8
    if (!isPrintable((window >> held) & 255)) return false
    bytes++
  }
  return bytes === PROOF_BYTES
}

function openingOf(word: Symbols, how: Transform): string {
  let opening = ''
  for (let i = 0; i < Math.min(word.size, OPENING); i += WIDTH) opening += String.fromCharCode(codeAt(word, i, how))
  return opening
}

const escapesIn = (word: Symbols, how: Transform): number => openingOf(word, how).match(ESCAPE)?.length ?? 0

/** What rotation and reversal keep of a word: the kinds of letters in it, and the marks that open escapes. */
function survey({ data, size }: Symbols): { radix: Radix; marks: number } {
  let [upper, lower, distinct, marks] = [0, 0, 0, 0]
  for (let i = 0; i < Math.min(size, OPENING); i += WIDTH) {
    const code = data[i]
    if (isUpper(code)) upper |= 1 << (code & 31)
    else if (isLower(code)) lower |= 1 << (code & 31)
    else if (code === 0x25 || code === 0x23 || code === 0x5c) marks++
  }
  for (let letters = upper | lower; letters; letters &= letters - 1) distinct++
  const [base64, base32, lowerBase32, hex] = RADIXES
  return { radix: distinct <= 6 ? hex : upper && lower ? base64 : upper ? base32 : lowerBase32, marks }
}

/**
 * Finds encoded words that were then reversed or rotated. A secret that was itself reversed or rotated needs none of
 * this: the matcher knows those forms.
 */
export class ScrambledDecoder extends Decoder {
  protected readonly outlets: Outlet[]
  readonly #word = new Symbols()
  readonly #seeks: 'escapes' | 'digits'

  /** Cleaning would undo half of a reversed or rotated word's escapes, so those are looked for before it. */
  constructor(reader: Reader, seeks: 'escapes' | 'digits') {
    super()
    this.#seeks = seeks
    this.outlets = [new Outlet('rot-n', reader), new Outlet('reversed', reader)]
  }

  protected read(block: Symbols): void {
    const { data, size } = block
    const word = this.#word
    let from = 0
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      if (code > SPACE && code !== BREAK && code !== 0x22 && word.size + i - from < LONGEST) continue
      if (word.size + i - from >= SHORTEST) {
        word.copy(block, from, i)
        if (this.#seeks === 'digits') this.#tryDigits()
        else if (word.seen & HAS_ESCAPE) this.#tryEscapes()
      }
      word.clear()
      from = i + WIDTH
    }
    word.copy(block, from, size)
  }

  #tryEscapes(): void {
    const word = this.#word
    const { marks } = survey(word)
    if (marks < PROOF_ESCAPES) return
    // Percent escapes read backwards are mostly escapes again, one place over.
    if (REVERSED_PERCENT.test(openingOf(word, UNCHANGED))) this.#emit(REVERSED)
    if (escapesIn(word, UNCHANGED) >= marks - 1) return
    const counts = [UNCHANGED, ...TRANSFORMS].map((how) => escapesIn(word, how))
    const best = counts.indexOf(Math.max(...counts))
    if (best > 0 && counts[best] >= PROOF_ESCAPES) this.#emit(TRANSFORMS[best - 1])
  }

  #tryDigits(): void {
    const word = this.#word
    const { radix } = survey(word)
    if (opensWithText(word, radix, UNCHANGED)) return
    for (const how of TRANSFORMS) if (opensWithText(word, radix, how)) this.#emit(how)
    if (RADIXES.some((each) => opensWithText(word, each, ROT47))) this.#emit(ROT47)
  }

  #emit(how: Transform): void {
    const { data, size } = this.#word
    const outlet = this.outlets[Number(how.isReversed)]
    for (let i = 0; i < size; i += WIDTH) {
      const at = how.isReversed ? size - WIDTH - i : i
      outlet.emit(codeAt(this.#word, i, how), data[at + 1], data[at + 2], data[at + 3])
    }
    outlet.close()
  }
}
