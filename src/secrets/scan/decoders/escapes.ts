import { lazyPackage } from '../../../core/lazy.js'
import { extendPath, HAS_ESCAPE, REACH, SPACE, type Stage, Symbols, stepId, WIDTH } from '../symbols.js'

const entities = lazyPackage<typeof import('entities/decode')>('entities/decode')

const character = (digits: string, radix: number): string | undefined => {
  const point = Number.parseInt(digits, radix)
  return point <= 0x10ffff ? String.fromCodePoint(point) : undefined
}
function utf8(escaped: string): string | undefined {
  // Most are one byte, and a Buffer costs ten times as much.
  if (escaped.length <= 4) return character(escaped.slice(-2), 16)
  return Buffer.from(escaped.replace(/%|\\x/g, ''), 'hex').toString()
}
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t' }

const SHORT_ESCAPES = new Set([...'nrt\\/"'].map((letter) => `\\${letter}`))
const HEX = '[\\da-fA-F]'

/** One UTF-8 sequence, with `mark` before each byte. */
function bytes(mark: string): string {
  const tail = `(?:${mark}[89abAB]${HEX})`
  return `${mark}(?:[0-7]${HEX}|[cdCD]${HEX}${tail}|[eE]${HEX}${tail}{2}|[fF][0-4]${tail}{3})`
}

interface Syntax {
  step: number
  /** The most characters that an escape takes. */
  longest: number
  pattern: RegExp
  decode(match: RegExpExecArray): string | undefined
}

const PERCENT: Syntax = {
  step: stepId('percent'),
  longest: 12,
  pattern: new RegExp(`^(?:${bytes('%')}|%u(${HEX}{4}))`),
  decode: ([whole, unit]) => (unit ? character(unit, 16) : utf8(whole)),
}

const HTML: Syntax = {
  step: stepId('html'),
  longest: 18,
  pattern: /^&(?:#x([\da-f]{1,8});?|#(\d{1,9});?|[a-z][a-z\d]+;)/i,
  decode([whole, hex, decimal]): string | undefined {
    if (hex || decimal) return character(hex ?? decimal, hex ? 16 : 10)
    const text = entities().decodeHTMLStrict(whole)
    return text === whole ? undefined : text
  },
}

/** JSON's escapes, and those of the languages that resemble it. */
const BACKSLASH: Syntax = {
  step: stepId('json'),
  longest: 16,
  pattern: new RegExp(
    `^(?:${bytes('\\\\x')}|\\\\(?:u\\{(${HEX}{1,6})\\}|U(000${HEX}{5})|u(${HEX}{4})|x(${HEX}{2})|([0-3][0-7]{2})|([nrt\\\\/"'_*-])))`,
  ),
  decode([whole, braced, long, unit, byte, octal, single]): string | undefined {
    if (single) return CONTROLS[single] ?? single
    if (octal) return character(octal, 8)
    const hex = braced ?? long ?? unit ?? byte
    return hex ? character(hex, 16) : utf8(whole)
  },
}

const syntaxFor = (code: number): Syntax | undefined =>
  code === 0x25 ? PERCENT : code === 0x26 ? HTML : code === 0x5c ? BACKSLASH : undefined

/** The characters from `at` that an escape could take. Undefined if the block ends before that is known. */
function textAhead({ data, size }: Symbols, at: number, longest: number): string | undefined {
  let text = ''
  for (let i = at; text.length < longest; i += WIDTH) {
    if (i === size) return undefined
    if (data[i] <= SPACE || data[i] > 127) break
    text += String.fromCharCode(data[i])
    if (text.length === 2 && SHORT_ESCAPES.has(text)) break
  }
  return text
}

/** Undoes one layer of percent, HTML and backslash escapes. */
export class Unescaper implements Stage {
  readonly #next: Stage
  readonly #out = new Symbols()
  /** From an escape that a chunk may have cut short. */
  #waiting = new Symbols()
  #spare = new Symbols()

  constructor(next: Stage) {
    this.#next = next
  }

  write(block: Symbols): void {
    if (!(block.seen & HAS_ESCAPE || this.#waiting.size)) {
      this.#next.write(block)
      return
    }
    let input = block
    if (this.#waiting.size) {
      input = this.#waiting
      input.copy(block, 0, block.size)
    }
    const done = this.#unescape(input)
    if (this.#out.size) this.#next.write(this.#out)
    else if (done > 0) this.#next.write(input)
    this.#out.clear()
    this.#spare.copy(input, done, input.size)
    this.#waiting.clear()
    ;[this.#waiting, this.#spare] = [this.#spare, this.#waiting]
  }

  /** Returns how far it got. If that is all the way and nothing changed, it copies nothing. */
  #unescape(input: Symbols): number {
    const { data, size } = input
    let copied = 0
    let i = 0
    for (; i < size; i += WIDTH) {
      const syntax = syntaxFor(data[i])
      if (!syntax) continue
      const ahead = textAhead(input, i, syntax.longest)
      if (ahead === undefined) break
      const match = syntax.pattern.exec(ahead)
      const text = match && syntax.decode(match)
      if (!text) continue
      const last = i + (match[0].length - 1) * WIDTH
      this.#out.copy(input, copied, i)
      this.#out.pushText(text, data[i + 1], data[last + 2], extendPath(data[i + 3], syntax.step))
      copied = last + WIDTH
      i = last
    }
    if (copied > 0 || i < size) this.#out.copy(input, copied, i)
    return i
  }

  heldFrom(now: number): number {
    const { data, size } = this.#waiting
    const isWaiting = size > 0 && now - data[size - WIDTH + 2] <= REACH
    return Math.min(isWaiting ? data[1] : Number.POSITIVE_INFINITY, this.#next.heldFrom(now))
  }
}
