import { z } from 'zod'
import { CHANNELS } from '../core/conversation.js'
import { identitySchema, runtimeSchema } from '../model/identity.js'
import { PRECISIONS } from '../model/precision.js'
import { readPlanShape } from '../model/readouts.js'
import { LINEAR_METHODS, type Probe } from './probe.js'

// One check of the whole list: a schema for each of its numbers would take most of a short run's time.
const floats = z
  .custom<number[]>(
    (value) => Array.isArray(value) && value.every(Number.isFinite),
    'expected a list of finite numbers',
  )
  .transform((values): Float32Array => Float32Array.from(values))
const layers = z.array(z.int().nonnegative()).min(1)

const label = z.union([z.string(), z.number()])
const named = { name: z.string(), advisory: z.boolean().optional() }
const pooled = { ...named, layers, readouts: z.array(z.string()).min(1) }

const linearHead = z.object({
  ...pooled,
  kind: z.literal('linear'),
  bias: z.number(),
  weights: floats,
  baseline: floats.optional(),
})

const attentionHead = z.object({
  ...named,
  tokenLayers: layers,
  kind: z.literal('attention'),
  bias: z.number(),
  queries: floats,
  weights: floats,
})

const slidingHead = attentionHead.extend({
  kind: z.literal('sliding'),
  stretch: z.int().positive(),
  locator: z.object({ weights: floats, bias: z.number() }).optional(),
})

const paperHead = z.object({
  ...pooled,
  kind: z.literal('paper'),
  centre: floats,
  inverseScale: floats,
  layerWeights: floats,
  mlp: z.array(z.object({ weights: floats, bias: floats })).min(1),
})

const thresholds = z.array(z.object({ threshold: z.number(), scores: z.array(z.number()).min(1) })).min(1)

export const calibrationSchema = z.object({
  runtime: runtimeSchema,
  alpha: z.number().positive().max(1),
  per: z.enum(['check', 'group']),
  shipped: z.boolean().optional(),
  dataHash: z.string(),
  heads: thresholds,
  channels: z.partialRecord(z.enum(CHANNELS), thresholds).optional(),
})

export const probeSchema: z.ZodType<Probe> = z.object({
  model: identitySchema,
  ...readPlanShape,
  target: z
    .object({
      column: z.string(),
      classes: z.array(label).min(2).optional(),
      positive: label.optional(),
      againstRest: z.boolean().optional(),
      perToken: z.boolean().optional(),
    })
    .optional(),
  training: z.object({
    seed: z.number(),
    dataHash: z.string(),
    precision: z.enum(PRECISIONS),
    attacks: z.int(),
    harmless: z.int(),
    method: z.enum(LINEAR_METHODS).optional(),
    seen: z.array(z.int()),
  }),
  calibrations: z.array(calibrationSchema),
  heads: z.array(z.discriminatedUnion('kind', [linearHead, slidingHead, attentionHead, paperHead])).min(1),
  screen: z.object({ heads: z.array(slidingHead).min(1), thresholds: z.array(z.number()) }).optional(),
})
