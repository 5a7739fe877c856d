import type { Tokenizer } from '../prompt/tokenizer.js'
import { CALL_OPENERS } from './tool-calls.js'

/** Where the first of `needles` starts, or could still start once more text arrives. */
function firstPossible(text: string, needles: readonly string[], from: number): number {
  for (let start = from; start < text.length; start++) {
    if (needles.some((needle) => needle.startsWith(text.slice(start, start + needle.length)))) return start
  }
  return text.length
}

/** A reply as its tokens arrive: whole characters only, cut at a stop sequence, and aware of what is safe to stream. */
export class ReplyText {
  text = ''
  stopped = false
  readonly #ids: number[] = []
  /** Tokens from `#context` on are decoded together, because a decoder treats the first one's space specially. */
  #context = 0
  #decoded = 0
  #released = 0

  constructor(
    readonly tokenizer: Pick<Tokenizer, 'decode'>,
    readonly stop: readonly string[],
    readonly expectsCalls: boolean,
  ) {}

  add(token: number): void {
    this.#ids.push(token)
    this.#decode(false)
  }

  /** Takes in the bytes of a character that will now never be completed. */
  finish(): void {
    if (!this.stopped) this.#decode(true)
  }

  get released(): number {
    return this.#released
  }

  /** The text not yet released that can no longer turn into a stop sequence or a tool call. */
  release(): string {
    if (this.expectsCalls && /^\s*([[{]|$)/.test(this.text)) return ''
    const start = this.#released
    this.#released = firstPossible(this.text, this.expectsCalls ? [...this.stop, ...CALL_OPENERS] : this.stop, start)
    return this.text.slice(start, this.#released)
  }

  #decode(isFinal: boolean): void {
    const known = this.tokenizer.decode(this.#ids.slice(this.#context, this.#decoded))
    const current = this.tokenizer.decode(this.#ids.slice(this.#context))
    if (current.endsWith('\uFFFD') && !isFinal) return
    this.text += current.slice(known.length)
    this.#context = this.#decoded
    this.#decoded = this.#ids.length
    const stops = this.stop.map((sequence) => this.text.indexOf(sequence, this.#released)).filter((index) => index >= 0)
    if (stops.length === 0) return
    this.text = this.text.slice(0, Math.min(...stops))
    this.stopped = true
  }
}
