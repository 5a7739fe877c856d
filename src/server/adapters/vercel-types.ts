// The parts of the AI SDK's language model interface, version 3, that the middleware reads. They are declared here so
// that the package compiles without `ai`.

/** A part of a prompt, a reply or a stream. Its other fields depend on its type. */
export interface SdkPart {
  type: string
}

export interface SdkMessage {
  role: 'system' | 'user' | 'assistant' | 'tool'
  content: string | SdkPart[]
}

export interface SdkParams {
  prompt: SdkMessage[]
  tools?: SdkPart[]
  temperature?: number
  seed?: number
  abortSignal?: AbortSignal
  providerOptions?: Record<string, unknown>
}

export interface SdkResult {
  content: SdkPart[]
  providerMetadata?: Record<string, unknown>
  response?: object
}

export interface SdkStreamResult {
  stream: ReadableStream<SdkPart>
}

/** @internal Any part, with the fields that some types have. */
export interface Part extends SdkPart {
  id?: string
  text?: string
  delta?: string
  toolCallId?: string
  toolName?: string
  input?: unknown
  output?: { type: string; value?: unknown; reason?: string }
  error?: unknown
  providerMetadata?: Record<string, unknown>
  name?: string
  description?: string
  inputSchema?: Record<string, unknown>
}

/** @internal */
export interface Retry {
  guidance?: string
}

export interface TriplineMiddleware {
  readonly specificationVersion: 'v3'
  wrapGenerate<Params extends SdkParams, Result extends SdkResult>(options: {
    params: Params
    model: { doGenerate(params: Params): PromiseLike<Result> }
  }): Promise<Result>
  wrapStream<Params extends SdkParams, Result extends SdkStreamResult>(options: {
    params: Params
    model: { doStream(params: Params): PromiseLike<Result> }
  }): Promise<Result>
  /** In shadow mode the checks run beside the calls. This settles when they are done, so await it before closing the monitor. */
  settled(): Promise<void>
}
