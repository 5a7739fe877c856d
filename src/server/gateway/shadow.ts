import type { IncomingMessage } from 'node:http'
import { finished, PassThrough } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import type { HttpBindings } from '@hono/node-server'
import type { Message } from '../../core/conversation.js'
import { deferred } from '../../core/deferred.js'
import type { Upstream } from '../../model/upstream/client.js'
import type { Place } from '../../monitor/shadow/backlog.js'
import type { ShadowChecks } from '../../monitor/shadow/checks.js'
import type { Protocol } from '../../protocols/protocol.js'
import { markSecretNames } from '../echoes.js'
import { type Call, callerOf } from '../service.js'
import { decompressed } from './codings.js'
import { forwardedHeaders, forwardedQuery, returnedHeaders } from './headers.js'
import { filledBody, filledEvents, isEventStream, repliesIn } from './shadow-reply.js'
import { type PromptReader, readShadowRequest } from './shadow-request.js'

const MOST_UNPACKED_BYTES = 64 * 2 ** 20
/** For the HTTP adapter to write the status and what it has read. */
const BREAK_MS = 20
const NO_BODY = [204, 205, 304]

/** All that arrived, and then an error if it broke off. The answer itself would drop what it had buffered by then. */
function bytesOf(answer: IncomingMessage): AsyncIterable<Buffer> {
  const arrived = answer.pipe(new PassThrough(), { end: false })
  finished(answer, () => arrived.end())
  return (async function* () {
    yield* arrived
    if (!answer.readableEnded) throw new Error('the upstream broke off its answer')
  })()
}

interface Copy {
  source: AsyncIterable<Buffer>
  /** Settles once the answer is over, for whatever reason. */
  read(): Promise<Message[]>
}

/** Keeps the answer's bytes as they pass, for as long as there is room. */
function copyOf(protocol: Protocol, answer: IncomingMessage, place: Place, signal: AbortSignal): Copy {
  const pieces: Buffer[] = []
  const over = deferred<void>()
  const arriving = bytesOf(answer)
  let fault: unknown
  async function* source(): AsyncGenerator<Buffer> {
    try {
      for await (const bytes of arriving) {
        try {
          if (!fault) place.grow(bytes.length)
          if (!fault) pieces.push(bytes)
        } catch (error) {
          fault = error
        }
        yield bytes
      }
    } finally {
      over.resolve()
    }
  }
  // A client that leaves never reads to the end.
  signal.addEventListener('abort', () => over.resolve(), { once: true })
  async function read(): Promise<Message[]> {
    await over.promise
    if (fault) throw fault
    if (pieces.length === 0) return []
    const bytes = await decompressed(Buffer.concat(pieces), answer.headers['content-encoding'], MOST_UNPACKED_BYTES)
    return repliesIn(protocol, Buffer.from(bytes), isEventStream(returnedHeaders(answer)))
  }
  return { source: source(), read }
}

/** Ends the client's connection in mid-answer, as the upstream's ended, once what came before has been written. */
async function breakOff(c: Call, controller: ReadableStreamDefaultController, error: unknown): Promise<void> {
  await sleep(BREAK_MS)
  if (c.req.raw.signal.aborted) return
  c.get('service').log.warn({ code: 'upstream_unavailable' }, 'a stream broke off')
  const socket = (c.env as Partial<HttpBindings> | undefined)?.outgoing?.socket
  // An error in the body would do the same, but the HTTP adapter prints it among the log's lines.
  if (socket) socket.destroySoon()
  else controller.error(error)
}

/** Reads from the upstream only as fast as the client does. */
function responseOf(c: Call, answer: IncomingMessage, headers: Headers, source = bytesOf(answer)): Response {
  const { statusCode: status = 502 } = answer
  if (NO_BODY.includes(status)) return new Response(null, { status, headers })
  const pieces = source[Symbol.asyncIterator]()
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await pieces.next().catch((error) => breakOff(c, controller, error))
      if (next?.done) controller.close()
      else if (next) controller.enqueue(next.value)
    },
    async cancel() {
      answer.destroy()
      await pieces.return?.()
    },
  })
  return new Response(body, { status, headers })
}

export async function forwardModels(c: Call, upstream: Upstream): Promise<Response> {
  const { keys } = c.get('service')
  const { headers, url, signal } = c.req.raw
  c.set('isShadowed', true)
  const answer = await upstream.forward('models', forwardedQuery(url, keys), {
    headers: forwardedHeaders(headers, keys),
    signal,
  })
  return responseOf(c, answer, returnedHeaders(answer))
}

interface Route {
  path: string
  reader: PromptReader
  /** Absent if the reply has no text, and nothing is checked. */
  protocol?: Protocol
}

/** The gateway in shadow mode: both sides get each other's bytes, and the checks read a copy. */
export async function forwardRequest(
  c: Call,
  upstream: Upstream,
  { path, reader, protocol }: Route,
): Promise<Response> {
  const { monitor, keys } = c.get('service')
  const shadow = c.get('service').shadow as ShadowChecks
  const { url, signal } = c.req.raw
  c.set('isShadowed', true)
  const substitutions = monitor.substitutions(callerOf(c))
  const request = await readShadowRequest(c, reader, substitutions)
  const fills = protocol && substitutions.fills
  const headers = forwardedHeaders(c.req.raw.headers, keys)
  if (request.isChanged) delete headers['content-encoding']
  if (fills) headers['accept-encoding'] = 'identity'

  const sent = deferred<void>()
  const copied = deferred<(() => Promise<Message[]>) | undefined>()
  const place =
    protocol &&
    shadow.watch({
      caller: substitutions.caller,
      bytes: request.size,
      async request() {
        // Reading a long prompt holds the event loop, so the upstream gets it first.
        await sent.promise
        const input = request.parsed()
        await markSecretNames(c).catch((error) => shadow.report('input', error))
        return { ...input, plant: substitutions.isPlanted }
      },
      replies: async () => (await copied.promise)?.() ?? [],
    })
  try {
    const forwarded = { headers, body: request.body, signal, onSent: () => sent.resolve() }
    const answer = await upstream.forward(path, forwardedQuery(url, keys), forwarded)
    const returned = returnedHeaders(answer)
    if (answer.statusCode !== 200) return responseOf(c, answer, returned)
    const copy = protocol && place && copyOf(protocol, answer, place, signal)
    copied.resolve(copy?.read)
    if (!fills) return responseOf(c, answer, returned, copy?.source)
    returned.delete('content-length')
    const filling = {
      codec: protocol,
      substitutions,
      onFailure: (error: unknown) => shadow.report('substitution', error),
    }
    const filled = isEventStream(returned) ? filledEvents : filledBody
    return responseOf(c, answer, returned, filled(copy?.source ?? bytesOf(answer), filling))
  } finally {
    sent.resolve()
    copied.resolve(undefined)
  }
}
