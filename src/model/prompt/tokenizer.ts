import { Tokenizer as Vocabulary } from '@huggingface/tokenizers'
import { commonPrefixLength } from '../../core/collections.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { parseJson } from '../../core/json.js'
import type { TokenizerFiles } from './tokenizer-files.js'

interface Backend {
  encode(text: string, options: { add_special_tokens: boolean }): { ids: number[] }
  decode(ids: number[], options: { skip_special_tokens: boolean; clean_up_tokenization_spaces: boolean }): string
  token_to_id(token: string): number | undefined
}

export class Tokenizer {
  readonly #backend: Backend

  constructor({ tokenizerJson, config }: Pick<TokenizerFiles, 'tokenizerJson' | 'config'>) {
    const definition = parseJson(tokenizerJson, 'tokenizer.json') as object
    try {
      this.#backend = new Vocabulary(definition, config)
    } catch (error) {
      throw new TriplineError('unsupported', `tokenizer.json: ${messageOf(error)}`)
    }
  }

  /** A chat template writes its own special tokens; bare text gets the tokenizer's. */
  encode(text: string, { addSpecialTokens = false } = {}): number[] {
    return this.#backend.encode(text, { add_special_tokens: addSpecialTokens }).ids
  }

  decode(ids: number[]): string {
    if (ids.length === 0) return ''
    return this.#backend.decode(ids, { skip_special_tokens: false, clean_up_tokenization_spaces: false })
  }

  idOf(token: string): number | undefined {
    return this.#backend.token_to_id(token)
  }

  /**
   * Where a character offset falls in `ids`, the tokens of `text`: how many lie wholly before it, and how many it takes
   * to cover everything before it. The two differ when a token straddles the offset. The tokenizer gives no offsets.
   */
  boundary(text: string, ids: number[], offset: number): { before: number; covering: number } {
    const prefix = this.encode(text.slice(0, offset))
    const agreed = commonPrefixLength(prefix, ids)
    if (agreed === prefix.length) return { before: agreed, covering: agreed }
    const anchor = Math.max(0, agreed - 1) // keeps a decoder from trimming the first space
    const wanted = this.decode(prefix.slice(anchor)).length
    const lengthAt = (count: number): number => this.decode(ids.slice(anchor, count)).length
    let covering = agreed
    while (covering < ids.length && lengthAt(covering) < wanted) covering++
    return { before: lengthAt(covering) > wanted ? covering - 1 : covering, covering }
  }
}
