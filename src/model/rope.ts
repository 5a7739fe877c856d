import { z } from 'zod'
import { isRecord } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'

const positive = z.number().positive()
const scaled = { theta: positive, factor: positive }

export const ropeSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('default'), theta: positive }),
  z.object({ type: z.literal('linear'), ...scaled }),
  z.object({
    type: z.literal('llama3'),
    ...scaled,
    originalWindow: positive,
    lowFactor: positive,
    highFactor: positive,
  }),
  z.object({
    type: z.literal('yarn'),
    ...scaled,
    originalWindow: positive,
    betaFast: positive,
    betaSlow: positive,
    truncate: z.boolean(),
    attentionFactor: positive,
  }),
])
export type Rope = z.infer<typeof ropeSchema>

// Strict, because a setting that is ignored here only shows late in a long prompt.
const settingsSchema = z.strictObject({
  rope_type: z.string().optional(),
  type: z.string().optional(),
  rope_theta: positive.nullish(),
  partial_rotary_factor: z.literal(1, 'partial rotary embeddings are not supported').nullish(),
  factor: positive.nullish(),
  original_max_position_embeddings: positive.nullish(),
  low_freq_factor: positive.optional(),
  high_freq_factor: positive.optional(),
  attention_factor: positive.nullish(),
  beta_fast: z.number().nullish(),
  beta_slow: z.number().nullish(),
  mscale: z.number().nullish(),
  mscale_all_dim: z.number().nullish(),
  truncate: z.boolean().default(true),
  finetuned: z.boolean().optional(), // left by the YaRN authors' training code; has no effect
})
type Settings = z.infer<typeof settingsSchema>

function yarnAttentionFactor({ attention_factor, mscale, mscale_all_dim }: Settings, factor: number): number {
  const magnitude = (scale: number): number => (factor <= 1 ? 1 : 0.1 * scale * Math.log(factor) + 1)
  return attention_factor ?? (mscale && mscale_all_dim ? magnitude(mscale) / magnitude(mscale_all_dim) : magnitude(1))
}

/** Reads `rope_theta` with `rope_scaling` (Transformers 4) or `rope_parameters` (Transformers 5). */
export function parseRope(config: Record<string, unknown>, window: number, name: string): Rope {
  const { rope_theta, rope_scaling, rope_parameters, partial_rotary_factor, original_max_position_embeddings } = config
  const key = rope_scaling ? 'rope_scaling' : 'rope_parameters'
  const given = config[key] ?? {}
  if (!isRecord(given)) throw new TriplineError('unsupported', `${name}: ${key} must be an object`)
  const type = given.rope_type ?? given.type ?? 'default'
  if (!['default', 'linear', 'llama3', 'yarn'].includes(String(type))) {
    throw new TriplineError(
      'unsupported',
      `${name}: RoPE type ${type} is not supported; supported are default, linear, llama3, yarn`,
    )
  }
  // Users add rope_scaling to a newer config to turn yarn on, which leaves theta under the other spelling.
  const newerTheta = isRecord(rope_parameters) ? rope_parameters.rope_theta : undefined
  const inherited = { rope_theta: newerTheta ?? rope_theta, partial_rotary_factor, original_max_position_embeddings }
  const settings = validate(settingsSchema, { ...inherited, ...given }, `${name}: ${key}`, 'unsupported')

  const required = (field: 'factor' | 'low_freq_factor' | 'high_freq_factor'): number => {
    const value = settings[field]
    if (!value) throw new TriplineError('unsupported', `${name}: ${key}: ${type} RoPE needs ${field}`)
    return value
  }
  const theta = settings.rope_theta ?? 10000
  const originalWindow = settings.original_max_position_embeddings ?? window
  if (type === 'default') {
    if ((settings.factor ?? 1) !== 1)
      throw new TriplineError('unsupported', `${name}: ${key}: a factor needs a rope_type`)
    return { type, theta }
  }
  if (type === 'linear') return { type, theta, factor: required('factor') }
  if (type === 'llama3') {
    const [lowFactor, highFactor] = [required('low_freq_factor'), required('high_freq_factor')]
    return { type, theta, factor: required('factor'), originalWindow, lowFactor, highFactor }
  }
  const factor = settings.factor ?? window / originalWindow
  return {
    type: 'yarn',
    theta,
    factor,
    originalWindow,
    betaFast: settings.beta_fast || 32,
    betaSlow: settings.beta_slow || 1,
    truncate: settings.truncate,
    attentionFactor: yarnAttentionFactor(settings, factor),
  }
}

const clampToUnit = (value: number): number => Math.min(1, Math.max(0, value))

/** How far a rotary pair is slowed: 0 leaves its frequency, 1 divides it by the whole factor. */
function slowing(rope: Exclude<Rope, { type: 'default' }>, pair: number, frequency: number, headSize: number): number {
  if (rope.type === 'linear') return 1
  if (rope.type === 'llama3') {
    const turns = (rope.originalWindow * frequency) / (2 * Math.PI)
    return 1 - clampToUnit((turns - rope.lowFactor) / (rope.highFactor - rope.lowFactor))
  }
  const pairMaking = (turns: number): number =>
    (headSize * Math.log(rope.originalWindow / (turns * 2 * Math.PI))) / (2 * Math.log(rope.theta))
  const [fast, slow] = [pairMaking(rope.betaFast), pairMaking(rope.betaSlow)]
  const low = Math.max(0, rope.truncate ? Math.floor(fast) : fast)
  const high = Math.min(headSize - 1, rope.truncate ? Math.ceil(slow) : slow)
  return clampToUnit((pair - low) / (high - low || 0.001))
}

/** [positions, headSize / 2]. Rounds to float32 where PyTorch does: late positions magnify the difference. */
export function ropeTable(
  rope: Rope,
  headSize: number,
  wave: 'cos' | 'sin',
  first: number,
  count: number,
): Float32Array {
  const pairs = headSize / 2
  const frequencies = Float32Array.from({ length: pairs }, (_, pair) => {
    const frequency = Math.fround(1 / Math.fround(rope.theta ** Math.fround(pair / pairs)))
    if (rope.type === 'default') return frequency
    const share = slowing(rope, pair, frequency, headSize)
    return frequency * (1 - share + share / rope.factor)
  })
  const magnitude = rope.type === 'yarn' ? rope.attentionFactor : 1
  const table = new Float32Array(count * pairs)
  for (let i = 0; i < table.length; i++) {
    table[i] = Math[wave](Math.fround((first + Math.floor(i / pairs)) * frequencies[i % pairs])) * magnitude
  }
  return table
}
