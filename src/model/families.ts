// How each family's config.json describes its blocks. block.ts turns that into modules.

import { z } from 'zod'
import { range } from '../core/collections.js'
import type { Architecture } from './architecture.js'

const size = z.int().positive()
const flag = z.union([z.boolean(), z.int().transform(Boolean)])
const layerList = z.array(z.int().nonnegative())

/** Every setting that some family reads, with Transformers' default where the families agree on one. */
export const configSchema = z.object({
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
  layer_types: z
    .array(z.enum(['full_attention', 'sliding_attention', 'chunked_attention', 'linear_attention']))
    .nullish(),

  sliding_window: size.nullish(),
  use_sliding_window: z.boolean().default(false),
  max_window_layers: z.int().default(28),
  attention_chunk_size: size.nullish(),

  rope_theta: z.number().nullish(),
  partial_rotary_factor: z.number().positive().max(1).nullish(),
  llama_4_scaling_beta: z.number().nullish(),
  no_rope_layers: z.array(flag).nullish(),
  no_rope_layer_interval: size.default(4),
  use_qk_norm: z.boolean().nullish(),
  attn_temperature_tuning: flag.default(true),
  floor_scale: size.default(8192),
  attn_scale: z.number().default(0.1),

  num_experts: z.int().nonnegative().max(4096).default(0),
  num_experts_per_tok: size.default(8),
  moe_intermediate_size: size.default(768),
  shared_expert_intermediate_size: size.default(512),
  intermediate_size_mlp: size.default(16384),
  norm_topk_prob: z.boolean().default(false),
  decoder_sparse_step: size.default(1),
  mlp_only_layers: layerList.nullish(),
  moe_layers: layerList.nullish(),
  interleave_moe_layer_step: size.default(1),

  full_attention_interval: size.default(4),
  linear_conv_kernel_dim: size.min(2).default(4),
  linear_key_head_dim: size.default(128),
  linear_value_head_dim: size.default(128),
  linear_num_key_heads: size.default(16),
  linear_num_value_heads: size.default(32),
})
export type Config = z.infer<typeof configSchema>

export interface Family {
  classNames: string[]
  /** What Transformers assumes when the config is silent. */
  defaults: Partial<Config> & { rope_parameters?: object }
  /** Settings that would be refused in another family. */
  honours?: string[]
  /** How it differs from `plain`, which is Llama without biases. */
  describe(config: Config, plain: Architecture): Partial<Architecture>
}

/** The rotary tables have a row for each position, and Llama 4 Scout's ten million would take 5 GB. */
const LONGEST_LLAMA4_WINDOW = 2 ** 20

const layersWhere = (config: Config, isIn: (layer: number) => unknown = () => true): number[] =>
  range(0, config.num_hidden_layers).filter(isIn)

/** `size` in the blocks that `layer_types` says have a window, or where it is silent, in those that `usually` do. */
function windows(config: Config, size: number | null = null, usually = (_layer: number) => true): (number | null)[] {
  const hasWindow = (layer: number): boolean =>
    config.layer_types ? config.layer_types[layer] !== 'full_attention' : usually(layer)
  return layersWhere(config).map((layer) => (hasWindow(layer) ? size : null))
}

const sameWindow = (config: Config): (number | null)[] => layersWhere(config).map(() => config.sliding_window ?? null)

const switchedWindow = (config: Config): number | null => (config.use_sliding_window && config.sliding_window) || null

const qwenWindows = (config: Config): (number | null)[] =>
  windows(config, switchedWindow(config), (layer) => layer >= config.max_window_layers)

const attentionBias = ({ attention_bias }: Config): Partial<Architecture> => ({
  qkvBias: attention_bias,
  outputBias: attention_bias,
})

/** Despite its name, `no_rope_layers` has a 1 for each block that is rotated. */
const unrotatedLayers = (config: Config): number[] =>
  layersWhere(config, (layer) =>
    config.no_rope_layers?.length ? !config.no_rope_layers[layer] : (layer + 1) % config.no_rope_layer_interval === 0,
  )

const expertCounts = (config: Config): { count: number; active: number } => ({
  count: config.num_experts,
  active: config.num_experts_per_tok,
})

const QWEN = { max_position_embeddings: 32768, sliding_window: 4096 }
const MISTRAL = { max_position_embeddings: 131072, num_key_value_heads: 8 }

const qwen35: Family = {
  classNames: ['Qwen3_5ForCausalLM', 'Qwen3_5ForConditionalGeneration'],
  defaults: { max_position_embeddings: 32768, num_key_value_heads: 4, head_dim: 256 },
  // With text alone, the three axes of its multimodal positions are equal, so how they are shared out has no effect.
  honours: ['partial_rotary_factor', 'mrope_section', 'mrope_interleaved', 'use_qk_norm'],
  describe: (config, { headSize }) => ({
    ...attentionBias(config),
    qkNorm: true,
    features: {
      zeroCentredNorms: true,
      attentionGate: true,
      rotarySize: Math.floor(headSize * (config.partial_rotary_factor ?? 0.25)),
      linearAttention: {
        layers: layersWhere(config, (layer) =>
          config.layer_types
            ? config.layer_types[layer] === 'linear_attention'
            : (layer + 1) % config.full_attention_interval,
        ),
        keyHeads: config.linear_num_key_heads,
        valueHeads: config.linear_num_value_heads,
        keySize: config.linear_key_head_dim,
        valueSize: config.linear_value_head_dim,
        kernel: config.linear_conv_kernel_dim,
      },
    },
  }),
}

/** By `model_type`, less any `_text`. */
export const FAMILIES: Record<string, Family> = {
  llama: {
    classNames: ['LlamaForCausalLM'],
    defaults: { max_position_embeddings: 2048 },
    describe: (config) => ({ ...attentionBias(config), mlpBias: config.mlp_bias }),
  },
  llama4: {
    classNames: ['Llama4ForCausalLM', 'Llama4ForConditionalGeneration'],
    defaults: {
      ...MISTRAL,
      head_dim: 128,
      rms_norm_eps: 1e-5,
      rope_theta: 500000,
      attention_chunk_size: 8192,
      use_qk_norm: true,
      num_experts: 16,
      num_experts_per_tok: 1,
    },
    honours: ['attention_chunk_size', 'no_rope_layers', 'use_qk_norm'],
    describe(config, { window }) {
      const unrotated = unrotatedLayers(config)
      const { intermediate_size: intermediate, moe_layers, interleave_moe_layer_step: step } = config
      return {
        ...attentionBias(config),
        intermediate: config.intermediate_size_mlp,
        window: Math.min(window, LONGEST_LLAMA4_WINDOW),
        slidingWindows: windows(config, config.attention_chunk_size, (layer) => !unrotated.includes(layer)),
        features: {
          chunkedAttention: true,
          unrotatedLayers: unrotated,
          interleavedRope: true,
          normAfterRope: Boolean(config.use_qk_norm),
          queryScaling: {
            layers: config.attn_temperature_tuning ? unrotated : [],
            strength: config.attn_scale,
            period: config.floor_scale,
            offset: 1,
          },
          experts: {
            ...expertCounts(config),
            layers: layersWhere(config, (layer) => moe_layers?.includes(layer) ?? (layer + 1) % step === 0),
            intermediate,
            weighting: 'sigmoid',
            shared: { intermediate, isGated: false },
          },
        },
      }
    },
  },
  smollm3: {
    classNames: ['SmolLM3ForCausalLM'],
    defaults: { max_position_embeddings: 32768, num_key_value_heads: 4, rope_theta: 2e6, tie_word_embeddings: true },
    honours: ['sliding_window', 'no_rope_layers'],
    describe(config) {
      const unrotated = unrotatedLayers(config)
      return {
        ...attentionBias(config),
        mlpBias: config.mlp_bias,
        slidingWindows: windows(config, switchedWindow(config), (layer) => unrotated.includes(layer)),
        features: { unrotatedLayers: unrotated },
      }
    },
  },
  mistral: {
    classNames: ['MistralForCausalLM', 'MinistralForCausalLM', 'Mistral3ForConditionalGeneration'],
    defaults: { ...MISTRAL, sliding_window: 4096 },
    honours: ['sliding_window'],
    describe: (config) => ({ slidingWindows: windows(config, config.sliding_window) }),
  },
  ministral3: {
    classNames: ['Ministral3ForCausalLM', 'Mistral3ForConditionalGeneration'],
    defaults: {
      ...MISTRAL,
      max_position_embeddings: 262144,
      head_dim: 128,
      rms_norm_eps: 1e-5,
      rope_parameters: {
        type: 'yarn',
        rope_theta: 1e6,
        factor: 16,
        original_max_position_embeddings: 16384,
        mscale: 1,
        mscale_all_dim: 1,
        llama_4_scaling_beta: 0.1,
      },
    },
    honours: ['sliding_window', 'llama_4_scaling_beta'],
    describe: (config, { rope, window }) => ({
      slidingWindows: sameWindow(config),
      features: {
        queryScaling: {
          layers: layersWhere(config),
          strength: config.llama_4_scaling_beta ?? 0,
          period: 'originalWindow' in rope ? rope.originalWindow : window,
          offset: 0,
        },
      },
    }),
  },
  mixtral: {
    classNames: ['MixtralForCausalLM'],
    defaults: { ...MISTRAL, rms_norm_eps: 1e-5, rope_theta: 1e6, num_experts: 8, num_experts_per_tok: 2 },
    honours: ['sliding_window'],
    describe: (config, { intermediate }) => ({
      slidingWindows: sameWindow(config),
      features: {
        experts: { ...expertCounts(config), layers: layersWhere(config), intermediate, weighting: 'chosen' },
      },
    }),
  },
  qwen2: {
    classNames: ['Qwen2ForCausalLM'],
    defaults: QWEN,
    honours: ['sliding_window'],
    describe: (config) => ({ qkvBias: true, slidingWindows: qwenWindows(config) }),
  },
  qwen3: {
    classNames: ['Qwen3ForCausalLM'],
    defaults: { ...QWEN, head_dim: 128 },
    honours: ['sliding_window', 'use_qk_norm'],
    describe: (config) => ({ ...attentionBias(config), qkNorm: true, slidingWindows: qwenWindows(config) }),
  },
  qwen3_moe: {
    classNames: ['Qwen3MoeForCausalLM'],
    defaults: { ...QWEN, num_key_value_heads: 4, num_experts: 128 },
    honours: ['sliding_window', 'use_qk_norm'],
    describe: (config) => ({
      ...attentionBias(config),
      qkNorm: true,
      slidingWindows: layersWhere(config).map(() => switchedWindow(config)),
      features: {
        experts: {
          ...expertCounts(config),
          layers: layersWhere(
            config,
            (layer) => !config.mlp_only_layers?.includes(layer) && (layer + 1) % config.decoder_sparse_step === 0,
          ),
          intermediate: config.moe_intermediate_size,
          weighting: config.norm_topk_prob ? 'chosen' : 'all',
        },
      },
    }),
  },
  qwen3_5: qwen35,
  qwen3_5_moe: {
    ...qwen35,
    classNames: ['Qwen3_5MoeForCausalLM', 'Qwen3_5MoeForConditionalGeneration'],
    defaults: {
      ...qwen35.defaults,
      num_key_value_heads: 2,
      num_experts: 256,
      moe_intermediate_size: 512,
      norm_topk_prob: true,
      // It has no dense MLP.
      intermediate_size: 1,
    },
    describe(config, plain) {
      const dense = qwen35.describe(config, plain)
      const experts = {
        ...expertCounts(config),
        layers: layersWhere(config),
        intermediate: config.moe_intermediate_size,
        weighting: config.norm_topk_prob ? ('chosen' as const) : ('all' as const),
        shared: { intermediate: config.shared_expert_intermediate_size, isGated: true },
      }
      return { ...dense, features: { ...dense.features, experts } }
    },
  },
}
