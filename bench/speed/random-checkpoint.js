import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { groupBy } from '../../dist/core/collections.js'
import { bytesOf } from '../../dist/core/floats.js'
import { elementCount, encodeSafetensorsHeader } from '../../dist/core/safetensors.js'
import { expectedShapes } from '../../dist/model/block.js'
import { parseArchitecture } from '../../dist/model/config.js'

const QWEN_7B = {
  model_type: 'qwen2',
  hidden_size: 3584,
  intermediate_size: 18_944,
  num_hidden_layers: 28,
  num_attention_heads: 28,
  num_key_value_heads: 4,
  vocab_size: 152_064,
  max_position_embeddings: 32_768,
  rms_norm_eps: 1e-6,
  rope_theta: 1e6,
  tie_word_embeddings: false,
}
const SHARDS = 4
/** Every tensor repeats these, each from a place of its own: ONNX Runtime keeps equal weights in memory only once. */
const NOISE_VALUES = 4_000_000

/** Random bf16 weights, by default 15 GB of them. */
export function writeLargeCheckpoint(folder, random, config = QWEN_7B) {
  mkdirSync(folder)
  const floats = new Float32Array(NOISE_VALUES).map(() => 0.02 * random.normal())
  const noise = Uint16Array.from(new Uint32Array(floats.buffer), (bits) => bits >>> 16)
  const tensors = [...expectedShapes(parseArchitecture(config, 'config'))].map(([name, shape], index) => ({
    name,
    shape,
    dtype: 'BF16',
    file: `model-${(index % SHARDS) + 1}-of-${SHARDS}.safetensors`,
  }))
  for (const [file, own] of groupBy(tensors, (tensor) => tensor.file)) {
    writeFileSync(join(folder, file), encodeSafetensorsHeader(own))
    for (const { shape } of own) {
      const values = noise.subarray(random.below(NOISE_VALUES / 2))
      for (let left = elementCount(shape); left > 0; left -= values.length)
        appendFileSync(join(folder, file), bytesOf(values.subarray(0, left)))
    }
  }
  const weight_map = Object.fromEntries(tensors.map(({ name, file }) => [name, file]))
  writeFileSync(join(folder, 'model.safetensors.index.json'), JSON.stringify({ weight_map }))
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config))
  return folder
}
