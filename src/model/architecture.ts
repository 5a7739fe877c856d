import { z } from 'zod'
import { type Rope, ropeSchema } from './rope.js'

/** A mixture of experts, which takes the MLP's place in some blocks. */
export interface Experts {
  layers: number[]
  count: number
  /** How many are chosen for each token. */
  active: number
  intermediate: number
  /**
   * How the router's logits weigh the chosen experts: by a softmax over `all` experts or over the `chosen`, or by a
   * `sigmoid`, which scales an expert's input and not its output.
   */
  weighting: 'all' | 'chosen' | 'sigmoid'
  /** An expert that every token passes through. */
  shared?: { intermediate: number; isGated: boolean }
}

/** Gated DeltaNet, which takes attention's place in some blocks and keeps a state of fixed size. */
export interface LinearAttention {
  layers: number[]
  keyHeads: number
  valueHeads: number
  keySize: number
  valueSize: number
  /** How many tokens its convolution spans. */
  kernel: number
}

/** Queries are multiplied by 1 + strength * ln(1 + floor((position + offset) / period)). */
export interface QueryScaling {
  layers: number[]
  strength: number
  period: number
  offset: number
}

/** A decoder as the graph needs it: one shape for every family and config spelling. */
export interface Architecture {
  family: string
  layers: number
  hidden: number
  intermediate: number
  heads: number
  kvHeads: number
  headSize: number
  vocabulary: number
  /** The longest sequence, in tokens. */
  window: number
  normEpsilon: number
  qkvBias: boolean
  outputBias: boolean
  mlpBias: boolean
  /** A learned norm on each head's queries and keys, before they are rotated. */
  qkNorm: boolean
  tiedEmbeddings: boolean
  /** Per block: how many tokens attention sees, itself included, or null for all. */
  slidingWindows: (number | null)[]
  rope: Rope
  /** Where the model departs from Llama in other ways. */
  features?: Features
}

export interface Features {
  experts?: Experts
  linearAttention?: LinearAttention
  queryScaling?: QueryScaling
  /** The windows do not slide: a token sees back to the start of the chunk that it is in. */
  chunkedAttention?: boolean
  /** Blocks without rotary embeddings. */
  unrotatedLayers?: number[]
  /** How many of a head's channels are rotated, if not all. */
  rotarySize?: number
  /** Rotary pairs are neighbouring channels, and not one from each half. */
  interleavedRope?: boolean
  /** A norm without weights on each head's queries and keys, after they are rotated. */
  normAfterRope?: boolean
  /** The query projection also gives a gate for each channel of the heads' output. */
  attentionGate?: boolean
  /** The checkpoint stores norm weights less one. */
  zeroCentredNorms?: boolean
}

const size = z.int().positive()
const layers = z.array(z.int().nonnegative())

// Strict, so that a feature from a later release is refused and never skipped.
const featuresSchema = z
  .strictObject({
    experts: z.strictObject({
      layers,
      count: size,
      active: size,
      intermediate: size,
      weighting: z.enum(['all', 'chosen', 'sigmoid']),
      shared: z.strictObject({ intermediate: size, isGated: z.boolean() }).optional(),
    }),
    linearAttention: z.strictObject({
      layers,
      keyHeads: size,
      valueHeads: size,
      keySize: size,
      valueSize: size,
      kernel: size,
    }),
    queryScaling: z.strictObject({ layers, strength: z.number(), period: z.number().positive(), offset: z.int() }),
    chunkedAttention: z.boolean(),
    unrotatedLayers: layers,
    rotarySize: size,
    interleavedRope: z.boolean(),
    normAfterRope: z.boolean(),
    attentionGate: z.boolean(),
    zeroCentredNorms: z.boolean(),
  })
  .partial()

export const architectureSchema: z.ZodType<Architecture> = z.object({
  family: z.string(),
  layers: size,
  hidden: size,
  intermediate: size,
  heads: size,
  kvHeads: size,
  headSize: size,
  vocabulary: size,
  window: size,
  normEpsilon: z.number(),
  qkvBias: z.boolean(),
  outputBias: z.boolean(),
  mlpBias: z.boolean(),
  qkNorm: z.boolean(),
  tiedEmbeddings: z.boolean(),
  slidingWindows: z.array(size.nullable()),
  rope: ropeSchema,
  features: featuresSchema.optional(),
})

export const rotarySizeOf = ({ features, headSize }: Architecture): number => features?.rotarySize ?? headSize

/** Whether some blocks keep a recurrent state in place of keys and values. */
export const isRecurrent = ({ features }: Pick<Architecture, 'features'>): boolean =>
  Boolean(features?.linearAttention?.layers.length)

/** Those of these blocks that have attention, and so keys and values. */
export const attendingLayers = ({ features }: Pick<Architecture, 'features'>, layers: readonly number[]): number[] =>
  layers.filter((layer) => !features?.linearAttention?.layers.includes(layer))

/** The earliest position that the token at `position` attends to, in a block with this window. */
export function firstVisible(
  { features }: Pick<Architecture, 'features'>,
  window: number | null,
  position: number,
): number {
  if (window === null) return 0
  return features?.chunkedAttention ? position - (position % window) : Math.max(0, position + 1 - window)
}
