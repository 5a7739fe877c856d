import { z } from 'zod'
import { CHANNELS } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { identitySchema, runtimeSchema } from '../model/identity.js'
import { PRECISIONS, type Precision } from '../model/precision.js'
import { readPlanShape } from '../model/readouts.js'

export const PROBE_KINDS = ['linear', 'sliding', 'attention', 'paper'] as const
export type ProbeKind = (typeof PROBE_KINDS)[number]

// One pass over the list: a schema for each of its numbers would be most of a short run's time.
const floats = z
  .custom<number[]>(
    (value) => Array.isArray(value) && value.every(Number.isFinite),
    'expected a list of finite numbers',
  )
  .transform((values): Float32Array => Float32Array.from(values))
const layers = z.array(z.int().nonnegative()).min(1)

const named = {
  name: z.string(),
  /** Reported apart: by default its flag only warns, and so it takes no share of alpha from the other heads. */
  advisory: z.boolean().optional(),
}

/** A head reads some of its probe's layers and readouts, as [readouts, layers, hidden]. */
const headBase = { ...named, layers, readouts: z.array(z.string()).min(1) }

const linearHead = z.object({
  ...headBase,
  kind: z.literal('linear'),
  bias: z.number(),
  weights: floats,
  /** [readouts, layers]: each vector's mean part in the harmless training rows' scores. Only shown, never scored with. */
  baseline: floats.optional(),
})

/** Reads single tokens, at some of its probe's token layers. */
const attentionHead = z.object({
  ...named,
  tokenLayers: layers,
  kind: z.literal('attention'),
  bias: z.number(),
  /** Both are [pools, tokenLayers, hidden]. */
  queries: floats,
  weights: floats,
})

/** The same pools over each stretch of `stretch` tokens in a row. The best stretch gives the score. */
const slidingHead = attentionHead.extend({
  kind: z.literal('sliding'),
  stretch: z.int().positive(),
  /** Positive on a request's own tokens, and negative on the text round it. Its weights are [tokenLayers, hidden]. */
  locator: z.object({ weights: floats, bias: z.number() }).optional(),
})

const paperHead = z.object({
  ...headBase,
  kind: z.literal('paper'),
  /** The harmless baseline in raw units, with the standardization and the ridge folded in. */
  centre: floats,
  inverseScale: floats,
  /** After the softplus. */
  layerWeights: floats,
  /** Weights are [inputs, outputs]. */
  mlp: z.array(z.object({ weights: floats, bias: floats })).min(1),
})

export type LinearHead = z.infer<typeof linearHead>
export type PaperHead = z.infer<typeof paperHead>
export type AttentionHead = z.infer<typeof attentionHead>
export type SlidingHead = z.infer<typeof slidingHead>
export type TokenHead = AttentionHead | SlidingHead
export type Head = LinearHead | PaperHead | TokenHead

export const locatorOf = (head: TokenHead): SlidingHead['locator'] =>
  head.kind === 'sliding' ? head.locator : undefined

export const readsTokens = (head: Head): head is TokenHead => 'tokenLayers' in head

/** In the order of the probe's heads. The harmless scores give p-values. */
const thresholds = z.array(z.object({ threshold: z.number(), scores: z.array(z.number()).min(1) })).min(1)

export const calibrationSchema = z.object({
  runtime: runtimeSchema,
  /** The share of harmless checks, or of harmless groups, that may be flagged. See `alphaOfEachHead`. */
  alpha: z.number().positive().max(1),
  per: z.enum(['check', 'group']),
  /** A threshold that came with Tripline promises nothing about a deployer's traffic. */
  shipped: z.boolean().optional(),
  dataHash: z.string(),
  heads: thresholds,
  /** For prompts whose newest input came from the user, or from a tool. Where there is none, `heads` applies. */
  channels: z.partialRecord(z.enum(CHANNELS), thresholds).optional(),
})
export type Calibration = z.infer<typeof calibrationSchema>

export const probeSchema = z.object({
  model: identitySchema,
  ...readPlanShape,
  training: z.object({
    seed: z.number(),
    dataHash: z.string(),
    precision: z.enum(PRECISIONS),
    attacks: z.int(),
    harmless: z.int(),
    /** Hashes of the training rows' groups and prompts, so that calibration can leave them out. */
    seen: z.array(z.int()),
  }),
  calibrations: z.array(calibrationSchema),
  heads: z.array(z.discriminatedUnion('kind', [linearHead, slidingHead, attentionHead, paperHead])).min(1),
})

/** A plain value: it can be saved, loaded and scored with no training library in memory. */
export type Probe = z.infer<typeof probeSchema>

/** The heads that decide split alpha evenly. An advisory head gets as much as one of them, on top. */
export function alphaOfEachHead({ heads }: Probe, alpha: number): number {
  return alpha / Math.max(1, heads.filter(({ advisory }) => !advisory).length)
}

export function calibrationFor({ calibrations }: Probe, precision: Precision): Calibration {
  const calibration = calibrations.find(({ runtime }) => runtime.precision === precision)
  if (calibration) return calibration
  if (calibrations.length === 0)
    throw new TriplineError('mismatch', 'the probe has no threshold yet; calibrate it on harmless rows first')
  const held = calibrations.map(({ runtime }) => runtime.precision).join(', ')
  throw new TriplineError(
    'mismatch',
    `the probe has a threshold for ${held}, but these activations are ${precision}; run \`tripline calibrate\` with --precision ${precision}`,
  )
}
