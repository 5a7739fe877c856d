import { mapAtOnce } from '../core/collections.js'
import type { Conversation, Input } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { parseConversation, parseInput } from '../core/input-schema.js'
import { refuseUnknownOptions } from '../core/options.js'
import { uniqueNumber } from '../core/unique-number.js'
import { type ActivationShape, joinTokens, type States } from './activations.js'
import { isRecurrent } from './architecture.js'
import { type ChatModel, decodeReply, type GenerateOptions, type Reply, samplingOf } from './generation/generate.js'
import type { Lockstep } from './generation/lockstep.js'
import { type GeneratedToken, TokenLog } from './generation/token-log.js'
import type { ModelIdentity, Runtime } from './identity.js'
import type { Intervention, RunOptions } from './interventions/intervention.js'
import type { Place } from './interventions/places.js'
import type { Prompt, PromptEncoder } from './prompt/encoder.js'
import { segmentRows, segmentsAPass } from './prompt/segments.js'
import { type ReadOptions, refuseUnknownReadOptions, resolveReadPlan } from './readouts.js'
import { Requests, RUN_OPTIONS } from './requests.js'
import type { WorkerClient } from './runtime/client.js'
import type { Decoding, PassResult, Projection, RowRequest, Sampled } from './runtime/protocol.js'
import { type ModelSizes, type Site, siteOf, siteWidth } from './sites.js'
import {
  type SiteArray,
  shapeTrace,
  type Trace,
  type TraceChoice,
  type TracedTokens,
  type Unembedded,
  type UnembedOptions,
} from './trace.js'

export interface Reading extends States {
  promptTokens: number
  /** How many of them came from the prefix cache. */
  cachedTokens: number
  /** The states of the tokens that `at` named. */
  states?: SiteArray
  /** @internal */
  projected?: Float32Array[]
}

/** What to read, with what only the monitor asks of a pass. */
export interface PassOptions extends ReadOptions {
  /** @internal */
  projection?: Projection
  /** @internal Keeps the input out of the prefix cache, whose timing could tell one caller what another has sent. */
  skipsCache?: boolean
  /** @internal A deeper read of the same row with the same key goes on from the block at which this one stops. */
  resumeKey?: number
}

export interface ReadCallOptions extends PassOptions, RunOptions {
  /** Gives these tokens' `states`, at `tokenLayers` or else `layers`. Nothing is pooled then, unless `readouts` are named. */
  at?: Place | readonly Place[]
}

export interface TraceOptions<S extends Site = Site> extends TraceChoice<S>, RunOptions {
  /** Which tokens. `all` by default. */
  at?: Place | readonly Place[]
  /** A text or token ids to run after the prompt, as if the model had answered with them. */
  reply?: string | readonly number[]
}

/** What a sweep measures: how strongly the model would go on with `answer`. */
export interface Metric {
  /** A text or token ids. The score is their summed log-probability. */
  answer: string | readonly number[]
  /** Another token. The score is then the answer's logit less this one's, and the answer must be one token too. */
  versus?: string | number
}

export interface SweepOptions extends Metric, RunOptions {}

export interface ModelGenerateOptions<S extends Site = Site> extends GenerateOptions, RunOptions {
  gate?: Gate
  /** Gives the reply's `tokens`, with their ids and log-probabilities. `trace` and `onToken` imply it. */
  logprobs?: boolean
  /** Gives each generated token's own states. */
  trace?: TraceChoice<S>
  /** Called with each token as it comes, and awaited. */
  onToken?: (token: GeneratedToken<S>) => unknown
}

export interface ModelReply<S extends Site = Site> extends Reply {
  /** With `logprobs`, every token that was decoded. That includes an end token, and those of a stop sequence. */
  tokens?: GeneratedToken<S>[]
}

/** A local model's way to many replies at once. */
export interface BatchedModel extends ChatModel {
  generate<S extends Site = 'block'>(row: Input, options?: ModelGenerateOptions<S>): Promise<ModelReply<S>>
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
  worker: Pick<WorkerClient, 'call' | 'prepare' | 'loadProjection' | 'isReady' | 'close'>
  lockstep: Pick<Lockstep, 'join' | 'nextToken' | 'leave'>
  adapters: string[]
}

const PASSES_AT_ONCE = 4

const GENERATE_OPTIONS = [
  ...['maxTokens', 'stop', 'temperature', 'topK', 'topP', 'seed', 'onText', 'onReasoning'],
  ...['logprobs', 'trace', 'onToken', 'gate', ...RUN_OPTIONS],
]

/** Tokens that end a turn, which some checkpoints' configs leave out. */
const TURN_ENDS = ['<|im_end|>', '<|eot_id|>', '<|eom_id|>', '<|eot|>', '<|eom|>']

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
  readonly batched: BatchedModel = { generate: (row, options) => this.#generateInLane(row, options) }
  readonly #parts: ModelParts
  readonly #requests: Requests

  /** @internal */
  constructor(parts: ModelParts) {
    this.identity = parts.identity
    this.runtime = parts.runtime
    this.sizes = parts.sizes
    this.window = parts.encoder.architecture.window
    this.adapters = parts.adapters
    this.#parts = parts
    this.#requests = new Requests(parts.identity, parts.sizes, parts.encoder, parts.adapters)
  }

  /** @internal */
  get parts(): ModelParts {
    return this.#parts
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

  /** The tokens of a text alone, with no chat template and no special token added. */
  encode(text: string): number[] {
    return this.#parts.encoder.tokenizer.encode(text)
  }

  /** The id of a text that is one token. Most words' tokens begin with a space. */
  tokenId(token: string | number): number {
    return this.#requests.token(token, 'the text')
  }

  /** The prompt's tokens at some places. It runs nothing. */
  async tokensAt(row: Input, at: Place | readonly Place[] = 'prompt'): Promise<TracedTokens> {
    const { places } = this.#requests.trace({}, at)
    return this.#parts.worker.call('tokensAt', [this.#request(row, {}), places])
  }

  decode(ids: number[]): string {
    return this.#parts.encoder.tokenizer.decode(ids)
  }

  /** What `read` gives for these options. */
  shapeOf(options: ReadOptions): ActivationShape {
    const plan = resolveReadPlan(options, this.sizes, this.window)
    const width = siteWidth(siteOf(plan), this.sizes)
    return { model: this.identity, ...plan, ...(width !== this.sizes.hidden && { width }) }
  }

  /** Loads the blocks that a reading needs, or with no options all that a reply needs, now and not on the first prompt. */
  async warmUp(options?: ReadOptions): Promise<void> {
    const { site, layers, tokenLayers } = resolveReadPlan(options ?? { layers: 'all' }, this.sizes)
    await this.#parts.worker.prepare(Math.max(...layers, ...tokenLayers) + 1, site)
    if (!options) this.#parts.encoder.prepare() // a reply's tokens become text in this process
  }

  /** States of one row at one site. Runs no block above the deepest one read, and no logits. */
  async read(row: Input, options: ReadCallOptions = {}): Promise<Reading> {
    const { projection, skipsCache, resumeKey, ...given } = options
    refuseUnknownReadOptions(given, ['at', ...RUN_OPTIONS], 'read')
    if (options.at !== undefined) return this.#readAt(row, options, options.at)
    const readings = await mapAtOnce(this.#rowsFor(row, options), this.#segmentsAtOnce, (each) =>
      this.#parts.worker.call('read', [this.#request(each, options, options)], options.signal),
    )
    if (readings.length === 1) return readings[0]
    const sum = (key: 'promptTokens' | 'cachedTokens'): number => readings.reduce((total, each) => total + each[key], 0)
    return { ...joinTokens(readings), promptTokens: sum('promptTokens'), cachedTokens: sum('cachedTokens') }
  }

  /** Any tokens' states at any sites, from one pass. */
  async trace<S extends Site = 'block'>(row: Input, options: TraceOptions<S> = {}): Promise<Trace<S>> {
    refuseUnknownOptions(options, ['sites', 'layers', 'at', 'reply', ...RUN_OPTIONS], 'trace')
    const { at = 'all', reply, signal } = options
    const trace = this.#requests.trace(options, at)
    const request = { ...this.#request(row, options), trace }
    const given = reply === undefined ? undefined : this.#requests.reply(reply, 'reply')
    return this.#traceOf(request, await this.#parts.worker.call('trace', [request, given], signal))
  }

  /** The text of each token whose states `read` keeps. A token that ends inside a character has none. */
  async tokenTexts(row: Input, options: ReadOptions = {}): Promise<string[]> {
    const textsOf = (each: Input): Promise<string[]> =>
      this.#parts.worker.call('tokenTexts', [this.#requests.row(each)])
    return (await mapAtOnce(this.#rowsFor(row, options), this.#segmentsAtOnce, textsOf)).flat()
  }

  /** [vocabulary], for the token that would follow. */
  async logits(row: Input, options: RunOptions = {}): Promise<Float32Array> {
    refuseUnknownOptions(options, RUN_OPTIONS, 'logits')
    return this.#parts.worker.call('logits', [this.#request(row, options)], options.signal)
  }

  /** The log-probability of each token of `reply`, were the model to answer with it. */
  async likelihood(row: Input, reply: string | readonly number[], options: RunOptions = {}): Promise<Float32Array> {
    refuseUnknownOptions(options, RUN_OPTIONS, 'likelihood')
    const given = this.#requests.reply(reply, 'reply')
    return this.#parts.worker.call('likelihood', [this.#request(row, options), given], options.signal)
  }

  /**
   * The metric under each list of interventions, of which an empty one gives the baseline. Far faster than a call
   * for each: only the tokens and blocks that a list can reach are run again, and many lists share a pass.
   */
  async sweep(
    row: Input,
    variants: readonly (readonly Intervention[])[],
    options: SweepOptions,
  ): Promise<Float32Array> {
    refuseUnknownOptions(options, ['answer', 'versus', ...RUN_OPTIONS], 'sweep')
    const requests = this.#requests
    const versus = options.versus === undefined ? undefined : requests.token(options.versus, 'versus')
    const reply = requests.reply(options.answer, 'answer')
    const answer = versus === undefined ? reply : [requests.token(reply, 'with versus, the answer')]
    const request = this.#request(row, options)
    return this.#parts.worker.call('sweep', [request, requests.variants(variants), answer, versus], options.signal)
  }

  /** What each of some states of the residual stream, [rows, hidden], predicts through the final norm and the head. */
  async unembed(states: Float32Array, options: UnembedOptions = {}): Promise<Unembedded[]> {
    refuseUnknownOptions(options, ['ids', 'normedAs', 'signal'], 'unembed')
    const { hidden } = this.sizes
    const { normedAs, signal } = options
    if (!(states instanceof Float32Array) || states.length % hidden || (normedAs && normedAs.length !== hidden))
      throw new TriplineError('bad-input', `unembed takes a Float32Array of whole states, each ${hidden} wide`)
    const ids = options.ids?.length ? this.#requests.ids(options.ids, 'ids') : []
    return this.#parts.worker.call('unembed', [states, { ids, normedAs }], signal)
  }

  /** Answers a conversation, or continues bare text or token ids. */
  async generate<S extends Site = 'block'>(row: Input, options: ModelGenerateOptions<S> = {}): Promise<ModelReply<S>> {
    const { worker } = this.#parts
    const { gate, signal } = options
    const decoding = this.#decodingOf(options)
    const request = this.#request(row, options, gate)
    const sequence = uniqueNumber()
    try {
      const reading = await worker.call('begin', [sequence, request, decoding], signal)
      const { promptTokens, cachedTokens } = reading
      const usage = { promptTokens, cachedTokens, completionTokens: 0 }
      if (gate && (await gate.admit(reading)) !== true) {
        return { message: { role: 'assistant', content: null }, finishReason: 'content_filter', usage }
      }
      const sample = (): Promise<Sampled> => worker.call('nextToken', [sequence], signal)
      return await this.#decode(request.row, reading, sample, decoding, options)
    } finally {
      // Not awaited, since it queues behind other prompts. It fails only if the sequence has gone with its worker.
      worker.call('end', [sequence]).catch(() => {})
    }
  }

  /** Frees the model's memory. A process can also just exit. */
  close(): Promise<void> {
    return this.#parts.worker.close()
  }

  async #readAt(row: Input, options: ReadCallOptions, at: Place | readonly Place[]): Promise<Reading> {
    const { layers, readouts, tokenLayers, segments, signal } = options
    if (segments) throw new TriplineError('bad-input', '`at` names tokens of the whole prompt, so it takes no segments')
    const site = siteOf(options)
    const trace = this.#requests.trace({ sites: [site], layers: tokenLayers?.length ? tokenLayers : layers }, at)
    const request = { ...this.#request(row, options, readouts?.length ? { site, layers, readouts } : undefined), trace }
    const result = await this.#parts.worker.call('trace', [request], signal)
    const { traced, tracedTokens, ...reading } = result
    return { ...reading, states: this.#traceOf(request, result)[site] }
  }

  #traceOf({ trace }: Required<Pick<RowRequest, 'trace'>>, { traced = [], tracedTokens }: PassResult): Trace {
    return shapeTrace(trace.sites, traced.flat(), tracedTokens as NonNullable<typeof tracedTokens>, this.sizes)
  }

  async #generateInLane<S extends Site>(row: Input, options: ModelGenerateOptions<S> = {}): Promise<ModelReply<S>> {
    // Lanes read no states and keep no recurrent ones, so a reply that needs either runs alone.
    if (this.runtime.provider !== 'cpu' || isRecurrent(this.sizes) || options.gate || options.trace)
      return this.generate(row, options)
    const decoding = this.#decodingOf(options)
    const request = this.#request(row, options)
    const sequence = uniqueNumber()
    const { lockstep } = this.#parts
    try {
      const { token, ...usage } = await lockstep.join(sequence, request, decoding, options.signal)
      const first = [token]
      const sample = async (): Promise<Sampled> => first.pop() ?? lockstep.nextToken(sequence)
      return await this.#decode(request.row, usage, sample, decoding, options)
    } finally {
      lockstep.leave(sequence)
    }
  }

  #decodingOf<S extends Site>(options: ModelGenerateOptions<S>): Decoding {
    refuseUnknownOptions(options, GENERATE_OPTIONS, 'generate')
    const { logprobs, trace, onToken } = options
    if (trace) refuseUnknownOptions(trace, ['sites', 'layers'], "generate's trace")
    return {
      sampling: samplingOf(options),
      logprobs: Boolean(logprobs || trace || onToken),
      trace: trace && this.#requests.sites(trace),
    }
  }

  async #decode<S extends Site>(
    row: Input,
    { promptTokens, cachedTokens }: Pick<Reading, 'promptTokens' | 'cachedTokens'>,
    sample: () => Promise<Sampled>,
    { logprobs, trace }: Decoding,
    options: ModelGenerateOptions<S>,
  ): Promise<ModelReply<S>> {
    const { encoder } = this.#parts
    const conversation = 'messages' in row ? row : undefined
    const log = logprobs ? new TokenLog(encoder.tokenizer, this.tokenize(row).ids, this.sizes, trace) : undefined
    const source = {
      async nextToken(): Promise<number> {
        const sampled = await sample()
        const token = log?.add(sampled)
        if (token) await options.onToken?.(token)
        return sampled.id
      },
      tokenizer: encoder.tokenizer,
      endTokens: this.#endTokens(),
      room: this.window - promptTokens,
      expectsCalls: Boolean(conversation?.tools?.length),
      tools: conversation?.tools,
      openingTag: conversation && encoder.openingTag(conversation),
    }
    const { completionTokens, ...reply } = await decodeReply(source, options)
    return { ...reply, usage: { promptTokens, cachedTokens, completionTokens }, ...(log && { tokens: log.tokens }) }
  }

  get #segmentsAtOnce(): number {
    return PASSES_AT_ONCE * segmentsAPass(this.runtime)
  }

  #rowsFor(row: Input, options: ReadOptions): Input[] {
    const segmenting = options.segments && resolveReadPlan(options, this.sizes, this.window).segments
    return segmenting ? segmentRows(parseInput(row), segmenting) : [row]
  }

  #request(row: Input, run: RunOptions, read?: PassOptions): RowRequest {
    const request = this.#requests.of(row, run)
    if (!read) return request
    const { projection, skipsCache, resumeKey } = read
    if (projection) this.#parts.worker.loadProjection(projection)
    const plan = resolveReadPlan(read, this.sizes)
    return { ...request, plan, projection: projection?.name, skipsCache, resumeKey }
  }

  #endTokens(): Set<number> {
    const { encoder, endTokens } = this.#parts
    const names = [encoder.files?.template?.specialTokens.eos_token ?? '', ...TURN_ENDS]
    return new Set([...endTokens, ...names.flatMap((name) => encoder.tokenizer.idOf(name) ?? [])])
  }
}
