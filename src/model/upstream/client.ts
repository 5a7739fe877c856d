import type { IncomingMessage } from 'node:http'
import { z } from 'zod'
import { isRecord } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { MAX_NESTING, nestsTooDeep, tryParseJson, validate } from '../../core/json.js'
import { badAnswer, reportedError, UpstreamError } from './error.js'
import { type Exchange, exchange } from './exchange.js'
import { type ForwardedRequest, forward } from './forward.js'
import { readEvents } from './sse.js'

export { UpstreamError } from './error.js'

const MAX_REPLY_BYTES = 16 * 2 ** 20
/** Each token comes in an envelope of some 250 bytes. */
const MAX_STREAM_BYTES = 64 * 2 ** 20

export interface UpstreamOptions {
  /** Ends in `/v1`. */
  url: string
  key?: string
  /** The longest silence, before the answer or within it. 120,000 by default, and at most 300,000. */
  timeoutMs?: number
}

type Json = Record<string, unknown>

/** An OpenAI-compatible server. Every failure is an `UpstreamError`, except the caller's own abort. */
export interface Upstream {
  complete(body: Json, signal?: AbortSignal): Promise<Json>
  /** Settles once the status is known. Read the chunks, or abort, so that the connection closes. */
  stream(body: Json, signal?: AbortSignal): Promise<AsyncIterable<Json>>
  models(signal?: AbortSignal): Promise<Json>
  /** A client's own request, with the upstream's key in the place of the client's if one is set. Any status is an answer. */
  forward(path: string, query: string, request: ForwardedRequest): Promise<IncomingMessage>
}

const optionsSchema = z.object({
  url: z.url({ protocol: /^https?$/, error: 'expected an http or https URL that ends in /v1' }),
  key: z
    .string()
    .trim()
    .regex(/^[ -~]*$/, 'holds a character that a header cannot carry')
    .optional(),
  timeoutMs: z.number().positive().max(300_000).default(120_000), // fetch itself gives up after five minutes
})

function objectOf(value: unknown, what: string): Json {
  if (!isRecord(value)) throw badAnswer(`sent ${what} that is not a JSON object`)
  if (nestsTooDeep(value)) throw badAnswer(`sent ${what} that is nested more than ${MAX_NESTING} levels deep`)
  if (value.error || value.object === 'error') throw reportedError(502, `reported an error in ${what}`, value)
  return value
}

/** A stream is whole once it says `[DONE]`, or if it ends with every choice finished. */
async function* chunksOf(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Json> {
  const finished = new Map<unknown, boolean>()
  for await (const { event, data } of readEvents(bytes)) {
    if (event === 'error') throw reportedError(502, 'reported an error in its stream', tryParseJson(data))
    if (data.trim() === '[DONE]') return
    if (!data.trim()) continue
    const chunk = objectOf(tryParseJson(data), 'a chunk')
    for (const { index, finish_reason } of Array.isArray(chunk.choices) ? chunk.choices.filter(isRecord) : [])
      finished.set(index ?? 0, finished.get(index ?? 0) || Boolean(finish_reason))
    yield chunk
  }
  if (finished.size === 0 || ![...finished.values()].every(Boolean))
    throw badAnswer('ended its stream without [DONE] or a finish reason')
}

export function createUpstream(options: UpstreamOptions): Upstream {
  const { url, key, timeoutMs } = validate(optionsSchema, options, 'upstream')
  const base = new URL(url)
  if (base.username || base.password)
    throw new TriplineError('bad-input', 'upstream: url: holds a user name or password; pass a key instead')

  /** The upstream's own words are dropped, so the two usual mistakes in naming it are pointed out here. */
  function hinted(error: unknown): never {
    if (!(error instanceof UpstreamError)) throw error
    const { status, message, body, retryAfter } = error
    const hint =
      (status === 404 && !/\/v1\/*$/.test(base.pathname) && 'its URL does not end in /v1') ||
      (status === 401 && !key && 'no key is set for it')
    if (!hint) throw error
    const { type, param, code } = body.error
    throw new UpstreamError(status, `${message}, and ${hint}`, { type, param, code }, retryAfter)
  }

  function urlOf(path: string, query = ''): URL {
    const target = new URL(base)
    target.pathname = `${base.pathname.replace(/\/+$/, '')}/${path}`
    target.search = [base.search.slice(1), query].filter(Boolean).join('&')
    return target
  }

  function send(path: string, accept: string, body?: Json, signal?: AbortSignal): Promise<Exchange> {
    const headers = {
      accept,
      ...(body && { 'content-type': 'application/json' }),
      ...(key && { authorization: `Bearer ${key}` }),
    }
    const request = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) }
    return exchange(urlOf(path), request, timeoutMs, signal).catch(hinted)
  }

  async function whole(path: string, body?: Json, signal?: AbortSignal): Promise<Json> {
    const reply = await send(path, 'application/json', body, signal)
    return objectOf(await reply.json(MAX_REPLY_BYTES), 'a reply')
  }

  return {
    complete: ({ stream, stream_options, ...body }, signal) => whole('chat/completions', body, signal),
    async stream(body, signal) {
      const reply = await send('chat/completions', 'text/event-stream', { ...body, stream: true }, signal)
      return chunksOf(reply.bytes(MAX_STREAM_BYTES))
    },
    models: (signal) => whole('models', undefined, signal),
    forward(path, query, request) {
      const { 'x-api-key': _replaced, ...others } = request.headers
      const headers = key ? { ...others, authorization: `Bearer ${key}` } : request.headers
      return forward(urlOf(path, query), { ...request, headers })
    },
  }
}
