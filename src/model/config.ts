import { z } from 'zod'
import { isRecord, range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import { parseRope, ropeSchema } from './rope.js'

const size = z.int().positive()

/** A decoder as the graph needs it: one shape for every family and config spelling. */
export const architectureSchema = z.object({
  family: z.string(),
  layers: size,
  hidden: size,
  intermediate: size,
  heads: size,
  kvHeads: size,
  headSize: size,
  vocabulary: size,
  /** The longest sequence, in tokens. */
  window: size,
  normEpsilon: z.number(),
  qkvBias: z.boolean(),
  outputBias: z.boolean(),
  mlpBias: z.boolean(),
  qkNorm: z.boolean(),
  tiedEmbeddings: z.boolean(),
  /** Per block: how many tokens attention sees, itself included, or null for all. */
  slidingWindows: z.array(size.nullable()),
  rope: ropeSchema,
})
export type Architecture = z.infer<typeof architectureSchema>

const configSchema = z.object({
  num_hidden_layers: size.max(1024),
  hidden_size: size,
  intermediate_size: size,
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: size.nullish(),
  vocab_size: size,
  max_position_embeddings: size,
  rms_norm_eps: z.number().positive().default(1e-6),
  hidden_act: z.string().default('silu'),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
  tie_word_embeddings: z.boolean().default(false),
  sliding_window: size.nullish(),
  use_sliding_window: z.boolean().default(false),
  max_window_layers: z.int().default(28),
  layer_types: z.array(z.enum(['full_attention', 'sliding_attention'])).nullish(),
})
type Config = z.infer<typeof configSchema>

interface Family {
  className: string
  /** What Transformers assumes when the config is silent. */
  defaults: Partial<Config>
  traits(config: Config): Partial<Architecture>
}

function qwenWindows(config: Config): (number | null)[] {
  return range(0, config.num_hidden_layers).map((layer) => {
    const slides = config.layer_types
      ? config.layer_types[layer] === 'sliding_attention'
      : layer >= config.max_window_layers
    return config.use_sliding_window && slides ? (config.sliding_window ?? null) : null
  })
}

const QWEN_DEFAULTS = { max_position_embeddings: 32768, sliding_window: 4096 }

const FAMILIES: Record<string, Family> = {
  llama: {
    className: 'LlamaForCausalLM',
    defaults: { max_position_embeddings: 2048 },
    traits: (config) => ({
      qkvBias: config.attention_bias,
      outputBias: config.attention_bias,
      mlpBias: config.mlp_bias,
    }),
  },
  mistral: {
    className: 'MistralForCausalLM',
    defaults: { max_position_embeddings: 131072, num_key_value_heads: 8, sliding_window: 4096 },
    traits: (config) => ({ slidingWindows: Array(config.num_hidden_layers).fill(config.sliding_window ?? null) }),
  },
  qwen2: {
    className: 'Qwen2ForCausalLM',
    defaults: QWEN_DEFAULTS,
    traits: (config) => ({ qkvBias: true, slidingWindows: qwenWindows(config) }),
  },
  qwen3: {
    className: 'Qwen3ForCausalLM',
    defaults: { ...QWEN_DEFAULTS, head_dim: 128 },
    traits: (config) => ({
      qkvBias: config.attention_bias,
      outputBias: config.attention_bias,
      qkNorm: true,
      slidingWindows: qwenWindows(config),
    }),
  },
}

/** Reads a Hugging Face `config.json`. A setting that would change the model's output is honoured or refused. */
export function parseArchitecture(json: unknown, name: string): Architecture {
  function refuse(cause: string): never {
    throw new TriplineError('unsupported', `${name}: ${cause}`)
  }
  if (!isRecord(json)) refuse('expected a JSON object')

  const classes = Array.isArray(json.architectures) ? json.architectures : []
  const type = String(json.model_type ?? Object.keys(FAMILIES).find((key) => classes.includes(FAMILIES[key].className)))
  const family = Object.hasOwn(FAMILIES, type) ? FAMILIES[type] : undefined
  if (!family || (classes.length && !classes.includes(family.className))) {
    const supported = Object.values(FAMILIES).map(({ className }) => className)
    refuse(
      `architecture ${classes[0] ?? type} (model_type ${json.model_type}) is not supported; supported are ${supported.join(', ')}`,
    )
  }
  if (json.quantization_config)
    refuse('quantization_config is not supported; export from the bf16, fp16 or fp32 checkpoint')
  if (json.rope_interleaved) refuse('rope_interleaved is not supported')
  if (json.is_causal === false) refuse('is_causal: false is not supported')

  const config = validate(configSchema, { ...family.defaults, ...json }, name, 'unsupported')
  const { num_hidden_layers: layers, hidden_size: hidden, num_attention_heads: heads } = config
  const kvHeads = config.num_key_value_heads ?? heads
  const headSize = config.head_dim ?? hidden / heads
  if (!['silu', 'swish'].includes(config.hidden_act))
    refuse(`hidden_act ${config.hidden_act} is not supported; only silu is`)
  if (heads % kvHeads) refuse(`num_attention_heads (${heads}) must be a multiple of num_key_value_heads (${kvHeads})`)
  if (headSize % 8) refuse(`a head size (head_dim) of ${headSize} is not supported; ONNX Runtime needs a multiple of 8`)
  if (config.layer_types && config.layer_types.length !== layers) refuse(`layer_types must have ${layers} entries`)

  const rope = parseRope(json, config.max_position_embeddings, name)
  const architecture: Architecture = {
    family: type,
    layers,
    hidden,
    intermediate: config.intermediate_size,
    heads,
    kvHeads,
    headSize,
    vocabulary: config.vocab_size,
    // Qwen's yarn recipe leaves max_position_embeddings at the unscaled length.
    window: Math.max(
      config.max_position_embeddings,
      rope.type === 'yarn' ? Math.floor(rope.factor * rope.originalWindow) : 0,
    ),
    normEpsilon: config.rms_norm_eps,
    qkvBias: false,
    outputBias: false,
    mlpBias: false,
    qkNorm: false,
    tiedEmbeddings: config.tie_word_embeddings,
    slidingWindows: Array(layers).fill(null),
    rope,
    ...family.traits(config),
  }
  const slides = architecture.slidingWindows.map((window) => window !== null)
  if (config.layer_types?.some((kind, layer) => (kind === 'sliding_attention') !== slides[layer])) {
    refuse(`layer_types disagrees with the sliding window that ${type} models take from this config`)
  }
  return architecture
}
