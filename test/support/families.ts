import { TINY_CONFIG } from './tiny-model.js'

const EXPERTS = { num_experts: 6, num_experts_per_tok: 2, moe_intermediate_size: 32 }
const ALTERNATING = ['full_attention', 'sliding_attention', 'sliding_attention', 'full_attention']
const QWEN35 = {
  head_dim: 32,
  layer_types: ['linear_attention', 'full_attention', 'linear_attention', 'linear_attention'],
  linear_num_key_heads: 2,
  linear_num_value_heads: 4,
  linear_key_head_dim: 16,
  linear_value_head_dim: 32,
  attn_output_gate: true,
  rope_parameters: {
    rope_type: 'default',
    rope_theta: 1e7,
    partial_rotary_factor: 0.25,
    mrope_interleaved: true,
    mrope_section: [2, 1, 1],
  },
}
const LLAMA4 = {
  model_type: 'llama4_text',
  head_dim: 16,
  intermediate_size: 32,
  intermediate_size_mlp: 96,
  num_local_experts: 4,
  attention_chunk_size: 20,
  floor_scale: 8,
  attn_scale: 0.5,
  no_rope_layer_interval: 3,
}

/** The families beyond Llama's plain block, as changes to the tiny config. Windows are short, so that tests pass them. */
export const FAMILIES = {
  'Qwen3 with experts': { model_type: 'qwen3_moe', head_dim: 32, ...EXPERTS, norm_topk_prob: true },
  'Qwen3 with experts in some blocks': {
    model_type: 'qwen3_moe',
    ...EXPERTS,
    mlp_only_layers: [3],
    decoder_sparse_step: 2,
    use_sliding_window: true,
    sliding_window: 9,
  },
  'Qwen3.5': { model_type: 'qwen3_5_text', ...QWEN35, tie_word_embeddings: true },
  'Qwen3.5 with experts': {
    model_type: 'qwen3_5_moe_text',
    ...QWEN35,
    ...EXPERTS,
    layer_types: undefined,
    full_attention_interval: 3,
    shared_expert_intermediate_size: 64,
  },
  Mixtral: { model_type: 'mixtral', num_local_experts: 4, sliding_window: 9 },
  Ministral: { model_type: 'mistral', head_dim: 16, sliding_window: 9, layer_types: ALTERNATING },
  'Ministral 3': {
    model_type: 'ministral3',
    head_dim: 16,
    sliding_window: 40,
    rope_parameters: {
      rope_type: 'yarn',
      type: 'yarn',
      rope_theta: 1e6,
      factor: 64,
      original_max_position_embeddings: 16,
      mscale: 1,
      mscale_all_dim: 1,
      llama_4_scaling_beta: 0.3,
    },
  },
  'Llama 4': {
    ...LLAMA4,
    rope_scaling: {
      rope_type: 'llama3',
      factor: 16,
      low_freq_factor: 1,
      high_freq_factor: 1,
      original_max_position_embeddings: 32,
    },
  },
  'Llama 4 with experts in some blocks': {
    ...LLAMA4,
    interleave_moe_layer_step: 2,
    num_experts_per_tok: 2,
    use_qk_norm: false,
  },
  SmolLM3: {
    model_type: 'smollm3',
    no_rope_layers: [1, 0, 1, 0],
    use_sliding_window: true,
    sliding_window: 9,
    pad_token_id: null,
  },
}

const inside = (model_type, text, vision_config) => ({
  model_type,
  text_config: { ...TINY_CONFIG, ...text },
  vision_config: { hidden_size: 16, intermediate_size: 16, ...vision_config },
})
const PIXTRAL = {
  model_type: 'pixtral',
  num_hidden_layers: 1,
  num_attention_heads: 2,
  head_dim: 8,
  image_size: 28,
  patch_size: 14,
}
const QWEN_VISION = { depth: 1, num_heads: 2, out_hidden_size: 64, patch_size: 2, num_position_embeddings: 4 }

/** Whole configs of vision checkpoints. */
export const VISION_MODELS = {
  'Mistral Small 3, with vision': {
    ...inside('mistral3', { model_type: 'mistral', head_dim: 32, sliding_window: null, rope_theta: 1e9 }, PIXTRAL),
    tie_word_embeddings: false,
  },
  'Ministral 3, with vision': inside('mistral3', { ...FAMILIES['Ministral 3'], tie_word_embeddings: true }, PIXTRAL),
  'Qwen3.5, with vision': { ...inside('qwen3_5', FAMILIES['Qwen3.5'], QWEN_VISION), tie_word_embeddings: true },
  'Qwen3.5 with stacked experts and vision': inside('qwen3_5_moe', FAMILIES['Qwen3.5 with experts'], QWEN_VISION),
  'Llama 4, with vision': inside('llama4', FAMILIES['Llama 4'], {
    num_hidden_layers: 1,
    num_attention_heads: 2,
    image_size: 28,
    vision_output_dim: 16,
    projector_input_dim: 16,
    projector_output_dim: 16,
  }),
}
