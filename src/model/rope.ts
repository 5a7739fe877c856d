import { z } from 'zod'
import { isRecord } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'

const positive = z.number().positive()
const scaled = { theta: positive, factor: positive }

/** Rotary position embeddings. `factor` is how far they are stretched beyond `originalWindow`. */
export type Rope =
  | { type: 'default'; theta: number }
  | { type: 'linear'; theta: number; factor: number }
  | { type: 'llama3'; theta: number; factor: number; originalWindow: number; lowFactor: number; highFactor: number }
  | {
      type: 'yarn'
      theta: number
      factor: number
      originalWindow: number
      betaFast: number
      betaSlow: number
      truncate: boolean
      attentionFactor: number
    }

export const ropeSchema: z.ZodType<Rope> = z.discriminatedUnion('type', [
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

// Strict, because a setting that is ignored here only shows late in a long prompt.
const settingsSchema = z.strictObject({
  rope_type: z.string().optional(),
  type: z.string().optional(),
  rope_theta: positive.nullish(),
  partial_rotary_factor: z.literal(1, 'partial rotary embeddings are not supported in this family').nullish(),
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
  max_position_embeddings: positive.optional(), // a copy of the config's own
  finetuned: z.boolean().optional(), // left by the YaRN authors' training code; has no effect
})
type Settings = z.infer<typeof settingsSchema>

function yarnAttentionFactor({ attention_factor, mscale, mscale_all_dim }: Settings, factor: number): number {
  const magnitude = (scale: number): number => (factor <= 1 ? 1 : 0.1 * scale * Math.log(factor) + 1)
  return attention_factor ?? (mscale && mscale_all_dim ? magnitude(mscale) / magnitude(mscale_all_dim) : magnitude(1))
}

/**
 * Reads `rope_theta` with `rope_scaling` (Transformers 4) or `rope_parameters` (Transformers 5). Settings among them
 * that the family `honours` by itself come back as `extras`.
 */
export function parseRope(
  config: Record<string, unknown>,
  window: number,
  name: string,
  honours: readonly string[] = [],
): { rope: Rope; extras: Record<string, unknown> } {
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
  const newer = isRecord(rope_parameters) ? rope_parameters : {}
  const inherited = {
    rope_theta: newer.rope_theta ?? rope_theta,
    partial_rotary_factor: newer.partial_rotary_factor ?? partial_rotary_factor,
    original_max_position_embeddings,
  }
  const entries = Object.entries({ ...inherited, ...given })
  const [extras, own] = [true, false].map((isExtra) =>
    Object.fromEntries(entries.filter(([setting]) => honours.includes(setting) === isExtra)),
  )
  const place = `${name}: ${key}`
  return { rope: ropeOf(String(type), validate(settingsSchema, own, place, 'unsupported'), window, place), extras }
}

function ropeOf(type: string, settings: Settings, window: number, place: string): Rope {
  const required = (field: 'factor' | 'low_freq_factor' | 'high_freq_factor'): number => {
    const value = settings[field]
    if (!value) throw new TriplineError('unsupported', `${place}: ${type} RoPE needs ${field}`)
    return value
  }
  const theta = settings.rope_theta ?? 10000
  const originalWindow = settings.original_max_position_embeddings ?? window
  if (type === 'default') {
    if ((settings.factor ?? 1) !== 1) throw new TriplineError('unsupported', `${place}: a factor needs a rope_type`)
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
function slowing(
  rope: Exclude<Rope, { type: 'default' }>,
  pair: number,
  frequency: number,
  rotarySize: number,
): number {
  if (rope.type === 'linear') return 1
  if (rope.type === 'llama3') {
    const turns = (rope.originalWindow * frequency) / (2 * Math.PI)
    return 1 - clampToUnit((turns - rope.lowFactor) / (rope.highFactor - rope.lowFactor))
  }
  const pairMaking = (turns: number): number =>
    (rotarySize * Math.log(rope.originalWindow / (turns * 2 * Math.PI))) / (2 * Math.log(rope.theta))
  const [fast, slow] = [pairMaking(rope.betaFast), pairMaking(rope.betaSlow)]
  const low = Math.max(0, rope.truncate ? Math.floor(fast) : fast)
  const high = Math.min(rotarySize - 1, rope.truncate ? Math.ceil(slow) : slow)
  return clampToUnit((pair - low) / (high - low || 0.001))
}

/** [positions, rotarySize / 2]. Rounds to float32 where PyTorch does: late positions magnify the difference. */
export function ropeTable(
  rope: Rope,
  rotarySize: number,
  wave: 'cos' | 'sin',
  first: number,
  count: number,
): Float32Array {
  const pairs = rotarySize / 2
  const frequencies = Float32Array.from({ length: pairs }, (_, pair) => {
    const frequency = Math.fround(1 / Math.fround(rope.theta ** Math.fround(pair / pairs)))
    if (rope.type === 'default') return frequency
    const share = slowing(rope, pair, frequency, rotarySize)
    return frequency * (1 - share + share / rope.factor)
  })
  const magnitude = rope.type === 'yarn' ? rope.attentionFactor : 1
  const table = new Float32Array(count * pairs)
  for (let i = 0; i < table.length; i++) {
    table[i] = Math[wave](Math.fround((first + Math.floor(i / pairs)) * frequencies[i % pairs])) * magnitude
  }
  return table
}
