import { z } from '@hono/zod-openapi'
import { validate } from '../../core/json.js'
import { ACTIONS } from '../../core/verdict.js'
import { MARK_LABELS } from '../../monitor/audit.js'
import type { Call } from '../service.js'

const name = z.string().max(512).optional()
const limit = z.coerce.number().int().min(1).max(1000)
const cursor = z.string().max(64)
const NEXT = "The last page's `next`."

const actions = z
  .string()
  .transform((text) => text.toLowerCase().split(/\s*,\s*/))
  .pipe(z.array(z.enum(ACTIONS)))
  .optional()

const TIME = 'milliseconds since 1970, a date, or a time with its zone such as 2026-01-31T09:00Z'
const time = z
  .string()
  .regex(/^(\d{1,15}|\d{4}-\d\d-\d\d(T[\d:.]+(Z|[-+ ]\d\d:\d\d))?)$/, `expected ${TIME}`)
  // A plus sign that was not escaped in the query arrives as a space.
  .transform((text) => (/^\d+$/.test(text) ? Number(text) : Date.parse(text.replace(' ', '+'))))
  .refine(Number.isFinite, `expected ${TIME}`)
  .optional()

// Strict, because a misspelled filter that is ignored gives a list that looks right and is not.
export const pageQuery = z.strictObject({ limit: limit.default(100), before: cursor.optional().describe(NEXT) })

export const decisionQuery = pageQuery.extend({
  action: actions.describe('One or more, with commas between. In shadow mode, what the action would have been.'),
  stage: z.enum(['input', 'output']).optional(),
  detector: name.describe('One that raised the decision.'),
  principal: name,
  conversation: name,
  mark: z.enum([...MARK_LABELS, 'none']).optional(),
  since: time.describe(`From this time on: ${TIME}.`),
  until: time.describe('Before this time.'),
  q: name.describe(
    'Words to find in ids, principals, conversations, tools, hosts, and the names and sources of secrets.',
  ),
})

export const budgetQuery = z.strictObject({
  limit: limit.default(1000),
  before: cursor
    .regex(/^\d+(\.\d+)?_\d+$/, 'not a cursor of this list')
    .optional()
    .describe(NEXT),
  action: actions.describe('The line that the budget has reached: one or more, with commas between.'),
  q: name.describe('Words to find in the principal.'),
})

export const markRequest = z.strictObject({ label: z.enum(MARK_LABELS) })

export type DecisionQuery = z.infer<typeof decisionQuery>

/** An empty parameter is absent, and a repeated one is a list. */
export function queryOf<T>(c: Call, schema: z.ZodType<T>): T {
  const given = Object.entries(c.req.queries()).map(([key, values]) => [key, values.filter(Boolean).join(',')])
  return validate(schema, Object.fromEntries(given.filter(([, value]) => value)), '')
}
