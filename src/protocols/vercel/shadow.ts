import { contentText, type Message } from '../../core/conversation.js'
import { deferred } from '../../core/deferred.js'
import { emitWarning } from '../../core/errors.js'
import type { Json } from '../../core/json-path.js'
import { DEFAULT_SHADOW_BYTES, ShadowChecks, type ShadowFailure } from '../../monitor/shadow/checks.js'
import {
  type Filling,
  filledStream,
  filledWhole,
  type Relayed,
  repliesInStream,
  repliesInWhole,
} from '../../monitor/shadow/reply.js'
import { sdkCodec as codec } from './codec.js'
import { forProvider, partsOf, requestOf, streamOf } from './request.js'
import type { MiddlewareOptions, SdkParams, TriplineMiddleware } from './types.js'

interface ShadowCall {
  params: never
  filling: Filling
  /** Call it once the reply is over, for whatever reason. */
  end(replies?: () => Message[]): void
}

async function open(options: MiddlewareOptions, shadow: ShadowChecks, given: SdkParams): Promise<ShadowCall> {
  const substitutions = options.monitor.substitutions(options)
  const onFailure = (error: unknown): void => shadow.report('substitution', error)
  const over = deferred<(() => Message[]) | undefined>()
  let params = forProvider(given)
  try {
    // Read now, since the caller may change its history once the call is over.
    const request = requestOf(options, given)
    const bytes = request.prompt.conversation.messages.reduce((sum, message) => sum + contentText(message).length, 0)
    if (substitutions.changesPrompts) params = (await substitutions.served(request, onFailure)).patched()
    shadow.watch({
      caller: substitutions.caller,
      bytes,
      request: () => ({ ...request, plant: substitutions.isPlanted }),
      replies: async () => (await over.promise)?.() ?? [],
    })
  } catch (error) {
    shadow.report('input', error)
    if (substitutions.hasPlaceholders) params = { ...params, prompt: substitutions.hidden(given.prompt) }
  }
  return { params: params as never, filling: { codec, substitutions, onFailure }, end: over.resolve }
}

function passing(source: ReadableStream, { filling, end }: ShadowCall): ReadableStream {
  const events: Json[] = []
  return streamOf(async (send, signal) => {
    async function* items(): AsyncGenerator<Relayed> {
      for await (const event of partsOf(source, signal)) yield { event: events[events.push(event) - 1] }
    }
    try {
      for await (const { event, filled } of filledStream(items(), filling)) send(filled ?? (event as Json))
    } finally {
      end(() => (events.length > 0 ? repliesInStream(codec, events) : []))
    }
  })
}

const warn = ({ stage, message }: ShadowFailure): void => emitWarning(`shadow mode, ${stage}: ${message}`)

/** The model and its caller get each other's own values, and the checks read them afterwards. */
export function shadowMiddleware(options: MiddlewareOptions): TriplineMiddleware {
  const { monitor, onFailure = warn } = options
  const shadow = new ShadowChecks({ monitor, onFailure, mostBytes: DEFAULT_SHADOW_BYTES })
  async function asking<T>({ end }: ShadowCall, work: () => PromiseLike<T>): Promise<T> {
    try {
      return await work()
    } catch (error) {
      end()
      throw error
    }
  }
  return {
    specificationVersion: 'v3',
    async wrapGenerate({ params, model }) {
      const call = await open(options, shadow, params)
      const result = (await asking(call, () => model.doGenerate(call.params))) as unknown as Json
      call.end(() => repliesInWhole(codec, result))
      return filledWhole(result, call.filling) as never
    },
    async wrapStream({ params, model }) {
      const call = await open(options, shadow, params)
      const result = await asking(call, () => model.doStream(call.params))
      return { ...result, stream: passing(result.stream, call) }
    },
    settled: () => shadow.backlog.settled(),
  }
}
