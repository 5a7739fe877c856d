import type { IncomingMessage } from 'node:http'
import type { EventSourceMessage } from 'eventsource-parser'
import { z } from 'zod'
import { isRecord } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { MAX_NESTING, nestsTooDeep, tryParseJson, validate } from '../../core/json.js'
import type { Json } from '../../core/json-path.js'
import { stringifyMarked } from '../../core/long-integers.js'
import { badAnswer, reportedError, UpstreamError } from './error.js'
import { exchange } from './exchange.js'
import { type ForwardedRequest, forward } from './forward.js'
import { readEvents } from './sse.js'

export { UpstreamError } from './error.js'

/** Room for images, and for a batch of 2,048 embeddings. */
const MAX_REPLY_BYTES = 2 ** 28
/** Each token comes in an envelope of some 250 bytes. */
const MAX_STREAM_BYTES = 2 ** 28

export interface UpstreamOptions {
  /** Ends in `/v1`. */
  url: string
  key?: string
  /** The longest silence, before the answer or within it. 120,000 by default, and at most 300,000. */
  timeoutMs?: number
}

export interface SendOptions {
  headers?: Record<string, string>
  query?: string
  signal?: AbortSignal
}

/** An answer with a good status. Read it in one of the two ways, or abort, so that the connection closes. */
export interface UpstreamAnswer {
  headers: Headers
  json(): Promise<Json>
  events(): AsyncIterable<EventSourceMessage>
}

/** An OpenAI-compatible server. Every failure is an `UpstreamError`, except the caller's own abort. */
export interface Upstream {
  complete(body: Json, signal?: AbortSignal): Promise<Json>
  /** Settles once the status is known. Read the chunks, or abort, so that the connection closes. */
  stream(body: Json, signal?: AbortSignal): Promise<AsyncIterable<Json>>
  /** To a path under the upstream's URL. Without a body it is a GET. */
  send(path: string, body?: Json, options?: SendOptions): Promise<UpstreamAnswer>
  /** For what the upstream says, which may quote its key. */
  withoutKey(text: string): string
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

export function objectOf(value: unknown, what: string): Json {
  if (!isRecord(value)) throw badAnswer(`sent ${what} that is not a JSON object`)
  if (nestsTooDeep(value)) throw badAnswer(`sent ${what} that is nested more than ${MAX_NESTING} levels deep`)
  return value
}

function completionOf(given: unknown, what: string): Json {
  const value = objectOf(given, what)
  if (value.error || value.object === 'error') throw reportedError(502, `reported an error in ${what}`, value)
  return value
}

/** A stream is whole once it says `[DONE]`, or if it ends with every choice finished. */
export async function* chunksOf(events: AsyncIterable<EventSourceMessage>): AsyncGenerator<Json> {
  const finished = new Map<unknown, boolean>()
  for await (const { event, data } of events) {
    if (event === 'error') throw reportedError(502, 'reported an error in its stream', tryParseJson(data))
    if (data.trim() === '[DONE]') return
    if (!data.trim()) continue
    const chunk = completionOf(tryParseJson(data), 'a chunk')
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
    throw new UpstreamError(status, `${message}, and ${hint}`, { type, param, code }, retryAfter, error.reported())
  }

  function urlOf(path: string, query = ''): URL {
    const target = new URL(base)
    target.pathname = `${base.pathname.replace(/\/+$/, '')}/${path}`
    target.search = [base.search.slice(1), query].filter(Boolean).join('&')
    return target
  }

  async function send(
    path: string,
    body?: Json,
    { headers: given, query, signal }: SendOptions = {},
  ): Promise<UpstreamAnswer> {
    const headers = {
      ...given,
      accept: body?.stream ? 'text/event-stream' : 'application/json',
      ...(body && { 'content-type': 'application/json' }),
      ...keyHeaders(path),
    }
    const request = { method: body ? 'POST' : 'GET', headers, body: body && stringifyMarked(body) }
    const answer = await exchange(urlOf(path, query), request, timeoutMs, signal).catch(hinted)
    return {
      headers: answer.headers,
      json: async () => objectOf(await answer.json(MAX_REPLY_BYTES), 'a reply'),
      async *events() {
        for await (const message of readEvents(answer.bytes(MAX_STREAM_BYTES))) {
          // Comments and pings keep a connection open, and say nothing of the model.
          if (message.event !== 'ping') answer.progress()
          yield message
        }
      },
    }
  }

  /** Anthropic takes its key in one header, and vLLM's Messages route in the other. */
  const keyHeaders = (path: string): Record<string, string> =>
    key ? { authorization: `Bearer ${key}`, ...(path.startsWith('messages') && { 'x-api-key': key }) } : {}

  return {
    send,
    complete: async ({ stream, stream_options, ...body }, signal) =>
      completionOf(await (await send('chat/completions', body, { signal })).json(), 'a reply'),
    stream: async (body, signal) =>
      chunksOf((await send('chat/completions', { ...body, stream: true }, { signal })).events()),
    withoutKey: (text) => (key ? text.replaceAll(key, '[REDACTED]') : text),
    forward(path, query, request) {
      const { 'x-api-key': _replaced, ...others } = request.headers
      const headers = key ? { ...others, ...keyHeaders(path) } : request.headers
      return forward(urlOf(path, query), { ...request, headers })
    },
  }
}
