// Llama 4 and Llama 3.2 write calls as a Python list: [get_weather(city="Oslo", days=2)]

import { MAX_NESTING } from '../../core/json.js'

const NAME = /\s*([A-Za-z_][\w.-]*)/y
const NUMBER = /\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)/iy
const QUOTE = /\s*("""|'''|"|')/y
const PUNCTUATION = /\s*([[\]{}(),:=])/y
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|(.))/gs
const ESCAPED: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '', '\\': '\\', '"': '"', "'": "'" }

export const PYTHON_CONSTANTS: ReadonlyMap<string, unknown> = new Map(
  Object.entries({ True: true, False: false, None: null, true: true, false: false, null: null }),
)

export interface NamedArguments {
  name: string
  arguments: Record<string, unknown>
}

/** Thrown and caught inside this file. One instance serves, since a stack trace for each failure would be slow. */
const NOT_CALLS = new Error('not a list of calls')

/** Reads literals only. Nothing is evaluated. */
class Parser {
  offset = 0

  constructor(readonly text: string) {}

  calls(): NamedArguments[] {
    this.#expect('[')
    return this.#items(']', () => {
      const name = this.#name()
      this.#expect('(')
      const entries = this.#items(')', () => this.#entry(this.#name(), '=', 1))
      return { name, arguments: Object.fromEntries(entries) }
    })
  }

  #value(depth: number): unknown {
    if (depth > MAX_NESTING) throw NOT_CALLS
    const inner = (): unknown => this.#value(depth + 1)
    if (this.#accept('[')) return this.#items(']', inner)
    if (this.#accept('(')) return this.#items(')', inner)
    if (this.#accept('{'))
      return Object.fromEntries(this.#items('}', () => this.#entry(String(inner()), ':', depth + 1)))
    const quote = this.#match(QUOTE)
    if (quote) return this.#string(quote)
    const number = this.#match(NUMBER)
    if (number) return Number(number)
    const name = this.#name()
    if (!PYTHON_CONSTANTS.has(name)) throw NOT_CALLS
    return PYTHON_CONSTANTS.get(name)
  }

  #string(quote: string): string {
    const { text, offset: start } = this
    let end = start
    while (end < text.length && !text.startsWith(quote, end)) end += text[end] === '\\' ? 2 : 1
    if (end >= text.length) throw NOT_CALLS
    this.offset = end + quote.length
    return text.slice(start, end).replace(ESCAPE, (written, byte, unit, point, letter) => {
      return letter ? (ESCAPED[letter] ?? written) : String.fromCodePoint(Number.parseInt(byte ?? unit ?? point, 16))
    })
  }

  #entry(key: string, separator: string, depth: number): [string, unknown] {
    this.#expect(separator)
    return [key, this.#value(depth)]
  }

  #items<T>(closer: string, item: () => T): T[] {
    const items: T[] = []
    while (!this.#accept(closer)) {
      items.push(item())
      if (this.#accept(',')) continue
      this.#expect(closer)
      break
    }
    return items
  }

  #name(): string {
    const name = this.#match(NAME)
    if (!name) throw NOT_CALLS
    return name
  }

  #expect(mark: string): void {
    if (!this.#accept(mark)) throw NOT_CALLS
  }

  #accept(mark: string): boolean {
    const { offset } = this
    if (this.#match(PUNCTUATION) === mark) return true
    this.offset = offset
    return false
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset
    const found = pattern.exec(this.text)?.[1]
    if (found) this.offset = pattern.lastIndex
    return found
  }
}

/** The list of calls at the start of `text`, and how much of the text it takes. */
export function leadingPythonCalls(text: string): { values: NamedArguments[]; length: number } | undefined {
  const parser = new Parser(text)
  try {
    const values = parser.calls()
    return values.length ? { values, length: parser.offset } : undefined
  } catch (error) {
    if (error === NOT_CALLS) return undefined
    throw error
  }
}
