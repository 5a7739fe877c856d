import { isRecord } from '../../core/collections.js'
import type { Json } from '../../core/json-path.js'
import type { ParsedRequest } from '../../monitor/scope.js'
import { readSdkPrompt } from './prompt.js'
import type { MiddlewareOptions, SdkParams } from './types.js'

/** Without Tripline's own options, which may hold secrets. */
export function forProvider(params: SdkParams): Json {
  const { tripline, ...providerOptions } = params.providerOptions ?? {}
  return (tripline === undefined ? params : { ...params, providerOptions }) as unknown as Json
}

export function requestOf(options: MiddlewareOptions, params: SdkParams): ParsedRequest {
  const given = params.providerOptions?.tripline
  const own: Partial<MiddlewareOptions> = isRecord(given) ? given : {}
  return {
    prompt: readSdkPrompt(forProvider(params)),
    conversation: own.conversation ?? options.conversation,
    principal: own.principal ?? options.principal,
    secrets: [options.secrets ?? [], own.secrets ?? []].flat(),
  }
}

/** Leaving the loop, or an abort, cancels the stream. */
export async function* partsOf(stream: ReadableStream, signal?: AbortSignal): AsyncGenerator<Json> {
  const reader = stream.getReader()
  const cancel = (): Promise<void> => reader.cancel(signal?.reason).catch(() => {})
  signal?.addEventListener('abort', cancel)
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value
    signal?.throwIfAborted()
  } finally {
    signal?.removeEventListener('abort', cancel)
    await cancel()
  }
}

/** A stream of what `run` sends. Cancelling it aborts `signal`, and waits for `run` to stop. */
export function streamOf(run: (send: (part: Json) => void, signal: AbortSignal) => Promise<void>): ReadableStream {
  const cancelled = new AbortController()
  const { signal } = cancelled
  let running: Promise<unknown>
  return new ReadableStream({
    start(controller) {
      running = run((part) => signal.aborted || controller.enqueue(part), signal).then(
        () => signal.aborted || controller.close(),
        (error) => controller.error(error),
      )
    },
    async cancel(reason) {
      cancelled.abort(reason)
      await running
    },
  })
}
