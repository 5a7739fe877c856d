import { isRecord } from '../../core/collections.js'
import type { Monitor } from '../../monitor/monitor.js'
import type { Caller, InputRequest } from '../../monitor/scope.js'
import type { ShadowFailure } from '../shadow/checks.js'
import { messagesOf, toolsOf } from './vercel-prompt.js'
import type { SdkParams } from './vercel-types.js'

/** A call's `providerOptions.tripline` can set `conversation` and `principal`, and add `secrets`. */
export interface MiddlewareOptions
  extends Pick<InputRequest, 'conversation' | 'principal' | 'secrets'>,
    Omit<Caller, 'signal'> {
  monitor: Monitor
  /** In shadow mode, where no failure reaches the call. By default it is a process warning. */
  onFailure?(failure: ShadowFailure): void
}

export function requestOf(options: MiddlewareOptions, params: SdkParams): InputRequest {
  const given = params.providerOptions?.tripline
  const own: Partial<MiddlewareOptions> = isRecord(given) ? given : {}
  return {
    messages: messagesOf(params.prompt),
    tools: toolsOf(params.tools),
    conversation: own.conversation ?? options.conversation,
    principal: own.principal ?? options.principal,
    secrets: [options.secrets ?? [], own.secrets ?? []].flat(),
  }
}

/** Without Tripline's own options, which may hold secrets. */
export function forProvider<Params extends SdkParams>(params: Params): Params {
  const { tripline, ...providerOptions } = params.providerOptions ?? {}
  return tripline === undefined ? params : { ...params, providerOptions }
}
