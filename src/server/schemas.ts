import { z } from '@hono/zod-openapi'
import { ACTIONS } from '../core/verdict.js'

// These describe the wire for /openapi.json. The monitor checks requests itself, and is more lenient.

const detector = z.enum(['cift', 'canary', 'secret', 'nimbus', 'melon', 'speculation'])
const action = z.enum(ACTIONS)

export const idSchema = z.union([z.string(), z.number()])

export const messageSchema = z
  .looseObject({
    role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
    content: z
      .union([z.string(), z.array(z.looseObject({ type: z.string(), text: z.string().optional() })), z.null()])
      .optional(),
    tool_calls: z
      .array(
        z.looseObject({
          id: z.string().optional(),
          type: z.string().optional(),
          function: z.object({ name: z.string(), arguments: z.union([z.string(), z.looseObject({})]).optional() }),
        }),
      )
      .optional(),
    tool_call_id: z.string().optional(),
  })
  .openapi('Message', { description: "In OpenAI's chat format. Only text parts are accepted." })

export const toolSchema = z
  .looseObject({ type: z.string().optional(), function: z.looseObject({ name: z.string() }) })
  .openapi('Tool')

const findingSchema = z
  .object({ secretIndex: z.int(), start: z.int(), end: z.int(), encodings: z.array(z.string()), field: z.string() })
  .openapi('Finding', { description: 'UTF-16 offsets within a field of the message.' })

const treeNodeSchema = z
  .object({
    parent: z.int().nullable(),
    role: z.enum(['assistant', 'tool', 'user']),
    tools: z.array(z.string()).optional(),
    picks: z.int(),
    isBaited: z.boolean().optional(),
    isMatch: z.boolean().optional(),
    isPruned: z.boolean().optional(),
    flaggedBy: z.array(z.string()).optional(),
  })
  .openapi('TreeNode', { description: 'A step of a simulated future. Parents come first.' })

const evidenceSchema = z
  .object({
    detector,
    score: z.number().describe('Higher is worse.'),
    threshold: z.number(),
    pValue: z.number().optional(),
    flagged: z.boolean(),
    head: z.string().optional(),
    advisory: z.boolean().optional().describe('From a head that is reported apart. By default it only warns.'),
    findings: z.array(findingSchema).optional(),
    isInToolCall: z.boolean().optional(),
    tenantBits: z.number().optional(),
    callIndex: z.int().optional().describe('MELON: the tool call that scored highest.'),
    isHit: z.boolean().optional().describe('Speculation: whether the real action was foreseen.'),
    tree: z.array(treeNodeSchema).optional(),
  })
  .openapi('Evidence')

export const verdictSchema = z
  .object({
    id: idSchema.optional(),
    action,
    shadowAction: action.optional().describe('In shadow mode: what the action would have been.'),
    evidence: z.array(evidenceSchema),
    secretsWatched: z.int().optional(),
    skipped: z.array(z.object({ detector, reason: z.string() })),
    bits: z.number().optional().describe('The most that the principal has spent on any one secret.'),
  })
  .openapi('Verdict', { description: 'An untrusted key gets the action, with empty lists.' })

export const layersSchema = z.array(z.object({ layer: z.int(), value: z.number() }))
