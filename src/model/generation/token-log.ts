import type { Tokenizer } from '../prompt/tokenizer.js'
import type { Sampled } from '../runtime/protocol.js'
import type { ModelSizes, Site } from '../sites.js'
import { shapeTrace, type Trace, type TracedSite } from '../trace.js'

export interface GeneratedToken<S extends Site = Site> {
  id: number
  /** Empty if the token ends inside a character. The token that completes it has all of it. */
  text: string
  /** The model's own, before temperature, top-k and top-p. */
  logProbability: number
  /** The token's own states, if `trace` was given. */
  trace?: Trace<S>
}

/** The most tokens that one character can take. */
const BYTES_A_CHARACTER = 4

/** A reply's tokens, as they come. */
export class TokenLog {
  readonly tokens: GeneratedToken[] = []
  /** The prompt's and the reply's. */
  readonly #ids: number[]
  readonly #keys: string[]
  /** How many of the ids have given their text. */
  #done: number

  constructor(
    readonly tokenizer: Tokenizer,
    prompt: number[],
    readonly sizes: ModelSizes,
    readonly sites?: readonly TracedSite[],
  ) {
    this.#ids = [...prompt]
    this.#keys = sites?.some(({ site }) => site === 'pattern') ? tokenizer.textsOf(prompt, 0) : []
    this.#done = prompt.length
  }

  add({ id, logProbability = Number.NaN, traced }: Sampled): GeneratedToken {
    const ids = this.#ids
    const position = ids.push(id) - 1
    const pending = this.tokenizer.textsOf(ids, this.#done).join('')
    const isCut = pending.endsWith('\ufffd') && ids.length - this.#done < BYTES_A_CHARACTER
    if (!isCut) this.#done = ids.length
    const token: GeneratedToken = { id, text: isCut ? '' : pending, logProbability }
    this.#keys.push(token.text)
    if (this.sites && traced) {
      const own = { positions: [position], ids: [id], tokens: [token.text], keys: [...this.#keys] }
      token.trace = shapeTrace(this.sites, traced.flat(), own, this.sizes)
    }
    this.tokens.push(token)
    return token
  }
}
