import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { exportModel, loadModel } from '../../src/index.js'
import { parseArchitecture } from '../../src/model/config.js'
import { planLayout } from '../../src/model/export/layout.js'
import { GraphBuilder } from '../../src/model/graph/builder.js'
import { CLI, run, scratch, tripline } from '../support/scratch.js'
import { TINY_CONFIG, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8'))

async function exported(options, precision = 'fp32') {
  const out = path()
  await exportModel(writeTinyModel(path(), options).folder, { out, precision })
  return out
}

describe('a config', () => {
  const parse = (changes) => parseArchitecture({ ...TINY_CONFIG, ...changes }, 'config.json')

  test('means the same in both spellings', () => {
    const scaling = { rope_type: 'yarn', factor: 4, original_max_position_embeddings: 512 }
    const older = parse({ rope_theta: 7, rope_scaling: scaling })
    expect(older).toMatchObject({ rope: { type: 'yarn', theta: 7, factor: 4 }, window: 2048 })
    expect(parse({ rope_parameters: { ...scaling, rope_theta: 7 } })).toEqual(older)
    expect(parse({ rope_parameters: { rope_type: 'default', rope_theta: 7 }, rope_scaling: scaling })).toEqual(older)
  })

  test.each([
    [{ model_type: 'gemma2' }, /gemma2.*not supported.*LlamaForCausalLM/],
    [{ model_type: 'constructor' }, /not supported/],
    [{ architectures: ['LlamaForSequenceClassification'] }, /LlamaForSequenceClassification/],
    [{ rope_scaling: { rope_type: 'longrope' } }, /RoPE type longrope/],
    [{ rope_parameters: { rope_type: 'dynamic', factor: 2 } }, /RoPE type dynamic/],
    [{ rope_parameters: { rope_type: 'default', mrope_section: [1] } }, /mrope_section/],
    [{ rope_scaling: { rope_type: 'llama3', factor: 8 } }, /needs low_freq_factor/],
    [{ partial_rotary_factor: 0.5 }, /partial rotary/],
    [{ hidden_act: 'gelu' }, /hidden_act gelu/],
    [{ quantization_config: { bits: 4 } }, /quantization_config/],
    [{ num_key_value_heads: 3 }, /multiple of num_key_value_heads/],
    [{ head_dim: 12 }, /multiple of 8/],
    [{ hidden_size: undefined }, /hidden_size.*missing/],
    [{ layer_types: Array(4).fill('sliding_attention') }, /layer_types disagrees/],
  ])('%j is refused', (changes, cause) => {
    expect(() => parse(changes)).toThrow(cause)
    expect(() => parse(changes)).toThrow(/^config\.json/)
  })
})

describe("the checkpoint's hash", () => {
  test('is the same for any sharding and precision, and differs with the weights or the rope', async () => {
    const hashOf = async (...options) => manifestOf(await exported(...options)).checkpoint
    const hash = await hashOf({})
    expect(await hashOf({ shards: 3 }, 'int8')).toBe(hash)
    expect(await hashOf({ seed: 1 })).not.toBe(hash)
    expect(await hashOf({ config: { rope_theta: 500 } })).not.toBe(hash)
  })

  test('never changes, because stored probes are bound to it', async () => {
    const out = await exported({ edit: (tensors) => tensors.map(({ values }) => values.fill(0.25)) })
    expect(manifestOf(out).checkpoint).toBe('8406c9d0e2b446dd44be752eaf90d87a22d7a1c80e8814c3f397683d8f6f025d')
  })
})

test('tied weights are stored once, even when the checkpoint holds them twice', async () => {
  const config = { tie_word_embeddings: true }
  const withHead = (scale) => (tensors) =>
    tensors.push({ ...tensors[0], name: 'lm_head.weight', values: tensors[0].values.map((value) => value * scale) })
  const size = async (options) => statSync(join(await exported(options), 'weights.bin')).size
  const once = await size({ config })
  expect(await size({ config, edit: withHead(1) })).toBe(once)
  expect(await size({ config, edit: withHead(2) })).toBeGreaterThanOrEqual(once + TINY_CONFIG.vocab_size * 64 * 4)
})

test('offsets past 2^32 reach the graph whole', () => {
  const large = {
    ...TINY_CONFIG,
    hidden_size: 4096,
    intermediate_size: 14336,
    num_attention_heads: 32,
    num_hidden_layers: 32,
  }
  const { tensors } = planLayout(parseArchitecture(large, 'config'), 'fp16')
  const graph = new GraphBuilder(tensors)
  graph.weight('lm_head.weight')
  expect(tensors['lm_head.weight'].offset).toBeGreaterThan(2 ** 32)
  expect(Buffer.from(graph.encode()).includes(String(tensors['lm_head.weight'].offset))).toBe(true)
})

describe('a failure leaves nothing behind', () => {
  const broken = (options, damage = () => {}) => {
    const { folder } = writeTinyModel(path(), options)
    damage(join(folder, 'model.safetensors'), folder)
    return folder
  }

  test.each([
    [
      'a truncated file',
      () => broken({}, (file) => truncateSync(file, statSync(file).size - 10)),
      /model\.safetensors.*truncated/,
    ],
    [
      'a Git LFS pointer',
      () => broken({}, (file) => writeFileSync(file, 'version https://example.com/spec/v1\n')),
      /Git LFS/,
    ],
    ['a missing tensor', () => broken({ edit: (tensors) => tensors.splice(3, 1) }), /no tensor model\.layers\.0/],
    [
      'a stray tensor',
      () =>
        broken({ edit: (tensors) => tensors.push({ ...tensors[1], name: 'model.layers.0.self_attn.q_proj.bias' }) }),
      /q_proj\.bias has no place/,
    ],
    ['a wrong shape', () => broken({ edit: (tensors) => tensors[0].shape.reverse() }), /has shape \[64,263\]/],
    [
      'a NaN in the last tensor',
      () => broken({ edit: (tensors) => tensors.at(-1).values.fill(Number.NaN, 5, 6) }),
      /lm_head\.weight holds NaN/,
    ],
    [
      'a value beyond fp16',
      () => broken({ edit: (tensors) => tensors.at(-1).values.fill(1e6, 5, 6) }),
      /too large for fp16/,
    ],
    [
      'a shard outside the folder',
      () =>
        broken({ shards: 2 }, (_, folder) =>
          writeFileSync(join(folder, 'model.safetensors.index.json'), '{"weight_map": {"a": "../x"}}'),
        ),
      /same folder/,
    ],
  ])('%s', async (_, make, cause) => {
    const out = path()
    await expect(exportModel(make(), { out, precision: 'fp16' })).rejects.toThrow(cause)
    expect(existsSync(out)).toBe(false)
  })

  test.skipIf(process.platform === 'win32')('a disk that fills, with the earlier export intact', async () => {
    const out = await exported({}, 'int8')
    const before = readdirSync(out)
    const command = `trap '' XFSZ; ulimit -f 64; exec "$@"`
    const result = await run('bash', [
      '-c',
      command,
      'bash',
      process.execPath,
      CLI,
      'export',
      writeTinyModel(path()).folder,
      '--out',
      out,
      '--precision',
      'fp32',
    ])
    expect(result.code).toBe(2)
    expect(result.stderr).toContain(`cannot write ${out}`)
    expect(readdirSync(out)).toEqual(before)
    expect(manifestOf(out).precision).toBe('int8')
  })

  test('a disk that is too small is refused before anything is written', async () => {
    const out = path()
    const { folder } = writeTinyModel(path(), { config: { max_position_embeddings: 2 ** 45 } })
    await expect(exportModel(folder, { out })).rejects.toThrow(/disk is too full; the export needs \d+ MB/)
    expect(existsSync(out)).toBe(false)
  })
})

test("a folder with the user's files is never exported into, but an export is replaced", async () => {
  const { folder } = writeTinyModel(path())
  const out = path()
  mkdirSync(out)
  writeFileSync(join(out, 'manifest.json'), 'mine')
  writeFileSync(join(out, '.draft-notes'), 'mine too')
  await expect(exportModel(folder, { out })).rejects.toThrow(/holds other files/)
  await expect(exportModel(folder, { out: folder })).rejects.toThrow(/holds other files/)
  expect(readFileSync(join(out, 'manifest.json'), 'utf8')).toBe('mine')

  const earlier = await exported({})
  expect((await tripline(['export', folder, '--out', earlier, '--precision', 'INT4'])).code).toBe(0)
  expect(manifestOf(earlier).precision).toBe('int4')
})

test('an export that is damaged, newer or of another precision is refused', async () => {
  const out = await exported({})
  await expect(loadModel(out, { precision: 'int8' })).rejects.toThrow(/exported in fp32, but int8/)
  truncateSync(join(out, 'weights.bin'), 100)
  await expect(loadModel(out)).rejects.toThrow(/weights\.bin: truncated/)
  writeFileSync(join(out, 'manifest.json'), JSON.stringify({ ...manifestOf(out), version: 3 }))
  await expect(loadModel(out)).rejects.toThrow(/version 3 is newer.*upgrade/)
})

test('a checkpoint folder is exported anew once its weights change', async () => {
  const folder = path()
  const hashAfterWriting = async (seed) => {
    const model = await loadModel(writeTinyModel(folder, { seed }).folder, { device: 'cpu' })
    await model.close()
    return model.identity.checkpoint
  }
  expect(await hashAfterWriting(1)).not.toBe(await hashAfterWriting(2))
})
