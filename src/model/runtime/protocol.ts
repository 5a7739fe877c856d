import type { Input } from '../../core/conversation.js'
import type { ErrorCode } from '../../core/errors.js'
import type { Span } from '../../core/span.js'
import type { AdapterFiles } from '../adapters.js'
import type { Manifest } from '../export/manifest.js'
import type { Sampling } from '../generation/sampler.js'
import type { ModelIdentity } from '../identity.js'
import type { Resolved } from '../interventions/resolve.js'
import type { Pool } from '../pools.js'
import type { Provider } from '../precision.js'
import type { TokenizerFiles } from '../prompt/tokenizer-files.js'
import type { ReadPlan } from '../readouts.js'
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
  interventions?: Resolved[]
  adapter?: string
  /** The name of a projection that the worker has loaded. */
  projection?: string
  /** Nothing of its input is kept for later passes, or taken from earlier ones. */
  skipsCache?: boolean
}

export interface PassRequest {
  ids: number[]
  layers: number[]
  pools: Pool[]
  /** Layers whose state is kept for every token from the start of `input` on. */
  tokenLayers: number[]
  input: Span
  scope: CacheScope
  edits: Edit[]
  /** How many opening tokens it may share with other passes. By default all. */
  reusable?: number
}

export interface PassResult {
  /** [pools, layers, hidden] */
  values: Float32Array
  /** bfloat16 [tokens, tokenLayers, hidden] */
  tokens: Uint16Array
  /** In place of `tokens`, for each matrix of the request's projection: [tokens, rows] */
  projected?: Float32Array[]
  promptTokens: number
  cachedTokens: number
}

/** A reply's first token, once it has a lane. */
export interface Joined {
  token: number
  promptTokens: number
  cachedTokens: number
}

/** What may be asked of the worker. */
export interface Calls {
  /** Loads the blocks that `depth` needs, so that the first prompt does not wait for them. */
  prepare(depth: number): Promise<void>
  providerFault(provider: Provider): Promise<string | undefined>
  needsUnsignedWeights(): Promise<boolean>
  open(settings: WorkerSettings): Promise<void>
  loadProjection(projection: Projection): Promise<void>
  read(request: RowRequest): Promise<PassResult>
  /** The text of each token that `read` keeps. */
  tokenTexts(row: Input): Promise<string[]>
  logits(request: RowRequest): Promise<Float32Array>
  /** Runs the whole model on the prompt and keeps it for `nextToken`. Nothing is decoded yet. */
  begin(sequence: number, request: RowRequest, sampling: Sampling): Promise<PassResult>
  nextToken(sequence: number): Promise<number>
  end(sequence: number): Promise<void>
  /** The log-probability of each token of `text`, as the reply's opening. */
  likelihood(request: RowRequest, text: string): Promise<Float32Array>
  join(sequence: number, request: RowRequest, sampling: Sampling): Promise<Joined | undefined>
  step(sequences: number[]): Promise<number[]>
  keep(sequences: number[]): Promise<void>
  close(): Promise<void>
}

export type CallMessage = { id: number; method: keyof Calls; args: unknown[] }
export type AbortMessage = { abort: number }
/** A result's `tokens` go ahead of it in pieces: taking in a long prompt's at once would hold up the event loop. */
export type PieceMessage = { id: number; piece: Uint16Array; start: number; total: number }
export type ReplyMessage = { id: number; result?: unknown; error?: { code: ErrorCode; message: string } }
