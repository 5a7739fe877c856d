import { REDACTED } from './redact.js'

const MARK = REDACTED.replace(/[[\]]/g, '\\$&')
const TOKEN = new RegExp(String.raw`\\.?|"|[\d.eE+-]*(?:${MARK}[\d.eE+-]*)+|[{}[\]]`, 'gs')
const OPEN_NUMBER = new RegExp(String.raw`(?:[\d.+-]|(?<=\d)[eE]|${MARK})*$`)
const LONGEST_NUMBER = 256
/** JSON opens a reply, or a line of it. */
const BEFORE_JSON = /(?:^|\n)[ \t]*$/

/** Keeps a reply that is JSON valid, by making a string of each number that has a redaction in it. */
export class JsonMarks {
  held = ''
  #before = ''
  #depth = 0
  #isInString = false

  /** Gives the text that may leave. A number waits until it is whole. */
  push(given: string, isLast = false): string {
    const all = this.held + given
    const opens = this.#depth > 0 || /[{[]/.test(all)
    const open = isLast || !opens ? '' : (/\\+$/.exec(all.slice(-LONGEST_NUMBER))?.[0] ?? this.#openNumber(all))
    const text = all.slice(0, all.length - open.length)
    this.held = open
    const result = opens ? text.replace(TOKEN, (token, at: number) => this.#next(token, text, at)) : text
    this.#before = (this.#before + text).slice(-16)
    return result
  }

  #openNumber(text: string): string {
    return OPEN_NUMBER.exec(text.slice(-LONGEST_NUMBER))?.[0] ?? ''
  }

  #next(token: string, text: string, at: number): string {
    if (this.#depth === 0) {
      const before = (this.#before + text.slice(Math.max(0, at - 16), at)).slice(-16)
      if (/^[{[]$/.test(token) && BEFORE_JSON.test(before)) this.#depth = 1
    } else if (token === '"') this.#isInString = !this.#isInString
    else if (!this.#isInString && token.includes(REDACTED)) return `"${REDACTED}"`
    else if (!this.#isInString && token.length === 1) this.#depth += '{['.includes(token) ? 1 : -1
    return token
  }
}
