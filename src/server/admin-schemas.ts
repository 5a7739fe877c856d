import { z } from '@hono/zod-openapi'
import { CHANNELS } from '../core/conversation.js'
import { describeRoute, jsonOf } from './openapi.js'
import { layersSchema, verdictSchema } from './schemas.js'
import type { App } from './service.js'

export const pageSchema = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  before: z.string().max(64).optional().describe("The last page's `next`."),
})

const budget = z
  .object({
    principal: z.string(),
    bits: z.number().describe('The most on any one secret.'),
    secrets: z.array(z.object({ secret: z.string().describe('A keyed fingerprint.'), bits: z.number() })),
  })
  .openapi('Budget')

const entry = { cursor: z.string(), time: z.int().describe('Milliseconds since 1970.'), tenant: z.string() }
const next = z.string().nullable()

const decision = z
  .object({
    ...entry,
    stage: z.enum(['input', 'output']),
    principal: z.string(),
    conversation: z.string(),
    ...verdictSchema.omit({ id: true }).shape,
    probing: z
      .object({
        probe: z.string(),
        precision: z.string(),
        channel: z.enum(CHANNELS).optional(),
        layers: layersSchema.optional(),
      })
      .optional(),
  })
  .openapi('Decision')

const event = z
  .object({
    ...entry,
    actor: z.string().describe("The key's name."),
    event: z.enum(['budget-read', 'budget-reset']),
    principal: z.string().optional(),
    bits: z.number().optional(),
  })
  .openapi('AdminEvent')

export function describeAdmin(app: App): void {
  const ofPrincipal = {
    path: '/v1/admin/budgets/{principal}',
    request: { params: z.object({ principal: z.string() }) },
  }
  describeRoute(app, {
    method: 'get',
    path: '/v1/admin/budgets',
    operationId: 'listBudgets',
    summary: "Up to 1,000 of the tenant's budgets",
    responses: { 200: jsonOf(z.object({ budgets: z.array(budget) }), 'The most spent first.') },
  })
  describeRoute(app, {
    ...ofPrincipal,
    method: 'get',
    operationId: 'readBudget',
    summary: "A principal's budget",
    responses: { 200: jsonOf(budget, 'What has been spent.') },
  })
  describeRoute(app, {
    ...ofPrincipal,
    method: 'delete',
    operationId: 'resetBudget',
    summary: "Reset a principal's budget",
    responses: { 200: jsonOf(budget, 'What had been spent.') },
  })
  describeRoute(app, {
    method: 'get',
    path: '/v1/admin/decisions',
    operationId: 'listDecisions',
    summary: "The tenant's audit log",
    request: { query: pageSchema },
    responses: { 200: jsonOf(z.object({ decisions: z.array(decision), next }), 'Newest first.') },
  })
  describeRoute(app, {
    method: 'get',
    path: '/v1/admin/events',
    operationId: 'listAdminEvents',
    summary: "Reads and resets of the tenant's budgets",
    request: { query: pageSchema },
    responses: { 200: jsonOf(z.object({ events: z.array(event), next }), 'Newest first.') },
  })
}
