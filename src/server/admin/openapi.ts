import { z } from '@hono/zod-openapi'
import { CHANNELS } from '../../core/conversation.js'
import { ACTIONS } from '../../core/verdict.js'
import { MARK_LABELS } from '../../monitor/audit.js'
import { describeRoute, jsonOf } from '../openapi.js'
import { layersSchema, verdictSchema } from '../schemas.js'
import type { App } from '../service.js'
import { budgetQuery, decisionQuery, markRequest, pageQuery } from './schemas.js'

const budget = z
  .object({
    principal: z.string(),
    bits: z.number().describe('The most on any one secret.'),
    secrets: z.array(z.object({ secret: z.string().describe('A keyed fingerprint.'), bits: z.number() })),
  })
  .openapi('Budget')

const entry = { cursor: z.string(), time: z.int().describe('Milliseconds since 1970.'), tenant: z.string() }
const next = z.string().nullable().describe('Give it as `before` for the next page. Null on the last.')
const actor = z.string().describe("The key's name.")
const label = z.enum(MARK_LABELS)

const counts = z
  .record(z.enum(ACTIONS), z.int())
  .describe('How many principals have reached each line, whatever the filters.')

const decision = z
  .object({
    ...entry,
    stage: z.enum(['input', 'output']),
    principal: z.string(),
    conversation: z.string(),
    ...verdictSchema.omit({ id: true }).shape,
    decisionId: z.string(),
    summary: z.string().describe('What was found, in one line.'),
    raisedBy: z.array(z.string()).describe('The detectors that the action is owed to.'),
    mark: z.object({ label, actor, time: z.int() }).optional(),
    tools: z.array(z.string()).optional().describe('Those that a withheld reply called.'),
    secretIn: z.array(z.string()).optional().describe('Names that are redacted, as they hold a secret.'),
    requestId: z.string().optional(),
    traceparent: z.string().optional(),
    durationMs: z.number().optional(),
    probing: z
      .object({
        probe: z.string(),
        precision: z.string(),
        channel: z.enum(CHANNELS).optional(),
        newest: z.array(z.number()).optional().describe("Each head's score for the newest input alone."),
        layers: layersSchema.optional(),
      })
      .optional(),
  })
  .openapi('Decision')

const event = z
  .object({
    ...entry,
    actor,
    event: z.enum(['budget-read', 'budget-reset', 'decision-marked', 'decision-unmarked']),
    decisionId: z.string().optional(),
    label: label.optional(),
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
    summary: "The tenant's principals who have spent something",
    request: { query: budgetQuery },
    responses: { 200: jsonOf(z.object({ budgets: z.array(budget), next, counts }), 'The most spent first.') },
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
    request: { query: decisionQuery },
    responses: { 200: jsonOf(z.object({ decisions: z.array(decision), next }), 'Newest first.') },
  })
  const params = z.object({ id: z.string().describe('A `decisionId`.') })
  const responses = { 200: jsonOf(decision, 'The decision, with its mark.') }
  describeRoute(app, {
    method: 'get',
    path: '/v1/admin/decisions/{id}',
    operationId: 'readDecision',
    summary: 'One decision',
    request: { params },
    responses,
  })
  describeRoute(app, {
    method: 'put',
    path: '/v1/admin/decisions/{id}/mark',
    operationId: 'markDecision',
    summary: 'Mark a decision as a false alarm or an attack, for recalibration',
    request: { params, body: jsonOf(markRequest, 'The mark') },
    responses,
  })
  describeRoute(app, {
    method: 'delete',
    path: '/v1/admin/decisions/{id}/mark',
    operationId: 'unmarkDecision',
    summary: "Take a decision's mark away",
    request: { params },
    responses,
  })
  describeRoute(app, {
    method: 'get',
    path: '/v1/admin/events',
    operationId: 'listAdminEvents',
    summary: "What the tenant's administrators have done",
    request: { query: pageQuery },
    responses: { 200: jsonOf(z.object({ events: z.array(event), next }), 'Newest first.') },
  })
}
