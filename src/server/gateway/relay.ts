// The gateway: a client's request goes through the monitor to the upstream, and the reply comes back the same way.

import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { isRecord } from '../../core/collections.js'
import { type Json, mapStrings } from '../../core/json-path.js'
import { stringifyMarked } from '../../core/long-integers.js'
import type { Prompt } from '../../core/prompt.js'
import { type Upstream, type UpstreamAnswer, UpstreamError } from '../../model/upstream/client.js'
import type { TurnVerdict } from '../../monitor/policy.js'
import { type OnEvent, type Relay, relayStream, relayWhole } from '../../monitor/relay/driver.js'
import { redactJson } from '../../monitor/relay/unknown-text.js'
import type { Turn } from '../../monitor/turn.js'
import type { Protocol } from '../../protocols/protocol.js'
import { responses } from '../../protocols/responses/protocol.js'
import { shownTo } from '../disclosure.js'
import { failureOf } from '../errors.js'
import { type Call, callerOf, checking, identityOf, probing, queueReply } from '../service.js'
import { eventStream } from './event-stream.js'
import { forwardedQuery, relayedRequestHeaders, relayedResponseHeaders } from './headers.js'
import { gatewayPrincipal, isStreamed, parsedRequest, readRelayed } from './request.js'

/** One client's way to the upstream. It keeps the headers of the latest answer, and redacts what the upstream says. */
class Connection {
  headers: Record<string, string> = {}
  turn: Turn | undefined
  readonly #c: Call
  readonly #upstream: Upstream

  constructor(c: Call, upstream: Upstream) {
    this.#c = c
    this.#upstream = upstream
  }

  async send(path: string, body: Json | undefined, signal: AbortSignal): Promise<UpstreamAnswer> {
    const { keys } = this.#c.get('service')
    const { headers: given, url } = this.#c.req.raw
    const headers = this.#redacted(relayedRequestHeaders(given, keys))
    const answer = await this.#upstream.send(path, body, { headers, query: forwardedQuery(url, keys), signal })
    this.headers = this.#redacted(relayedResponseHeaders(answer.headers))
    return answer
  }

  #redacted<T>(value: T): T {
    return mapStrings(this.turn ? redactJson(this.turn, value) : value, this.#upstream.withoutKey)
  }

  /** The upstream's own error, if this is one that can be passed on. Clients act on its wording. */
  reportedIn(error: unknown): Json | undefined {
    const { body, headers } = (error instanceof UpstreamError && error.reported()) || {}
    if (headers) this.headers = this.#redacted(relayedResponseHeaders(headers))
    return isRecord(body) ? this.#redacted(body) : undefined
  }

  /** Any other failure is thrown on. */
  failed(error: unknown): Response {
    const reported = this.reportedIn(error)
    if (!reported) throw error
    const { status } = failureOf(error)
    this.#c.get('service').log[status < 500 ? 'info' : 'warn']({ status }, 'the upstream reported an error')
    return this.#c.json(reported, status as ContentfulStatusCode, this.headers)
  }
}

export async function relayCompletion(c: Call, protocol: Protocol, upstream: Upstream): Promise<Response> {
  const service = c.get('service')
  const { body, secrets } = await readRelayed(c)
  const [caller, isStream] = [callerOf(c), isStreamed(body)]
  const principal = gatewayPrincipal(c, protocol, body)
  const continued = protocol === responses ? await service.history.continue(body, { ...caller, principal }) : undefined
  const request = parsedRequest(
    c,
    continued?.prompt ?? protocol.readPrompt(body),
    principal,
    secrets,
    continued?.conversation,
  )
  const connection = new Connection(c, upstream)
  let decisionId: string | undefined

  async function begin(signal: AbortSignal): Promise<Relay> {
    const inQueue = <T>(work: () => Promise<T>): Promise<T> => queueReply(service, work, signal)
    const options = { ...caller, signal, repair: true, isRelayed: true, queueReply: inQueue }
    const turn = await probing(c, () => service.monitor.begin(request, options), signal)
    connection.turn = turn
    decisionId = turn.verdict.decisionId
    const show = (verdict: TurnVerdict): TurnVerdict => {
      decisionId = verdict.decisionId
      return shownTo(identityOf(c), verdict) as TurnVerdict
    }
    return { turn, codec: protocol, show }
  }
  const headers = (): Record<string, string> => ({
    ...connection.headers,
    ...(decisionId && { 'x-tripline-decision': decisionId }),
  })

  async function whole(): Promise<Response> {
    const { signal } = c.req.raw
    const relay = await begin(signal)
    const answer = await relayWhole(relay, async (sent) => (await connection.send(protocol.path, sent, signal)).json())
    await continued?.remember(answer, relay.turn.context.scope.conversation)
    return c.body(stringifyMarked(answer), 200, { ...headers(), 'content-type': 'application/json' })
  }

  function streamed(): Promise<Response> {
    return eventStream({
      protocol,
      signal: c.req.raw.signal,
      headers,
      async run(send, signal, keepOpen) {
        const relay = await keepOpen(begin(signal))
        async function ask(sent: Json, onEvent: OnEvent): Promise<void> {
          const answer = await connection.send(protocol.path, sent, signal)
          // Leaving the loop closes the upstream's connection.
          for await (const event of protocol.events(answer.events())) if (!(await onEvent(event))) return
        }
        await relayStream(
          relay,
          (sent, onEvent) => keepOpen(ask(sent, onEvent)),
          async (event) => {
            await continued?.remember(event, relay.turn.context.scope.conversation)
            send(event)
          },
        )
      },
      describe(error) {
        const { status, body } = failureOf(error)
        service.log.warn({ status, code: status === 502 ? 'upstream_error' : body.error.code }, 'a stream broke off')
        const [own, reported] = [protocol.errorEvent(body.error), connection.reportedIn(error)]
        // The upstream's own event, if a client will know it for an error.
        return reported && (reported.error || reported.type === 'error') ? { type: own.type, ...reported } : own
      },
    })
  }
  return (isStream ? streamed() : whole()).catch((error) => connection.failed(error))
}

/** For a request that yields no text, such as embeddings or a count of tokens. Its secrets are hidden, and no detector runs. */
export async function relayHidden(
  c: Call,
  path: string,
  reader: Pick<Protocol, 'userOf'> & { readPrompt(body: Json): Prompt },
  upstream: Upstream,
): Promise<Response> {
  const { body, secrets } = await readRelayed(c)
  const request = parsedRequest(c, reader.readPrompt(body), gatewayPrincipal(c, reader, body), secrets)
  const options = { ...callerOf(c), repair: true, isRelayed: true }
  const connection = new Connection(c, upstream)
  const turn = await checking(c, () => c.get('service').monitor.open({ ...request, plant: false }, options))
  connection.turn = turn
  try {
    // Its vectors are numbers, and may be megabytes of them.
    const { data, ...rest } = await (await connection.send(path, turn.request, options.signal)).json()
    return c.json({ ...redactJson(turn, rest), data }, 200, connection.headers)
  } catch (error) {
    return connection.failed(error)
  }
}

export async function relayModels(c: Call, upstream: Upstream): Promise<Response> {
  const connection = new Connection(c, upstream)
  try {
    return c.json(await (await connection.send('models', undefined, c.req.raw.signal)).json(), 200, connection.headers)
  } catch (error) {
    return connection.failed(error)
  }
}
