import { mapAtOnce } from '../core/collections.js'
import type { Conversation, Input } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { parseConversation, parseInput } from '../core/input-schema.js'
import { type ActivationShape, joinTokens, type States } from './activations.js'
import { type ChatModel, decodeReply, type GenerateOptions, type Reply, samplingOf } from './generation/generate.js'
import { Lockstep } from './generation/lockstep.js'
import type { ModelIdentity, Runtime } from './identity.js'
import type { RunOptions } from './interventions/intervention.js'
import { resolveInterventions } from './interventions/resolve.js'
import type { Prompt, PromptEncoder } from './prompt/encoder.js'
import { segmentRows } from './prompt/segments.js'
import { type ReadOptions, type ReadPlan, resolveReadPlan } from './readouts.js'
import type { WorkerClient } from './runtime/client.js'
import type { Projection, RowRequest } from './runtime/protocol.js'
import { type ModelSizes, siteOf, siteWidth } from './sites.js'

export interface Reading extends States {
  promptTokens: number
  /** How many of them came from the prefix cache. */
  cachedTokens: number
  /** @internal */
  projected?: Float32Array[]
}

/** What to read, with what only the monitor asks of a pass. */
export interface PassOptions extends ReadOptions {
  /** @internal */
  projection?: Projection
  /** @internal Keeps the input out of the prefix cache, whose timing could tell one caller what another has sent. */
  skipsCache?: boolean
}

/** Looks at the pass that is about to yield the first token. */
export interface Gate extends PassOptions {
  /** Anything but true, or an error, means that no token is decoded. */
  admit(reading: Reading): boolean | Promise<boolean>
}

interface ModelParts {
  identity: ModelIdentity
  runtime: Runtime
  sizes: ModelSizes
  encoder: PromptEncoder
  endTokens: number[]
  worker: WorkerClient
  adapters: string[]
}

const SEGMENTS_AT_ONCE = 4

/** Tokens that end a turn, which some checkpoints' configs leave out. */
const TURN_ENDS = ['<|im_end|>', '<|eot_id|>', '<|eom_id|>', '<|eot|>', '<|eom|>']

/** A tool may carry its implementation, which cannot go to another process, and which no template prints. */
function withoutFunctions(row: Input): Input {
  return 'tools' in row && row.tools ? { ...row, tools: JSON.parse(JSON.stringify(row.tools)) } : row
}

/** A model running in a worker process. Get one from `loadModel`. Calls may overlap, and are run in turn. */
export class Model implements ChatModel {
  readonly identity: ModelIdentity
  readonly runtime: Runtime
  readonly sizes: ModelSizes
  /** The longest prompt, in tokens. */
  readonly window: number
  /** The names of the LoRA adapters that a call may ask for. */
  readonly adapters: readonly string[]
  /**
   * The model for many replies at once. On the CPU, overlapping calls are decoded in one pass a token, over one copy
   * of what their prompts share. A slow `onText` holds up the others.
   */
  readonly batched: ChatModel = { generate: (conversation, options) => this.#generateInLane(conversation, options) }
  readonly #parts: ModelParts
  readonly #lockstep: Lockstep
  /** Counted here, so that no number comes twice when the worker is restarted. */
  #sequenceCount = 0

  /** @internal */
  constructor(parts: ModelParts) {
    this.identity = parts.identity
    this.runtime = parts.runtime
    this.sizes = parts.sizes
    this.window = parts.encoder.architecture.window
    this.adapters = parts.adapters
    this.#parts = parts
    this.#lockstep = new Lockstep(parts.worker)
  }

  /** False once the model is closed, and from a crash of its worker until a new one has loaded it. */
  get isReady(): boolean {
    return this.#parts.worker.isReady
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

  /** What `read` gives for these options. */
  shapeOf(options: ReadOptions): ActivationShape {
    const plan = resolveReadPlan(options, this.identity.layers, this.window)
    const width = siteWidth(siteOf(plan), this.sizes)
    return { model: this.identity, ...plan, ...(width !== this.sizes.hidden && { width }) }
  }

  /** Loads the blocks that a reading needs, or with no options all that a reply needs, now and not on the first prompt. */
  async warmUp(options?: ReadOptions): Promise<void> {
    const { layers, tokenLayers } = resolveReadPlan(options ?? { layers: 'all' }, this.identity.layers)
    await this.#parts.worker.prepare(Math.max(...layers, ...tokenLayers) + 1)
    if (!options) this.#parts.encoder.prepare() // a reply's tokens become text in this process
  }

  /** Hidden states of one row. Runs no block above the deepest one read, and no logits. */
  async read(row: Input, options: PassOptions & RunOptions = {}): Promise<Reading> {
    const readings = await mapAtOnce(this.#rowsFor(row, options), SEGMENTS_AT_ONCE, (each) =>
      this.#parts.worker.call('read', [this.#request(each, options, options)], options.signal),
    )
    if (readings.length === 1) return readings[0]
    const sum = (key: 'promptTokens' | 'cachedTokens'): number => readings.reduce((total, each) => total + each[key], 0)
    return { ...joinTokens(readings), promptTokens: sum('promptTokens'), cachedTokens: sum('cachedTokens') }
  }

  /** The text of each token whose states `read` keeps. A token that ends inside a character has none. */
  async tokenTexts(row: Input, options: ReadOptions = {}): Promise<string[]> {
    const textsOf = (each: Input): Promise<string[]> => this.#parts.worker.call('tokenTexts', [this.#sendable(each)])
    return (await mapAtOnce(this.#rowsFor(row, options), SEGMENTS_AT_ONCE, textsOf)).flat()
  }

  /** [vocabulary], for the token that would follow. */
  async logits(row: Input, options: RunOptions = {}): Promise<Float32Array> {
    return this.#parts.worker.call('logits', [this.#request(row, options)], options.signal)
  }

  /** The log-probability of each token of `reply`, were the model to answer with it. */
  async likelihood(row: Input, reply: string, options: RunOptions = {}): Promise<Float32Array> {
    return this.#parts.worker.call('likelihood', [this.#request(row, options), reply], options.signal)
  }

  async generate(
    conversation: Conversation,
    options: GenerateOptions & RunOptions & { gate?: Gate } = {},
  ): Promise<Reply> {
    const { worker } = this.#parts
    const { gate, signal } = options
    const sampling = samplingOf(options)
    const checked = parseConversation(conversation)
    const request = this.#request(checked, options, gate)
    const sequence = this.#sequenceCount++
    try {
      const reading = await worker.call('begin', [sequence, request, sampling], signal)
      const { promptTokens, cachedTokens } = reading
      const usage = { promptTokens, cachedTokens, completionTokens: 0 }
      if (gate && (await gate.admit(reading)) !== true) {
        return { message: { role: 'assistant', content: null }, finishReason: 'content_filter', usage }
      }
      return await this.#decode(checked, reading, () => worker.call('nextToken', [sequence], signal), options)
    } finally {
      // Not awaited, since it queues behind other prompts. It fails only if the sequence has gone with its worker.
      worker.call('end', [sequence]).catch(() => {})
    }
  }

  /** Frees the model's memory. A process can also just exit. */
  close(): Promise<void> {
    return this.#parts.worker.close()
  }

  async #generateInLane(conversation: Conversation, options: GenerateOptions = {}): Promise<Reply> {
    if (this.runtime.provider !== 'cpu') return this.generate(conversation, options)
    const { adapter, signal } = options
    const checked = parseConversation(conversation)
    const sequence = this.#sequenceCount++
    const lockstep = this.#lockstep
    try {
      const request = this.#request(checked, { adapter })
      const { token, ...usage } = await lockstep.join(sequence, request, samplingOf(options), signal)
      const sampled = [token]
      return await this.#decode(checked, usage, async () => sampled.pop() ?? lockstep.nextToken(sequence), options)
    } finally {
      lockstep.leave(sequence)
    }
  }

  async #decode(
    conversation: Conversation,
    { promptTokens, cachedTokens }: Pick<Reading, 'promptTokens' | 'cachedTokens'>,
    nextToken: () => Promise<number>,
    options: GenerateOptions,
  ): Promise<Reply> {
    const decoding = {
      nextToken,
      tokenizer: this.#parts.encoder.tokenizer,
      endTokens: this.#endTokens(),
      room: this.window - promptTokens,
      expectsCalls: Boolean(conversation.tools?.length),
      tools: conversation.tools,
      openingTag: this.#parts.encoder.openingTag(conversation),
    }
    const { completionTokens, ...reply } = await decodeReply(decoding, options)
    return { ...reply, usage: { promptTokens, cachedTokens, completionTokens } }
  }

  #rowsFor(row: Input, options: ReadOptions): Input[] {
    const segmenting = options.segments && resolveReadPlan(options, this.identity.layers, this.window).segments
    return segmenting ? segmentRows(parseInput(row), segmenting) : [row]
  }

  #request(row: Input, { interventions, adapter }: RunOptions, options?: PassOptions): RowRequest {
    if (adapter !== undefined && !this.adapters.includes(adapter)) {
      const loaded = this.adapters.join(', ') || 'none'
      throw new TriplineError('bad-input', `the model has no adapter named ${adapter}; it has ${loaded}`)
    }
    const plan: ReadPlan = options
      ? resolveReadPlan(options, this.identity.layers)
      : { layers: [], readouts: [], tokenLayers: [] }
    if (options?.projection) this.#parts.worker.loadProjection(options.projection)
    return {
      row: this.#sendable(row),
      plan,
      adapter,
      projection: options?.projection?.name,
      skipsCache: options?.skipsCache,
      interventions:
        interventions && resolveInterventions(interventions, this.identity, (donor) => this.#sendable(donor)),
    }
  }

  #sendable(row: Input): Input {
    const input = parseInput(row)
    this.#parts.encoder.refuseOversized(input) // here too, so that the refusal does not wait its turn
    return withoutFunctions(input)
  }

  #endTokens(): Set<number> {
    const { encoder, endTokens } = this.#parts
    const names = [encoder.files?.template?.specialTokens.eos_token ?? '', ...TURN_ENDS]
    return new Set([...endTokens, ...names.flatMap((name) => encoder.tokenizer.idOf(name) ?? [])])
  }
}
