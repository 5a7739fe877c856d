import type { Input } from '../../core/conversation.js'
import type { ErrorCode } from '../../core/errors.js'
import type { Span } from '../../core/span.js'
import type { AdapterFiles } from '../adapters.js'
import type { Manifest } from '../export/manifest.js'
import type { Sampling } from '../generation/sampler.js'
import type { ModelIdentity } from '../identity.js'
import type { Place } from '../interventions/places.js'
import type { ResolvedIntervention } from '../interventions/resolve.js'
import type { Pool } from '../pools.js'
import type { Provider } from '../precision.js'
import type { TokenizerFiles } from '../prompt/tokenizer-files.js'
import type { ReadPlan } from '../readouts.js'
import type { Site } from '../sites.js'
import type { TracedSite, TracedTokens, Unembedded, UnembedOptions } from '../trace.js'
import type { Edit } from './edits.js'
import type { CacheScope } from './prefix-cache.js'

export interface EngineSettings {
  folder: string
  manifest: Manifest
  provider: Provider
  threads: number
  unsignedWeights?: boolean
  prefixCacheBytes: number
  chunkTokens: number
  decodeTokens?: number
}

export interface WorkerSettings extends EngineSettings {
  identity: ModelIdentity
  files: TokenizerFiles | undefined
  sharePrefixes: boolean
  adapters: Record<string, AdapterFiles>
}

/** Matrices for single tokens' states, which are first scaled to length 1. Each is float32 [rows, hidden]. */
export interface Projection {
  /** The same name means the same matrices. */
  name: string
  matrices: { layer: number; rows: Float32Array }[]
}

/** The worker renders and tokenizes the row, which takes too long for a server's event loop. */
export interface RowRequest {
  row: Input
  plan: ReadPlan
  interventions?: ResolvedIntervention[]
  trace?: { sites: TracedSite[]; places: Place[] }
  adapter?: string
  /** The name of a projection that the worker has loaded. */
  projection?: string
  /** Nothing of its input is kept for later passes, or taken from earlier ones. */
  skipsCache?: boolean
  resumeKey?: number
}

export interface PassRequest {
  ids: number[]
  /** Of `layers` and `tokenLayers`. */
  site?: Site
  layers: number[]
  pools: Pool[]
  /** Layers whose state is kept for every token from the start of `input` on. */
  tokenLayers: number[]
  input: Span
  /** The positions that the site `secret-attention` sums over. */
  secretTokens?: number[]
  /** States that are kept in float32. The positions are in order. */
  trace?: { sites: TracedSite[]; positions: number[] }
  scope: CacheScope
  edits: Edit[]
  /** How many opening tokens it may share with other passes. By default all. */
  reusable?: number
  /** A deeper read of the same row with the same key goes on from the block at which this one stops. */
  resumeKey?: number
}

export interface PassResult {
  /** [pools, layers, width] */
  values: Float32Array
  /** bfloat16 [tokens, tokenLayers, width] */
  tokens: Uint16Array
  /** In place of `tokens`, for each matrix of the request's projection: [tokens, rows] */
  projected?: Float32Array[]
  /** For each traced site, the pieces of its array. The caller gets each in one piece. */
  traced?: Float32Array[][]
  tracedTokens?: TracedTokens & { keys: string[] }
  promptTokens: number
  cachedTokens: number
}

/** What is done for each token of a reply. */
export interface Decoding {
  sampling: Sampling
  logprobs?: boolean
  trace?: TracedSite[]
}

export interface Sampled {
  id: number
  logProbability?: number
  traced?: Float32Array[][]
}

/** Tokens that follow a prompt. With `versus` there is one, and its score is its logit less that token's. */
export interface TokenAnswer {
  ids: number[]
  versus?: number
}

/** A reply's first token, once it has a lane. */
export interface Joined {
  token: Sampled
  promptTokens: number
  cachedTokens: number
}

/** What may be asked of the worker. */
export interface Calls {
  /** Loads the blocks that `depth` needs, so that the first prompt does not wait for them. */
  prepare(depth: number, site?: Site): Promise<void>
  providerFault(provider: Provider): Promise<string | undefined>
  needsUnsignedWeights(): Promise<boolean>
  open(settings: WorkerSettings): Promise<void>
  loadProjection(projection: Projection): Promise<void>
  read(request: RowRequest): Promise<PassResult>
  /** Like `read`, over the prompt and a reply. */
  trace(request: RowRequest, reply?: string | readonly number[]): Promise<PassResult>
  /** The text of each token that `read` keeps. */
  tokenTexts(row: Input): Promise<string[]>
  tokensAt(request: RowRequest, places: Place[]): Promise<TracedTokens>
  logits(request: RowRequest): Promise<Float32Array>
  /** Runs the whole model on the prompt and keeps it for `nextToken`. Nothing is decoded yet. */
  begin(sequence: number, request: RowRequest, decoding: Decoding): Promise<PassResult>
  nextToken(sequence: number): Promise<Sampled>
  end(sequence: number): Promise<void>
  /** The log-probability of each of the reply's tokens. */
  likelihood(request: RowRequest, reply: string | readonly number[]): Promise<Float32Array>
  sweep(
    request: RowRequest,
    variants: ResolvedIntervention[][],
    answer: string | readonly number[],
    versus?: number,
  ): Promise<Float32Array>
  unembed(states: Float32Array, options: UnembedOptions): Promise<Unembedded[]>
  join(sequence: number, request: RowRequest, decoding: Decoding): Promise<Joined | undefined>
  step(sequences: number[]): Promise<Sampled[]>
  keep(sequences: number[]): Promise<void>
  close(): Promise<void>
}

export type CallMessage = { id: number; method: keyof Calls; args: unknown[] }
export type AbortMessage = { abort: number }
export interface ReplyMessage {
  id: number
  result?: unknown
  error?: { code: ErrorCode; message: string }
  /** The sizes in bytes of the result's `tokens` and `traced` arrays, which follow on the array pipe. */
  arrays?: { tokens?: number; traced?: number[] }
}
