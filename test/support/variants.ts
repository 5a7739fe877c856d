const LLAMA3 = {
  rope_type: 'llama3',
  factor: 8,
  low_freq_factor: 1,
  high_freq_factor: 4,
  original_max_position_embeddings: 128,
}
const YARN = { rope_type: 'yarn', factor: 4, original_max_position_embeddings: 256 }

/** Every family and setting that the exporter supports, as changes to the tiny config. */
export const VARIANTS = {
  'llama 2, every head with its own keys': { config: { num_key_value_heads: 4 }, dtype: 'F16' },
  'llama, tied and sharded': { config: { tie_word_embeddings: true }, dtype: 'BF16', shards: 3 },
  'llama with every bias': { config: { attention_bias: true, mlp_bias: true } },
  'llama with one small key head': { config: { num_attention_heads: 8, num_key_value_heads: 1 } },
  'llama, linear rope, old spelling': { config: { rope_theta: 5000, rope_scaling: { type: 'linear', factor: 4 } } },
  'llama, linear rope, new spelling': {
    config: { rope_parameters: { rope_type: 'linear', factor: 4, rope_theta: 5000 } },
  },
  'llama 3 rope, old spelling': { config: { rope_theta: 500000, rope_scaling: LLAMA3 } },
  'llama 3 rope, new spelling': { config: { rope_parameters: { ...LLAMA3, rope_theta: 500000 } } },
  'mistral, sliding window': { config: { model_type: 'mistral', sliding_window: 9 }, dtype: 'BF16' },
  'mistral, explicit head size': { config: { model_type: 'mistral', sliding_window: null, head_dim: 24 } },
  'qwen2, window set but unused': {
    config: { model_type: 'qwen2', sliding_window: 9, rope_theta: 1e6, tie_word_embeddings: true },
  },
  'qwen2, upper layers slide': {
    config: { model_type: 'qwen2', use_sliding_window: true, sliding_window: 9, max_window_layers: 2 },
  },
  'qwen2.5, yarn, old spelling': {
    config: { model_type: 'qwen2', rope_theta: 1e6, rope_scaling: { ...YARN, rope_type: undefined, type: 'yarn' } },
  },
  qwen3: {
    config: { model_type: 'qwen3', head_dim: 32, rope_parameters: { rope_type: 'default', rope_theta: 1e6 } },
    dtype: 'BF16',
  },
  'qwen3, bias and layer types': {
    config: {
      model_type: 'qwen3',
      head_dim: 16,
      attention_bias: true,
      use_sliding_window: true,
      sliding_window: 9,
      layer_types: ['sliding_attention', 'full_attention', 'sliding_attention', 'full_attention'],
    },
  },
  'qwen3, yarn, new spelling': {
    config: { model_type: 'qwen3', head_dim: 32, rope_parameters: { ...YARN, rope_theta: 1e6 } },
  },
  'qwen3, yarn with every option': {
    config: {
      model_type: 'qwen3',
      head_dim: 32,
      rope_parameters: {
        ...YARN,
        rope_theta: 1e4,
        beta_fast: 16,
        beta_slow: 2,
        truncate: false,
        mscale: 1.2,
        mscale_all_dim: 0.7,
      },
    },
  },
}
