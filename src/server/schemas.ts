import { z } from '@hono/zod-openapi'
import { CHANNELS } from '../core/conversation.js'
import { schemaFor } from '../core/schema.js'
import { ACTIONS, type Verdict } from '../core/verdict.js'

// These describe the wire for /openapi.json. The monitor checks requests itself, and is more lenient.

const detector = z
  .string()
  .describe('`cift`, `canary`, `secret`, `nimbus`, `melon`, `speculation`, or one of your own.')
const action = z.enum(ACTIONS)

export const idSchema = z.union([z.string(), z.number()])

const partSchema = z.looseObject({ type: z.string(), text: z.string().optional() }).openapi('ContentPart', {
  description: 'In a prompt, an image, audio, a file or any other part without `text` passes unread, under `skipped`.',
})

export const messageSchema = z
  .looseObject({
    role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
    content: z.union([z.string(), z.array(partSchema), z.null()]).optional(),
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
  .openapi('Message', { description: "In OpenAI's chat format." })

export const toolSchema = z
  .looseObject({ type: z.string().optional(), function: z.looseObject({ name: z.string() }) })
  .openapi('Tool')

const findingSchema = z
  .object({
    secretIndex: z.int(),
    start: z.int(),
    end: z.int(),
    encodings: z.array(z.string()),
    field: z.string(),
    name: z.string().optional().describe('What the secret is called, such as `GITHUB_TOKEN`.'),
    source: z.string().optional().describe("A file's path, or `config`, `request`, `system`, `user` or `tool`."),
    format: z.string().optional(),
    tool: z.string().optional(),
    argument: z.string().optional(),
    files: z.array(z.string()).optional(),
    hosts: z.array(z.string()).optional(),
  })
  .openapi('Finding', { description: 'UTF-16 offsets within a field of the message.' })

const spanSchema = z
  .object({
    message: z.int().optional().describe('An index into `messages`.'),
    part: z.int().optional().describe("Which part, where the message's content has parts."),
    tool: z.int().optional().describe('In the place of `message`: an index into `tools`.'),
    path: z
      .array(z.union([z.string(), z.int()]))
      .optional()
      .describe("The keys that lead to the text, unless it is a message's content or a tool's description."),
    start: z.int(),
    end: z.int(),
  })
  .openapi('FlaggedSpan', { description: 'UTF-16 offsets in the request as it was given, `end` excluded.' })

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
    text: z.string().optional().describe('Only with `explain`.'),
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
    channels: z.array(z.enum(CHANNELS)).optional().describe('CIFT, when flagged: in user turns, from tools, or both.'),
    spans: z.array(spanSchema).optional().describe('CIFT, when flagged: where. Supplied activations have none.'),
    findings: z.array(findingSchema).optional(),
    isInToolCall: z.boolean().optional(),
    tenantBits: z.number().optional(),
    bitsAtStake: z.number().optional().describe('Nimbus, for a shared budget: the total that this turn adds to.'),
    name: z.string().optional().describe('Nimbus: the secret that the score is for.'),
    source: z.string().optional().describe('Nimbus: where that secret came from.'),
    callIndex: z.int().optional().describe('MELON: the tool call that scored highest.'),
    isHit: z.boolean().optional().describe('Speculation: whether the real action was foreseen.'),
    tree: z.array(treeNodeSchema).optional(),
  })
  .openapi('Evidence')

/** An untrusted key is not told how many secrets are watched. */
type SentVerdict = Omit<Verdict, 'secretsWatched'> & { secretsWatched?: number; bits?: number }

export const verdictSchema = schemaFor<SentVerdict>()(
  z.object({
    id: idSchema.optional(),
    decisionId: z.string().optional().describe('Joins this verdict to its log line, audit entry and alert.'),
    action,
    shadowAction: action.optional().describe('In shadow mode: what the action would have been.'),
    evidence: z.array(evidenceSchema),
    secretsWatched: z.int().optional(),
    skipped: z.array(
      z.object({ detector, reason: z.string(), failed: z.boolean().optional().describe('Only in shadow mode.') }),
    ),
    reason: z.string().optional().describe('Why a call that would spoil a file was withheld, in words for the model.'),
    bits: z.number().optional().describe('The most that the principal has spent on any one secret.'),
  }),
).openapi('Verdict', { description: 'An untrusted key gets the action, with empty lists.' })

export const layersSchema = z.array(z.object({ layer: z.int(), value: z.number() }))
