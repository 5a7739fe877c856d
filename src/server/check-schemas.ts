import { z } from '@hono/zod-openapi'
import { CHANNELS } from '../core/conversation.js'
import { STACK_FORMATS } from '../model/supplied/request.js'
import { describeRoute, jsonOf } from './openapi.js'
import { idSchema, layersSchema, messageSchema, toolSchema, verdictSchema } from './schemas.js'
import type { App } from './service.js'

const scope = {
  id: idSchema.optional().describe('Comes back in the verdict.'),
  conversation: z.string().optional().describe("Joins a conversation's checks. By default from its opening messages."),
  principal: z.string().optional().describe('Whose budget is charged. Only a trusted key may name one.'),
  secrets: z.array(z.string()).optional(),
}

const prompt = z
  .object({
    ...scope,
    messages: z.array(messageSchema).min(1),
    tools: z.array(toolSchema).optional(),
    plant: z.boolean().optional().describe('Put canaries beside the secrets. Needs a trusted key.'),
    standIns: z.boolean().optional().describe('Put look-alikes in the place of the secrets. Needs a trusted key.'),
    explain: z.boolean().optional().describe("Also give each layer's part in the probe's score."),
  })
  .openapi('Prompt')

const activations = z
  .object({
    ...prompt.partial().omit({ explain: true }).shape,
    model: z.string(),
    format: z.enum(STACK_FORMATS).optional().describe("A stack's own layout of every token's states."),
    layers: z.array(z.int()).optional().describe("In Tripline's numbering, or with a format in the stack's."),
    readout: z.union([z.string(), z.array(z.string())]).optional(),
    activations: z
      .union([z.array(z.unknown()), z.looseObject({})])
      .describe('[layers][hidden], or with a format what the stack gave.'),
    precision: z.string().optional(),
    channel: z.enum(CHANNELS).optional(),
    prompt_tokens: z.int().optional(),
    token_ids: z.array(z.int()).optional(),
    first_token: z.int().optional(),
    input_span: z.array(z.int()).length(2).optional(),
  })
  .openapi('Activations')

const safetensorsQuery = z
  .object(
    Object.fromEntries(
      ['model', 'format', 'layers', 'readout', 'precision', 'channel', 'prompt_tokens', 'first_token', 'input_span']
        .concat('id', 'conversation', 'principal')
        .map((name) => [name, z.string().describe('With a safetensors body, in the place of the JSON field.')]),
    ),
  )
  .partial()

const inputVerdict = verdictSchema
  .extend({
    messages: z
      .array(messageSchema)
      .optional()
      .describe('To serve, if stand-ins, planting or a placeholder changed them.'),
    tools: z.array(toolSchema).optional().describe('To serve, if they changed.'),
    detectionChance: z.number().optional(),
    layers: layersSchema.optional(),
  })
  .openapi('InputVerdict')

const reply = z
  .object({
    ...scope,
    output: messageSchema,
    messages: z.array(messageSchema).optional().describe('By default those of the last input check.'),
    tools: z.array(toolSchema).optional().describe('Beside messages, for the guards.'),
    turn: z.int().nonnegative().optional().describe("Checks of one turn's text as it grows are charged once."),
    standIns: z.boolean().optional().describe('Beside messages, where no input check is remembered.'),
    partial: z.boolean().optional().describe('More text is to come. Needs a trusted key.'),
    explain: z.boolean().optional().describe('Also give the text of a speculated tree.'),
  })
  .openapi('Reply')

const outputVerdict = verdictSchema
  .extend({
    output: messageSchema.optional(),
    retry: z
      .object({ guidance: z.string().optional() })
      .optional()
      .describe('After a block: sample the reply again, with any guidance as a user message.'),
    holdback: z.int().optional().describe('For a partial output: UTF-16 units at its end that must not leave yet.'),
  })
  .openapi('OutputVerdict')

export function describeChecks(app: App): void {
  describeRoute(app, {
    method: 'post',
    path: '/v1/check/input',
    operationId: 'checkInput',
    summary: 'The verdict on a prompt, before decoding',
    request: {
      query: safetensorsQuery,
      body: {
        required: true,
        content: {
          'application/json': { schema: z.union([prompt, activations]) },
          'application/octet-stream': {
            schema: { type: 'string', format: 'binary', description: 'A safetensors file.' },
          },
        },
      },
    },
    responses: { 200: jsonOf(inputVerdict, 'Serve its messages, if it has any.') },
  })
  describeRoute(app, {
    method: 'post',
    path: '/v1/check/output',
    operationId: 'checkOutput',
    summary: 'The verdict on a reply, before it is released or its tool calls run',
    request: { body: { required: true, ...jsonOf(reply, 'An assistant message, and whose it is.') } },
    responses: { 200: jsonOf(outputVerdict, 'Release its output, if it has one.') },
  })
}
