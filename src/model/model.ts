import type { Conversation, Input } from '../core/conversation.js'
import { parseConversation } from '../core/input-schema.js'
import { requireUsableStates, type States } from './activations.js'
import { type ChatModel, decodeReply, type GenerateOptions, type Reply, samplingOf } from './generation/generate.js'
import type { ModelIdentity, Runtime } from './identity.js'
import type { Prompt, PromptEncoder } from './prompt/encoder.js'
import { type ReadOptions, type ReadPlan, resolveReading } from './readouts.js'
import type { WorkerClient } from './runtime/client.js'
import type { PassRequest } from './runtime/protocol.js'

export interface Reading extends States {
  promptTokens: number
  /** How many of them came from the prefix cache. */
  cachedTokens: number
}

/** Looks at the pass that is about to yield the first token. */
export interface Gate extends ReadOptions {
  /** Anything but true, or an error, means that no token is decoded. */
  admit(reading: Reading): boolean | Promise<boolean>
}

interface ModelParts {
  identity: ModelIdentity
  runtime: Runtime
  encoder: PromptEncoder
  endTokens: number[]
  worker: WorkerClient
}

/** Tokens that end a turn, which some checkpoints' configs leave out. */
const TURN_ENDS = ['<|im_end|>', '<|eot_id|>', '<|eom_id|>']

/** A model running on a worker thread. Get one from `loadModel`. Calls may overlap, and are run in turn. */
export class Model implements ChatModel {
  readonly identity: ModelIdentity
  readonly runtime: Runtime
  /** The longest prompt, in tokens. */
  readonly window: number
  readonly #parts: ModelParts

  /** @internal */
  constructor(parts: ModelParts) {
    this.identity = parts.identity
    this.runtime = parts.runtime
    this.window = parts.encoder.architecture.window
    this.#parts = parts
  }

  /** The text that the model reads for a conversation. */
  render(conversation: Conversation): string {
    return this.#parts.encoder.render(parseConversation(conversation)).text
  }

  tokenize(row: Input): Prompt {
    const { ids, input } = this.#parts.encoder.encode(row)
    return { ids, input }
  }

  decode(ids: number[]): string {
    return this.#parts.encoder.tokenizer.decode(ids)
  }

  /** Loads the blocks that a reading needs, or all of them, now and not on the first prompt. */
  async warmUp(options: ReadOptions = { layers: 'all' }): Promise<void> {
    const { layers, tokenLayers } = resolveReading(options, this.identity.layers)
    await this.#parts.worker.call('prepare', Math.max(...layers, ...tokenLayers) + 1)
  }

  /** Hidden states of one row. Runs no block above the deepest one read, and no logits. */
  async read(row: Input, options: ReadOptions = {}): Promise<Reading> {
    const { request, readingOf } = this.#plan(row, options)
    return readingOf(await this.#parts.worker.call('read', request))
  }

  /** [vocabulary], for the token that would follow. */
  async logits(row: Input): Promise<Float32Array> {
    return this.#parts.worker.call('logits', this.#plan(row).request)
  }

  async generate(conversation: Conversation, options: GenerateOptions & { gate?: Gate } = {}): Promise<Reply> {
    const { worker, encoder } = this.#parts
    const { gate, signal } = options
    const sampling = samplingOf(options)
    const checked = parseConversation(conversation)
    const { request, readingOf } = this.#plan(checked, gate)
    signal?.throwIfAborted()
    const { sequence, ...pass } = await worker.call('begin', request, sampling)
    try {
      const usage = { promptTokens: request.ids.length, cachedTokens: pass.cachedTokens, completionTokens: 0 }
      if (gate && (await gate.admit(readingOf(pass))) !== true) {
        return { message: { role: 'assistant', content: null }, finishReason: 'content_filter', usage }
      }
      const decoding = {
        nextToken: () => worker.call('nextToken', sequence),
        tokenizer: encoder.tokenizer,
        endTokens: this.#endTokens(),
        room: this.window - request.ids.length,
        expectsCalls: Boolean(checked.tools?.length),
      }
      const { completionTokens, ...reply } = await decodeReply(decoding, options)
      return { ...reply, usage: { ...usage, completionTokens } }
    } finally {
      await worker.call('end', sequence)
    }
  }

  /** Frees the model's memory. A process can also just exit. */
  close(): Promise<void> {
    return this.#parts.worker.close()
  }

  #plan(
    row: Input,
    options?: ReadOptions,
  ): { request: PassRequest; readingOf(pass: Omit<Reading, 'promptTokens'>): Reading } {
    const plan: ReadPlan = options
      ? resolveReading(options, this.identity.layers)
      : { layers: [], readouts: [], tokenLayers: [] }
    const { ids, input, taps, scope } = this.#parts.encoder.encode(row, plan.readouts)
    return {
      request: { ids, layers: plan.layers, taps, tokenLayers: plan.tokenLayers, tokensFrom: input.start, scope },
      readingOf: (pass) => {
        requireUsableStates(pass, { model: this.identity, ...plan })
        return { ...pass, promptTokens: ids.length }
      },
    }
  }

  #endTokens(): Set<number> {
    const { encoder, endTokens } = this.#parts
    const names = [encoder.files?.template?.specialTokens.eos_token ?? '', ...TURN_ENDS]
    return new Set([...endTokens, ...names.flatMap((name) => encoder.tokenizer.idOf(name) ?? [])])
  }
}
