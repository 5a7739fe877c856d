import { commonPrefixLength } from '../../core/collections.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { parseJson } from '../../core/json.js'
import { lazyPackage } from '../../core/lazy.js'
import type { TokenizerFiles } from './tokenizer-files.js'

const tokenizers = lazyPackage<typeof import('@huggingface/tokenizers')>('@huggingface/tokenizers')

interface Backend {
  encode(text: string, options: { add_special_tokens: boolean }): { ids: number[] }
  decode(ids: number[], options: { skip_special_tokens: boolean; clean_up_tokenization_spaces: boolean }): string
  token_to_id(token: string): number | undefined
}

type AddedToken = { id: number; content: string } & Record<'special' | 'normalized' | 'single_word', boolean>

/** The most tokens that one character can take. */
const BYTES_A_CHARACTER = 4

function indicesOf<T>(whole: { indexOf(part: T, from?: number): number }, part: T): number[] {
  const indices: number[] = []
  for (let at = whole.indexOf(part); at >= 0; at = whole.indexOf(part, at + 1)) indices.push(at)
  return indices
}

export class Tokenizer {
  readonly #backend: Backend
  /** The special tokens' texts, by id. A text is cut at these before anything else is done to it. */
  readonly #specials: Map<number, string>

  constructor({ tokenizerJson, config }: Pick<TokenizerFiles, 'tokenizerJson' | 'config'>) {
    const definition = parseJson(tokenizerJson, 'tokenizer.json') as { added_tokens?: AddedToken[] }
    try {
      this.#backend = new (tokenizers().Tokenizer)(definition, config)
      const specials = definition.added_tokens?.filter(
        (token) => token.special && !token.normalized && !token.single_word,
      )
      this.#specials = new Map(specials?.map(({ id, content }) => [id, content]))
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

  /**
   * The text of each token from `start` on. One that ends inside a character has none. Each is decoded after the one
   * before, since a decoder may trim the space that opens a text.
   */
  textsOf(ids: number[], start: number): string[] {
    const texts: string[] = []
    let [anchor, done] = [Math.max(0, start - 1), start]
    for (let end = start + 1; end <= ids.length; end++) {
      const text = this.decode(ids.slice(anchor, end))
      const isCut = text.endsWith('\ufffd') && end < ids.length && end - done < BYTES_A_CHARACTER
      texts.push(isCut ? '' : text.slice(this.decode(ids.slice(anchor, done)).length))
      if (!isCut) [anchor, done] = [done, end]
    }
    return texts
  }

  idOf(token: string): number | undefined {
    return this.#backend.token_to_id(token)
  }

  /**
   * Where a character offset falls in `ids`, the tokens of `text`: how many lie wholly before it, and how many it takes
   * to cover everything before it. The two differ when a token straddles the offset. The tokenizer gives no offsets.
   */
  boundary(text: string, ids: number[], offset: number): { before: number; covering: number } {
    const prefix = this.#encodeOpening(text, ids, offset)
    const agreed = commonPrefixLength(prefix, ids)
    if (agreed === prefix.length) return { before: agreed, covering: agreed }
    const anchor = Math.max(0, agreed - 1) // keeps a decoder from trimming the first space
    const wanted = this.decode(prefix.slice(anchor)).length
    const lengthAt = (count: number): number => this.decode(ids.slice(anchor, count)).length
    let covering = agreed
    while (covering < ids.length && lengthAt(covering) < wanted) covering++
    return { before: lengthAt(covering) > wanted ? covering - 1 : covering, covering }
  }

  /** The tokens of the text before `offset`. Those up to its last special token are known from `ids`. */
  #encodeOpening(text: string, ids: number[], offset: number): number[] {
    let [known, from] = [0, 0]
    for (const id of new Set(ids)) {
      const special = this.#specials.get(id)
      if (!special) continue
      const [inText, inIds] = [indicesOf(text, special), indicesOf(ids, id)]
      // The unknown token stands for other text too.
      if (inText.length !== inIds.length) continue
      const last = inText.findLastIndex((at) => at + special.length <= offset)
      if (inIds[last] > known) [known, from] = [inIds[last], inText[last]]
    }
    return [...ids.slice(0, known), ...this.encode(text.slice(from, offset))]
  }
}
