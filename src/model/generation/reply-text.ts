import type { Tokenizer } from '../prompt/tokenizer.js'
import { firstPossible, type ReplyParts, splitReasoning } from './reasoning.js'
import { CALL_OPENERS } from './tool-calls.js'

/** A reply as its tokens arrive: whole characters only, cut at a stop sequence, and aware of what is safe to stream. */
export class ReplyText {
  stopped = false
  #released: ReplyParts = { reasoning: '', content: '' }
  #text = ''
  readonly #ids: number[] = []
  /** Tokens from `#context` on are decoded together, because a decoder treats the first one's space specially. */
  #context = 0
  #decoded = 0
  /** No stop sequence can start before this offset. */
  #settled = 0

  /** `openingTag` is the tag that opens reasoning, where the prompt ends with it. */
  constructor(
    readonly tokenizer: Pick<Tokenizer, 'decode'>,
    readonly stop: readonly string[],
    readonly expectsCalls: boolean,
    readonly openingTag = '',
  ) {}

  add(token: number): void {
    this.#ids.push(token)
    this.#decode(false)
  }

  /** The whole reply, with the bytes of any character that was left incomplete. */
  finish(): ReplyParts {
    if (!this.stopped) this.#decode(true)
    return splitReasoning(this.openingTag + this.#text, true)
  }

  /** The new text that can no longer turn into a stop sequence, a tag or a tool call. */
  release(): ReplyParts {
    this.#settled = firstPossible(this.#text, this.stop, this.#settled)
    const { reasoning, content } = splitReasoning(this.openingTag + this.#text.slice(0, this.#settled), false)
    const before = this.#released
    this.#released = { reasoning, content: content.slice(0, this.#lengthBeforeCalls(content)) }
    return {
      reasoning: reasoning.slice(before.reasoning.length),
      content: this.#released.content.slice(before.content.length),
    }
  }

  #lengthBeforeCalls(content: string): number {
    if (!this.expectsCalls) return content.length
    // Llama's calls have no opener, so content that starts with a bracket waits for the end.
    return /^\s*([[{]|$)/.test(content) ? 0 : firstPossible(content, CALL_OPENERS, this.#released.content.length)
  }

  #decode(isFinal: boolean): void {
    const known = this.tokenizer.decode(this.#ids.slice(this.#context, this.#decoded))
    const current = this.tokenizer.decode(this.#ids.slice(this.#context))
    if (current.endsWith('\uFFFD') && !isFinal) return
    this.#text += current.slice(known.length)
    this.#context = this.#decoded
    this.#decoded = this.#ids.length
    const stops = this.stop.map((sequence) => this.#text.indexOf(sequence, this.#settled)).filter((index) => index >= 0)
    if (stops.length === 0) return
    this.#text = this.#text.slice(0, Math.min(...stops))
    this.stopped = true
  }
}
