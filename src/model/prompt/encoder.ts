import { range } from '../../core/collections.js'
import type { Conversation, Input } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { parseInput } from '../../core/input-schema.js'
import type { Architecture } from '../architecture.js'
import { openingTagOf } from '../generation/reasoning.js'
import { type Pool, promptPool } from '../pools.js'
import type { Readout } from '../readouts.js'
import type { CacheScope } from '../runtime/prefix-cache.js'
import { chatOf } from './chat.js'
import { ChatRenderer, type RenderedChat } from './render.js'
import { compileTemplate, handlesReasoning } from './template.js'
import { Tokenizer } from './tokenizer.js'
import type { TokenizerFiles } from './tokenizer-files.js'

/** Far above what prose or code averages, so only a prompt that is surely too long is refused untokenized. */
const MAX_CHARACTERS_PER_TOKEN = 24

/** A text with more characters a token than this is counted in pieces first, and refused as soon as it is too long. */
const USUAL_CHARACTERS_PER_TOKEN = 4
const PIECE_CHARACTERS = 2048
/** More than a cut through a word or a special token can add. */
const TOKENS_A_CUT = 16

export interface Prompt {
  ids: number[]
  /** The tokens of the newest input, `end` excluded. For bare text or ids, all of them. */
  input: { start: number; end: number }
}

export interface EncodedPrompt extends Prompt {
  pools: Pool[]
  scope: CacheScope
}

/** The one path from a row to tokens and readout positions, for training and serving alike. */
export class PromptEncoder {
  #tokenizer: Tokenizer | undefined
  #renderer: ChatRenderer | undefined

  constructor(
    readonly name: string,
    readonly architecture: Pick<Architecture, 'window' | 'vocabulary'>,
    readonly files: TokenizerFiles | undefined,
  ) {}

  get tokenizer(): Tokenizer {
    if (!this.files)
      throw new TriplineError('unsupported', `${this.name} has no tokenizer.json, so it reads only input_ids rows`)
    this.#tokenizer ??= new Tokenizer(this.files)
    return this.#tokenizer
  }

  /** Builds the tokenizer, if there is one, now and not on first use. */
  prepare(): void {
    if (this.files) this.#tokenizer ??= new Tokenizer(this.files)
  }

  /** A quick look that tokenizes nothing. */
  refuseOversized(input: Input): void {
    if ('input_ids' in input) return
    const { length } = 'text' in input ? input.text : JSON.stringify(chatOf(input))
    const { window } = this.architecture
    if (length > window * MAX_CHARACTERS_PER_TOKEN + 10_000) {
      throw new TriplineError(
        'too-long',
        `the prompt has ${length} characters, far beyond the model's window of ${window} tokens; nothing was cut`,
      )
    }
  }

  render(conversation: Conversation): RenderedChat {
    const source = this.files?.template
    if (!source)
      throw new TriplineError(
        'unsupported',
        `${this.name} has no tokenizer with a chat template, so it cannot read messages`,
      )
    this.refuseOversized(conversation)
    this.#renderer ??= new ChatRenderer(compileTemplate(source), handlesReasoning(source))
    return this.#renderer.render(chatOf(conversation))
  }

  /** The tag that opens reasoning, if the template ends this prompt with it. */
  openingTag(conversation: Conversation): string {
    const source = this.files?.template
    if (!source || !handlesReasoning(source)) return ''
    const { text, inputEnd } = this.render(conversation)
    return openingTagOf(text.slice(inputEnd))
  }

  encode(row: Input, readouts: readonly Readout[] = []): EncodedPrompt {
    const input = parseInput(row)
    const prompt = 'messages' in input ? this.#encodeConversation(input) : this.#encodeBare(input)
    const { ids } = prompt
    const { vocabulary } = this.architecture
    if (ids.length === 0) throw new TriplineError('bad-input', 'the prompt has no tokens')
    const stray = ids.findIndex((id) => !(id < vocabulary))
    if (stray >= 0)
      throw new TriplineError('bad-input', `token ${stray + 1} is outside the model's vocabulary of ${vocabulary}`)

    const pools = readouts.map((readout) => this.#pool(readout, prompt))
    this.#requireRoom(ids.length, Math.max(0, ...pools.map(({ fork }) => fork?.length ?? 0)))
    return { ...prompt, pools }
  }

  /** The tokens of a reply that follows a prompt of `promptTokens`. */
  encodeReply(text: string, promptTokens: number): number[] {
    this.refuseOversized({ text })
    const ids = this.#tokenize(text, false)
    if (ids.length === 0) throw new TriplineError('bad-input', 'the reply has no tokens')
    this.#requireRoom(promptTokens + ids.length, 0)
    return ids
  }

  #encodeBare(input: Exclude<Input, Conversation>): Omit<EncodedPrompt, 'pools'> {
    this.refuseOversized(input)
    const ids = 'text' in input ? this.#tokenize(input.text, true) : input.input_ids
    return { ids, input: { start: 0, end: ids.length }, scope: { sharedTokens: 0 } }
  }

  #encodeConversation(conversation: Conversation): Omit<EncodedPrompt, 'pools'> {
    const { tokenizer } = this
    const { text, systemEnd, inputStart, inputEnd } = this.render(conversation)
    const ids = this.#tokenize(text, false)
    this.#requireRoom(ids.length, 0)
    // Empty content has no token of its own, so the one before it stands in.
    const end = Math.max(1, tokenizer.boundary(text, ids, inputEnd).covering)
    const start = Math.min(end - 1, tokenizer.boundary(text, ids, inputStart).before)
    const { principal } = conversation
    const sharedTokens = principal === undefined ? 0 : tokenizer.boundary(text, ids, systemEnd).before
    return { ids, input: { start, end }, scope: { principal, sharedTokens } }
  }

  #pool(readout: Readout, { ids: { length }, input }: Prompt): Pool {
    if (readout.kind !== 'question') return promptPool(readout, length, input)
    const fork = this.tokenizer.encode(readout.text)
    const end = length + fork.length
    return { pooling: 'mean', positions: range(Math.max(length, end - (readout.tokens ?? 1)), end), fork }
  }

  #requireRoom(tokens: number, appended: number): void {
    const { window } = this.architecture
    if (tokens + appended <= window) return
    const question = appended ? ` and the probe's question ${appended} more` : ''
    throw new TriplineError(
      'too-long',
      `the prompt has ${tokens} tokens${question}, but the model's window is ${window}; nothing was cut`,
    )
  }

  #tokenize(text: string, addSpecialTokens: boolean): number[] {
    const { window } = this.architecture
    const counted = text.length > window * USUAL_CHARACTERS_PER_TOKEN ? text.length : 0
    for (let [start, atLeast] = [0, 0]; start < counted; start += PIECE_CHARACTERS) {
      atLeast += this.tokenizer.encode(text.slice(start, start + PIECE_CHARACTERS)).length - TOKENS_A_CUT
      if (atLeast <= window) continue
      throw new TriplineError(
        'too-long',
        `the prompt has more than ${atLeast} tokens, but the model's window is ${window}; nothing was cut`,
      )
    }
    return this.tokenizer.encode(text, { addSpecialTokens })
  }
}
