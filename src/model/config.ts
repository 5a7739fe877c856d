import { isRecord } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import { type Architecture, rotarySizeOf } from './architecture.js'
import { type Config, configSchema, FAMILIES, type Family } from './families.js'
import { parseQuantization } from './quantization.js'
import { parseRope } from './rope.js'

type Json = Record<string, unknown>

/** Vision checkpoints, whose language model is described under `text_config`, and the type that it has by default. */
const VISION_MODELS: Record<string, string> = {
  llama4: 'llama4',
  mistral3: 'mistral',
  qwen3_5: 'qwen3_5',
  qwen3_5_moe: 'qwen3_5_moe',
}

/** Settings that change the forward pass and that no tensor's shape would give away, each with its harmless values. */
const UNSUPPORTED: Record<string, unknown[]> = {
  alibi: [false],
  attention_chunk_size: [],
  attention_multiplier: [],
  attn_logit_softcapping: [],
  clip_qkv: [],
  dual_chunk_attention_config: [],
  embedding_multiplier: [1],
  final_logit_softcapping: [],
  interleaved_sliding_window: [],
  is_causal: [true],
  llama_4_scaling: [],
  logit_scale: [1],
  logits_scaling: [1],
  no_rope_layers: [],
  num_kv_shared_layers: [0],
  output_gate_type: ['silu', 'swish'],
  per_layer_config: [],
  query_pre_attn_scalar: [],
  residual_multiplier: [1],
  rope_interleaved: [false],
  rope_local_base_freq: [],
  scale_depth: [],
  scale_emb: [1],
  sliding_window_pattern: [],
  sparse_attention_config: [],
  swiglu_limit: [],
  use_alibi: [false],
  use_bidirectional_attention: [false],
  use_mrope: [false],
  use_qk_norm: [false],
}

const unsupported = (name: string, cause: string): TriplineError =>
  new TriplineError('unsupported', `${name}: ${cause}`)

/** The language model's own settings, whether or not they are inside a vision model's. */
export function textConfigOf(json: Json): Json {
  const { model_type: type, text_config: text, tie_word_embeddings: isTied = type === 'mistral3' } = json
  if (!Object.hasOwn(VISION_MODELS, String(type)) || !isRecord(text)) return json
  return {
    model_type: VISION_MODELS[String(type)],
    ...text,
    architectures: json.architectures,
    auto_map: json.auto_map ?? text.auto_map,
    tie_word_embeddings: isTied || text.tie_word_embeddings === true,
  }
}

function familyTypeOf({ model_type, architectures }: Json, name: string): string {
  const classes = Array.isArray(architectures) ? architectures : []
  const hasClass = ({ classNames }: Family): boolean => classNames.some((each) => classes.includes(each))
  const type = String(model_type ?? Object.keys(FAMILIES).find((key) => hasClass(FAMILIES[key])))
    .replace(/_text$/, '')
    .replace(/^ministral$/, 'mistral') // Mistral with `layer_types`
  if (Object.hasOwn(FAMILIES, type) && (classes.length === 0 || hasClass(FAMILIES[type]))) return type
  const supported = new Set(Object.values(FAMILIES).flatMap(({ classNames }) => classNames))
  throw unsupported(
    name,
    `architecture ${classes[0] ?? type} (model_type ${model_type}) is not supported; supported are ${[...supported].join(', ')}. ` +
      "For another model, train a probe on your stack's states with `tripline import`",
  )
}

function refuseUnhonoured(
  json: Json,
  { honours = [] }: Family,
  { features, window }: Architecture,
  name: string,
): void {
  if (isRecord(json.auto_map) && Object.keys(json.auto_map).some((key) => /^Auto(Model|Config)/.test(key))) {
    throw unsupported(
      name,
      "auto_map names the model's own code, which may compute something else; if Transformers runs the model rightly without trust_remote_code, delete auto_map",
    )
  }
  const harmless: Record<string, unknown[]> = {
    ...UNSUPPORTED,
    attn_output_gate: [Boolean(features?.attentionGate)],
    sliding_window: Number(json.sliding_window) >= window ? [json.sliding_window] : [],
  }
  for (const [key, values] of Object.entries(harmless)) {
    const value = json[key]
    const isUnset = value === undefined || value === null || (typeof value === 'object' && !Object.keys(value).length)
    if (isUnset || values.includes(value) || honours.includes(key)) continue
    throw unsupported(name, `${key}${typeof value === 'object' ? '' : `: ${value}`} is not supported in this family`)
  }
}

function layerTypeOf({ features, slidingWindows }: Architecture, layer: number): string {
  if (features?.linearAttention?.layers.includes(layer)) return 'linear_attention'
  if (slidingWindows[layer] === null) return 'full_attention'
  return features?.chunkedAttention ? 'chunked_attention' : 'sliding_attention'
}

/** The first thing wrong with a config's sizes and lists. */
function faultOf(config: Config, architecture: Architecture): string | undefined {
  const { family, layers, heads, kvHeads, headSize, features: { experts, linearAttention } = {} } = architecture
  if (!['silu', 'swish'].includes(config.hidden_act))
    return `hidden_act ${config.hidden_act} is not supported; only silu is`
  if (heads % kvHeads) return `num_attention_heads (${heads}) must be a multiple of num_key_value_heads (${kvHeads})`
  if (headSize % 8) return `a head size (head_dim) of ${headSize} is not supported; ONNX Runtime needs a multiple of 8`
  if (rotarySizeOf(architecture) % 2 || !rotarySizeOf(architecture))
    return 'partial_rotary_factor must leave an even number of channels'
  if (experts && experts.active > experts.count)
    return `num_experts_per_tok (${experts.active}) is more than there are experts (${experts.count})`
  if (linearAttention && linearAttention.valueHeads % linearAttention.keyHeads)
    return 'linear_num_value_heads must be a multiple of linear_num_key_heads'
  if (config.no_rope_layers?.length && config.no_rope_layers.length < layers)
    return `no_rope_layers must have ${layers} entries`
  if (config.layer_types && config.layer_types.length !== layers) return `layer_types must have ${layers} entries`
  if (config.layer_types?.some((type, layer) => type !== layerTypeOf(architecture, layer)))
    return `layer_types disagrees with the attention that ${family} models take from this config`
  return undefined
}

/** Reads a Hugging Face `config.json`. A setting that would change the model's output is honoured or refused. */
export function parseArchitecture(json: unknown, name: string): Architecture {
  if (!isRecord(json)) throw unsupported(name, 'expected a JSON object')
  const text = textConfigOf(json)
  const type = familyTypeOf(text, name)
  const family = FAMILIES[type]
  parseQuantization(json, name)

  const given: Json = {
    ...family.defaults,
    ...text,
    ...(text.num_local_experts ? { num_experts: text.num_local_experts } : {}),
  }
  const window = validate(
    configSchema.pick({ max_position_embeddings: true }),
    given,
    name,
    'unsupported',
  ).max_position_embeddings
  const { rope, extras } = parseRope(given, window, name, family.honours)
  const config = validate(configSchema, { ...given, ...extras }, name, 'unsupported')
  const { num_hidden_layers: layers, hidden_size: hidden, num_attention_heads: heads } = config
  const plain: Architecture = {
    family: type,
    layers,
    hidden,
    intermediate: config.intermediate_size,
    heads,
    kvHeads: config.num_key_value_heads ?? heads,
    headSize: config.head_dim ?? hidden / heads,
    vocabulary: config.vocab_size,
    // Qwen's yarn recipe leaves max_position_embeddings at the unscaled length.
    window: Math.max(window, rope.type === 'yarn' ? Math.floor(rope.factor * rope.originalWindow) : 0),
    normEpsilon: config.rms_norm_eps,
    qkvBias: false,
    outputBias: false,
    mlpBias: false,
    qkNorm: false,
    tiedEmbeddings: config.tie_word_embeddings,
    slidingWindows: Array(layers).fill(null),
    rope,
  }
  const architecture = { ...plain, ...family.describe(config, plain) }
  const fault = faultOf(config, architecture)
  if (fault) throw unsupported(name, fault)
  refuseUnhonoured(text, family, architecture, name)
  return architecture
}
