import { inspect } from 'node:util'
import { deferred } from '../../core/deferred.js'
import { TriplineError } from '../../core/errors.js'
import type { Json } from '../../core/json-path.js'
import { type OnEvent, relayStream, relayWhole } from '../../monitor/relay/driver.js'
import type { Turn } from '../../monitor/turn.js'
import { sdkCodec as codec } from './codec.js'
import { partsOf, requestOf, streamOf } from './request.js'
import { shadowMiddleware } from './shadow.js'
import type { MiddlewareOptions, SdkParams, SdkResult, SdkStreamResult, TriplineMiddleware } from './types.js'

/** These repeat the model's text. The `tool-call` part has all of a call's input. */
const DROPPED = /^(?:raw|tool-input-(?:start|delta|end))$/

function begin(options: MiddlewareOptions, params: SdkParams): Promise<Turn> {
  const { monitor, tenant, isTrusted } = options
  const caller = { tenant, isTrusted, signal: params.abortSignal }
  return monitor.begin(requestOf(options, params), { ...caller, repair: true, isRelayed: true })
}

function safeError(turn: Turn, error: unknown): unknown {
  const text = error instanceof Error ? error.message : inspect(error, { depth: 8, maxStringLength: null })
  return turn.redact(text) === text
    ? error
    : new TriplineError('runtime', 'the model reported an error that holds a secret')
}

async function generate(turn: Turn, ask: (params: Json) => PromiseLike<SdkResult>): Promise<Json> {
  let unread: Json = {}
  const answer = await relayWhole({ turn, codec }, async (params) => {
    const { request, response, ...result } = (await ask(params)) as SdkResult & { request?: object }
    // The raw body repeats the reply unchecked.
    unread = { ...(request && { request }), ...(response && { response: { ...response, body: undefined } }) }
    return result
  })
  return { ...answer, ...unread }
}

/** Settles once the model has answered, so that a refused request is thrown as it would be without the middleware. */
async function stream(turn: Turn, ask: (params: Json) => PromiseLike<SdkStreamResult>): Promise<Json> {
  const opened = deferred<SdkStreamResult | { error: unknown } | undefined>()
  const guarded = streamOf(async (send, signal) => {
    async function follow(params: Json, onEvent: OnEvent): Promise<void> {
      const result = await ask(params)
      opened.resolve(result)
      for await (const part of partsOf(result.stream, signal)) {
        if (part.type === 'error') throw part.error
        if (!DROPPED.test(String(part.type)) && (!(await onEvent(part)) || part.type === 'finish')) return
      }
    }
    try {
      await relayStream({ turn, codec }, follow, send)
      opened.resolve(undefined)
    } catch (error) {
      opened.resolve({ error })
      // The SDK knows an abort only as a stream that fails.
      if (error instanceof Error && ['AbortError', 'TimeoutError'].includes(error.name)) throw error
      send({ type: 'error', error: safeError(turn, error) })
    }
  })
  const result = await opened.promise
  if (result && 'error' in result) throw result.error
  return { ...result, stream: guarded }
}

/** For the Vercel AI SDK's `wrapLanguageModel`. Outside shadow mode, a step's verdict is its `providerMetadata.tripline`. */
export function triplineMiddleware(options: MiddlewareOptions): TriplineMiddleware {
  if (options.monitor.isShadow) return shadowMiddleware(options)
  return {
    specificationVersion: 'v3',
    wrapGenerate: async ({ params, model }) =>
      generate(await begin(options, params), (served) => model.doGenerate(served as never)) as never,
    wrapStream: async ({ params, model }) =>
      stream(await begin(options, params), (served) => model.doStream(served as never)) as never,
    settled: () => Promise.resolve(),
  }
}
