// The parts of the AI SDK's language model interface, version 3, that the middleware reads. They are declared here so
// that the package compiles without `ai`.

import type { Monitor } from '../../monitor/monitor.js'
import type { ShadowFailure } from '../../monitor/shadow/checks.js'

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

/** A call's `providerOptions.tripline` can set `conversation` and `principal`, and add `secrets`. */
export interface MiddlewareOptions {
  monitor: Monitor
  /** Joins a conversation's checks. By default it is derived from the opening messages. */
  conversation?: string
  /** Whose budget is charged. */
  principal?: string
  /** More secrets to watch. */
  secrets?: string[]
  /** All state is kept by tenant. `default` by default. */
  tenant?: string
  /** With false, placeholders in calls are left for `monitor.fillCredentials`. */
  isTrusted?: boolean
  /** In shadow mode, where no failure reaches the call. By default it is a process warning. */
  onFailure?(failure: ShadowFailure): void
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
