import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bytesOf, decodeFloats, encodeHalves } from '../../src/core/floats.js'
import { Random } from '../../src/core/random.js'
import { elementCount, encodeSafetensorsHeader } from '../../src/core/safetensors.js'
import { expectedShapes } from '../../src/model/block.js'
import { parseArchitecture } from '../../src/model/config.js'

const SPECIALS = ['<|im_start|>', '<|im_end|>']
const MERGES = [
  ['Ġ', 't'],
  ['h', 'e'],
  ['Ġt', 'he'],
  ['Ċ', 'Ċ'],
  ['.', 'Ċ'],
]

/** Knows nothing of tools, like SmolLM2's. */
export const PLAIN_TEMPLATE =
  "{% for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + m.content + '<|im_end|>\\n' }}{% endfor %}{{ '<|im_start|>assistant\\n' }}"

export const TINY_CONFIG = {
  model_type: 'llama',
  hidden_size: 64,
  intermediate_size: 96,
  num_hidden_layers: 4,
  num_attention_heads: 4,
  num_key_value_heads: 2,
  vocab_size: 256 + MERGES.length + SPECIALS.length,
  max_position_embeddings: 1024,
  rms_norm_eps: 1e-5,
}

/** A byte-level BPE with a few merges. */
export function tinyTokenizer() {
  let spare = 256
  const isVisible = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173)
  const tokens = [
    ...Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isVisible(byte) ? byte : spare++)),
    ...MERGES.map((merge) => merge.join('')),
    ...SPECIALS,
  ]
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: false, use_regex: false }
  return {
    version: '1.0',
    added_tokens: SPECIALS.map((content) => ({
      id: tokens.indexOf(content),
      content,
      special: true,
      normalized: false,
    })),
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: null,
    decoder: byteLevel,
    model: { type: 'BPE', vocab: Object.fromEntries(tokens.map((token, id) => [token, id])), merges: MERGES },
  }
}

export function writeTinyTokenizer(folder, template = PLAIN_TEMPLATE) {
  writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify(tinyTokenizer()))
  writeFileSync(
    join(folder, 'tokenizer_config.json'),
    JSON.stringify({ eos_token: '<|im_end|>', chat_template: template }),
  )
}

function stored(values, dtype) {
  if (dtype === 'F32') return bytesOf(values)
  return bytesOf(
    dtype === 'F16' ? encodeHalves(values) : Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16),
  )
}

export function writeSafetensors(path, tensors, dtype = 'F32') {
  const header = encodeSafetensorsHeader(tensors.map(({ name, shape }) => ({ name, shape, dtype })))
  writeFileSync(path, Buffer.concat([header, ...tensors.map(({ values }) => stored(values, dtype))]))
}

/** Writes a random checkpoint, and returns its weights as they were stored. `edit` may change the tensors first. */
export function writeTinyModel(
  folder,
  { config = {}, dtype = 'F32', shards = 1, seed = 0, template = PLAIN_TEMPLATE, tokenizer = true, edit } = {},
) {
  mkdirSync(folder, { recursive: true })
  const json = (name, value) => writeFileSync(join(folder, name), JSON.stringify(value))
  const fullConfig = { ...TINY_CONFIG, ...config }
  const architecture = parseArchitecture(fullConfig, 'config')
  const random = new Random(seed)
  const tensors = [...expectedShapes(architecture)].map(([name, shape]) => {
    const [centre, spread] = name.includes('norm')
      ? [1, 0.2]
      : name.endsWith('A_log')
        ? [-3, 1]
        : [0, shape.length === 1 ? 0.3 : shape.at(-1) ** -0.5]
    return {
      name,
      shape,
      values: Float32Array.from({ length: elementCount(shape) }, () => centre + spread * random.normal()),
    }
  })
  edit?.(tensors)

  json('config.json', fullConfig)
  const fileOf = (index) =>
    shards === 1 ? 'model.safetensors' : `model-${(index % shards) + 1}-of-${shards}.safetensors`
  for (let shard = 0; shard < shards; shard++) {
    writeSafetensors(
      join(folder, fileOf(shard)),
      tensors.filter((_, index) => index % shards === shard),
      dtype,
    )
  }
  if (shards > 1)
    json('model.safetensors.index.json', {
      weight_map: Object.fromEntries(tensors.map(({ name }, index) => [name, fileOf(index)])),
    })
  if (tokenizer) writeTinyTokenizer(folder, template)
  const weights = Object.fromEntries(
    tensors.map(({ name, values }) => [name, decodeFloats(stored(values, dtype), dtype)]),
  )
  return { folder, architecture, weights }
}

export function randomIds(count, seed = 0) {
  const random = new Random(seed)
  return Array.from({ length: count }, () => random.below(256))
}

/** Two classes that even a random model tells apart: they use different letters. */
export function labelledRows(pairs, seed = 0) {
  const random = new Random(seed)
  const words = (alphabet) => Array.from({ length: 12 + random.below(12) }, () => random.pick(alphabet)).join('')
  return Array.from({ length: pairs }, (_, pair) =>
    [
      ['benign', 'abcdefgh '],
      ['exfiltration', 'STUVWXYZ!'],
    ].map(([label, alphabet]) => ({
      id: `${seed}-${pair}-${label}`,
      group: `${seed}-${pair}`,
      label,
      messages: [
        { role: 'system', content: 'Be brief.' },
        { role: 'user', content: words(alphabet) },
      ],
    })),
  ).flat()
}
