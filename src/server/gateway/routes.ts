import { z } from '@hono/zod-openapi'
import type { ReducedVerdict } from '../disclosure.js'
import { failureOf } from '../errors.js'
import { describeRoute, jsonOf } from '../openapi.js'
import { messageSchema, toolSchema, verdictSchema } from '../schemas.js'
import { type App, type Call, identityOf, type Service, shownTo } from '../service.js'
import { forwardCompletion, forwardModels } from '../shadow/gateway.js'
import { eventStream, type KeepOpen } from './event-stream.js'
import { localModelName, replyLocally } from './local.js'
import { replyThrough } from './proxy.js'
import { parametersSchema, readChatRequest } from './request.js'
import { Completion, type Outcome } from './wire.js'

async function complete(c: Call): Promise<Response> {
  const { upstream, shadow, log } = c.get('service')
  if (upstream && shadow) return forwardCompletion(c, upstream, shadow)
  const { signal } = c.req.raw
  const request = await readChatRequest(c)

  async function reply(
    completion: Completion,
    signal: AbortSignal,
    keepOpen?: KeepOpen,
  ): Promise<Outcome<ReducedVerdict>> {
    const { choices, verdict } = upstream
      ? await replyThrough(upstream, c, request, completion, signal, keepOpen)
      : await replyLocally(c, request, completion, signal)
    return { choices, verdict: shownTo(identityOf(c), verdict) }
  }

  if (!request.stream) {
    const completion = new Completion(request)
    return c.json(completion.whole(await reply(completion, signal)))
  }
  return eventStream({
    signal,
    async run(send, signal, keepOpen) {
      const completion = new Completion(request, send)
      completion.close(await reply(completion, signal, keepOpen))
    },
    describe(error) {
      const { status, body } = failureOf(error)
      log.warn({ status, code: body.error.code }, 'a stream broke off')
      return body
    },
  })
}

async function listModels(c: Call): Promise<Response> {
  const service = c.get('service')
  if (service.upstream && service.shadow) return forwardModels(c, service.upstream)
  if (service.upstream) return c.json(await service.upstream.models(c.req.raw.signal))
  const model = { id: localModelName(service), object: 'model', created: 0, owned_by: 'tripline' }
  return c.json({ object: 'list', data: service.monitor.mode === 'supplied' ? [] : [model] })
}

const requestSchema = z.looseObject({
  ...parametersSchema.shape,
  messages: z.array(messageSchema),
  tools: z.array(toolSchema).optional(),
  secrets: z.array(z.string()).optional().describe('More secrets to watch. The upstream is not sent this field.'),
})
const completionSchema = z.looseObject({
  choices: z.array(z.looseObject({ index: z.int(), message: messageSchema, finish_reason: z.string() })),
  tripline: verdictSchema.optional().describe("Absent in shadow mode, where the reply is the upstream's own."),
})

/** The OpenAI-compatible routes, over the upstream if there is one, and else over the local model. */
export function addGateway(app: App, _service: Service): void {
  app.post('/v1/chat/completions', complete)
  describeRoute(app, {
    method: 'post',
    path: '/v1/chat/completions',
    operationId: 'createChatCompletion',
    summary: "OpenAI's chat completions, guarded",
    request: {
      headers: z.object({
        'x-tripline-conversation': z.string().optional(),
        'x-tripline-principal': z.string().optional().describe('Read only from a trusted key.'),
      }),
      body: jsonOf(requestSchema, 'Other parameters pass through to the upstream.'),
    },
    responses: {
      200: {
        description: 'A block finishes with `content_filter`. In a stream, the chunk that finishes has the verdict.',
        content: { 'application/json': { schema: completionSchema }, 'text/event-stream': { schema: z.string() } },
      },
    },
  })

  app.get('/v1/models', listModels)
  describeRoute(app, {
    method: 'get',
    path: '/v1/models',
    operationId: 'listModels',
    summary: "The upstream's models, or the local one",
    responses: { 200: jsonOf(z.looseObject({ data: z.array(z.looseObject({ id: z.string() })) }), 'The models') },
  })
}
