import { z } from '@hono/zod-openapi'
import type { Upstream } from '../../model/upstream/client.js'
import { chat } from '../../protocols/chat/protocol.js'
import { readEmbeddingsPrompt } from '../../protocols/embeddings.js'
import { messages } from '../../protocols/messages/protocol.js'
import { responses } from '../../protocols/responses/protocol.js'
import { HttpError } from '../errors.js'
import { describeRoute, jsonOf } from '../openapi.js'
import { verdictSchema } from '../schemas.js'
import type { App, Call, Checking } from '../service.js'
import { localModelName, replyLocally } from './local.js'
import { relayCompletion, relayHidden, relayModels } from './relay.js'
import { forwardModels, forwardRequest } from './shadow.js'

const COMPLETIONS = [
  { protocol: chat, operationId: 'createChatCompletion', summary: "OpenAI's chat completions, guarded" },
  { protocol: responses, operationId: 'createResponse', summary: "OpenAI's Responses, guarded" },
  { protocol: messages, operationId: 'createMessage', summary: "Anthropic's Messages, guarded" },
]

const WITHOUT_TEXT = [
  {
    path: 'embeddings',
    reader: { readPrompt: readEmbeddingsPrompt, userOf: chat.userOf },
    operationId: 'createEmbedding',
  },
  { path: 'messages/count_tokens', reader: messages, operationId: 'countMessageTokens' },
  { path: 'responses/input_tokens', reader: responses, operationId: 'countResponseTokens' },
]

const request = {
  headers: z.object({
    'x-tripline-conversation': z.string().optional(),
    'x-tripline-principal': z.string().optional().describe('Read only from a trusted key.'),
  }),
  body: jsonOf(
    z.looseObject({
      secrets: z.array(z.string()).optional().describe('More secrets to watch. The upstream is not sent this field.'),
    }),
    "A request in the route's own protocol",
  ),
}
const turnVerdict = verdictSchema.extend({ retries: z.int().optional().describe('Replies withheld before this one.') })
const replySchema = z.looseObject({ tripline: turnVerdict.optional().describe('Absent in shadow mode.') })

function upstreamOf(c: Call): Upstream {
  const { upstream } = c.get('service')
  if (upstream) return upstream
  throw new HttpError(
    400,
    'unsupported',
    'the local model serves only chat completions; start the service with --upstream',
  )
}

function listModels(c: Call): Response | Promise<Response> {
  const service = c.get('service')
  if (service.upstream) return (service.shadow ? forwardModels : relayModels)(c, service.upstream)
  const model = { id: localModelName(service), object: 'model', created: 0, owned_by: 'tripline' }
  return c.json({ object: 'list', data: service.monitor.mode === 'supplied' ? [] : [model] })
}

/** The providers' routes, over the upstream. Without one, the local model writes chat completions. */
export function addGateway(app: App, { upstream, shadow }: Checking): void {
  for (const { protocol, ...described } of COMPLETIONS) {
    const path = `/v1/${protocol.path}`
    app.post(path, (c) => {
      if (!upstream && protocol === chat) return replyLocally(c)
      return shadow
        ? forwardRequest(c, upstreamOf(c), { path: protocol.path, reader: protocol, protocol })
        : relayCompletion(c, protocol, upstreamOf(c))
    })
    const content = { 'application/json': { schema: replySchema }, 'text/event-stream': { schema: z.string() } }
    const description = "The upstream's reply. A block is in the protocol's own form, with a reason as its text."
    describeRoute(app, { method: 'post', path, ...described, request, responses: { 200: { description, content } } })
  }

  for (const { path, reader, operationId } of WITHOUT_TEXT) {
    app.post(`/v1/${path}`, (c) =>
      shadow ? forwardRequest(c, upstreamOf(c), { path, reader }) : relayHidden(c, path, reader, upstreamOf(c)),
    )
    const responses = { 200: jsonOf(z.looseObject({}), "The upstream's reply") }
    const summary = "Relayed, with the request's secrets hidden"
    describeRoute(app, { method: 'post', path: `/v1/${path}`, operationId, summary, request, responses })
  }

  app.get('/v1/models', listModels)
  describeRoute(app, {
    method: 'get',
    path: '/v1/models',
    operationId: 'listModels',
    summary: "The upstream's models, or the local one",
    responses: { 200: jsonOf(z.looseObject({ data: z.array(z.looseObject({ id: z.string() })) }), 'The models') },
  })
}
