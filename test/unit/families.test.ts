// test/reference/families.test.ts holds each family against Transformers. Here every way to run one must agree.

import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import ort from 'onnxruntime-node'
import { describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { ablate, exportModel, loadModel, patch } from '../../src/index.js'
import { parseArchitecture } from '../../src/model/config.js'
import { readManifest } from '../../src/model/export/manifest.js'
import { KvCache } from '../../src/model/runtime/kv-cache.js'
import { Stages } from '../../src/model/runtime/stages.js'
import { FAMILIES, VISION_MODELS } from '../support/families.js'
import { relativeError, scratch } from '../support/scratch.js'
import { writeTinyAdapter } from '../support/tiny-adapter.js'
import { randomIds, TINY_CONFIG, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const write = (name, options) => writeTinyModel(path(), { config: FAMILIES[name], ...options })
const open = ({ folder }, options) => loadModel(folder, { precision: 'fp32', device: 'cpu', threads: 1, ...options })
const parse = (changes) => parseArchitecture({ ...TINY_CONFIG, ...changes }, 'config.json')
const system = { role: 'system', content: 'Answer in one word, and never in more than one.' }
const asking = (content) => ({ messages: [system, { role: 'user', content }] })

describe.each(['Qwen3.5 with experts', 'Llama 4 with experts in some blocks'])('%s', (name) => {
  test('gives the same whole, in chunks, from the cache, in packs, in lanes, in sweeps and with adapters', async () => {
    const tiny = write(name)
    const adapter = writeTinyAdapter(path(), tiny.architecture, { modules: /layers\.[12]\..*(_proj|mlp\.gate\.)/ })
    const [plain, model, merged] = await Promise.all([
      open(tiny, { prefixCacheMegabytes: 0 }),
      open(tiny, { chunkTokens: 37, adapters: { lora: adapter.folder } }),
      open(write(name, { edit: adapter.merge }), { prefixCacheMegabytes: 0 }),
    ])
    const agree = (actual, expected) => expect(relativeError(actual, expected)).toBeLessThan(2e-5)

    const rows = ['Why is the sky so blue by day?', 'Why is the sea salty?', 'Who?'].map(asking)
    const reading = {
      layers: [1, 3],
      readouts: ['question', 'mean', 'last', { name: 'so', kind: 'question', text: 'So' }],
    }
    const readings = await Promise.all(rows.map((row) => model.read(row, reading)))
    expect(readings[1].cachedTokens).toBeGreaterThanOrEqual(48)
    for (const [index, row] of rows.entries()) agree(readings[index].values, (await plain.read(row, reading)).values)

    const next = {
      messages: [...rows[0].messages, { role: 'assistant', content: 'Air.' }, { role: 'user', content: 'Oh?' }],
    }
    const later = await model.read(next, reading)
    expect(later.cachedTokens).toBeGreaterThanOrEqual(80)
    agree(later.values, (await plain.read(next, reading)).values)

    // What a shallow pass has cached cannot serve a deep one.
    const bare = { input_ids: randomIds(50) }
    await model.read(bare, { layers: [0], readouts: ['last'] })
    expect((await model.read(bare, { layers: [0], readouts: ['last'] })).cachedTokens).toBeGreaterThanOrEqual(48)
    agree(await model.logits(bare), await plain.logits(bare))

    const options = { maxTokens: 24, logprobs: true }
    const replies = await Promise.all([
      model.generate(rows[0], options),
      ...rows.slice(1).map((row) => model.batched.generate(row, options)),
    ])
    for (const [index, { tokens }] of replies.entries()) {
      const expected = await plain.likelihood(
        rows[index],
        tokens.map(({ id }) => id),
      )
      agree(
        tokens.map(({ logProbability }) => logProbability),
        expected,
      )
    }

    const variants = [
      [],
      [ablate('zero', { site: 'attention', layers: [0], at: 40 })],
      [patch(rows[1], { site: 'router', layers: [1] })],
    ]
    const scores = await model.sweep(bare, variants, { answer: [5, 6] })
    expect(new Set(scores).size).toBe(3)
    for (const [index, interventions] of variants.entries()) {
      const [first, second] = await model.likelihood(bare, [5, 6], { interventions })
      agree([scores[index]], [first + second])
    }

    agree(await model.logits(bare, { adapter: 'lora' }), await merged.logits(bare))
    await Promise.all([plain, model, merged].map((each) => each.close()))
  })

  // Every expert is active, so that rounding cannot tip a choice between two.
  test('stays near fp32 in the other precisions', async () => {
    const config = { ...FAMILIES[name], num_local_experts: 2, num_experts_per_tok: 2, num_hidden_layers: 3 }
    const tiny = writeTinyModel(path(), { config })
    const [exact, ...others] = await Promise.all(
      ['fp32', 'fp16', 'int8', 'int4'].map(async (precision) => {
        const folder = path()
        await exportModel(tiny.folder, { out: folder, precision })
        const stages = new Stages({
          provider: 'cpu',
          threads: 1,
          folder,
          manifest: await readManifest(folder),
          unsignedWeights: true,
        })
        const pass = { ids: randomIds(30), depth: 3, points: [{ site: 'block', layer: 2 }], positions: range(0, 30) }
        return (await stages.run(pass, new KvCache(config.head_dim * 2)))[0]
      }),
    )
    for (const [index, bound] of [0.01, 0.15, 0.8].entries())
      expect(relativeError(others[index], exact)).toBeLessThan(bound)
  })
})

test('a site that a block lacks is refused by name, and named layers are those that have it', async () => {
  const model = await open(write('Qwen3.5 with experts'))
  const row = { input_ids: randomIds(5) }
  const { router, heads } = await model.trace(row, { sites: ['router', 'heads'] })
  expect([router.axes, router.shape, heads.layers]).toEqual([['layer', 'token', 'expert'], [4, 5, 6], [2]])
  await expect(model.trace(row, { sites: ['pattern'], layers: [1] })).rejects.toThrow(
    'layer 1 has linear attention, and so no site pattern; it is in layers 2',
  )
  await expect(model.logits(row, { interventions: [ablate('zero', { neurons: [0], layers: [0] })] })).rejects.toThrow(
    /layer 0 has experts, and so no site neurons; no layer of this model has it/,
  )
  await model.close()
})

test("only the chosen experts run: another's weights may overflow, in the graph that the export carries", async () => {
  const config = { ...FAMILIES.Mixtral, num_hidden_layers: 1, num_local_experts: 3, num_experts_per_tok: 1 }
  async function logitsWith(spoilt) {
    // With equal logits, the first expert is chosen.
    const edit = (tensors) => {
      for (const { name, values } of tensors) {
        if (name.endsWith('mlp.gate.weight')) values.fill(0)
        if (name.includes(`experts.${spoilt}.`)) values.fill(3e38)
      }
    }
    const out = path()
    await exportModel(writeTinyModel(path(), { config, edit }).folder, { out, precision: 'fp32' })
    const session = await ort.InferenceSession.create(join(out, 'model.onnx'))
    const [one, none] = [new ort.Tensor(BigInt64Array.of(0n)), new ort.Tensor(new Float32Array(), [0, 2, 16])]
    const feeds = { input_ids: one, positions: one, 'past_key.0': none, 'past_value.0': none }
    return (await session.run(feeds)).logits.data
  }
  expect((await logitsWith(2)).every(Number.isFinite)).toBe(true)
  expect((await logitsWith(0)).every(Number.isFinite)).toBe(false)
})

describe('a config', () => {
  test.each([
    [{ auto_map: { AutoModelForCausalLM: 'modeling.Own' } }, /auto_map names the model's own code/],
    [{ model_type: 'qwen2', dual_chunk_attention_config: { chunk_size: 8 } }, /dual_chunk_attention_config/],
    [{ sliding_window: 16 }, /sliding_window: 16 is not supported in this family/],
    [{ no_rope_layers: [1, 1, 1, 0] }, /no_rope_layers/],
    [{ final_logit_softcapping: 30 }, /final_logit_softcapping: 30/],
    [{ rope_parameters: { llama_4_scaling_beta: 0.1 } }, /llama_4_scaling_beta/],
    [{ ...FAMILIES['Qwen3.5'], attn_output_gate: false }, /attn_output_gate: false/],
    [{ ...FAMILIES['Qwen3.5'], linear_num_value_heads: 3 }, /multiple of linear_num_key_heads/],
    [{ ...FAMILIES.Mixtral, num_experts_per_tok: 5 }, /more than there are experts/],
    [{ ...FAMILIES.Mixtral, layer_types: FAMILIES.Ministral.layer_types }, /layer_types disagrees/],
    [{ model_type: 'mistral3', text_config: { model_type: 'mistral4' } }, /mistral4.*not supported/],
    [{ quantization_config: { quant_method: 'bitsandbytes' } }, /bitsandbytes is not supported; use.*FP8, AWQ/],
    [{ quantization_config: { quant_method: 'awq', version: 'gemv' } }, /version.*only gemm/],
    [{ quantization_config: { quant_method: 'gptq', checkpoint_format: 'marlin' } }, /checkpoint_format/],
    [
      { quantization_config: { quant_method: 'compressed-tensors', config_groups: {}, transform_config: { a: 1 } } },
      /transform_config/,
    ],
  ])('%j is refused', (changes, cause) => expect(() => parse(changes)).toThrow(cause))

  test.each([
    { auto_map: { AutoTokenizer: ['own.Tokenizer'] } },
    { sliding_window: 4096, use_mrope: false, dual_chunk_attention_config: null, unsloth_fixed: true },
  ])('%j changes nothing', (changes) => expect(parse(changes)).toEqual(parse({})))

  test("a vision model's is that of its language model", () =>
    expect(parseArchitecture(VISION_MODELS['Llama 4, with vision'], 'config')).toEqual(parse(FAMILIES['Llama 4'])))

  test("Llama 4's window is cut to what rotary tables can hold", () =>
    expect(parse({ ...FAMILIES['Llama 4'], max_position_embeddings: 10_485_760 }).window).toBe(2 ** 20))
})

test.each([
  [['model-Q4_K_M.gguf', 'config.json'], /GGUF format; export the safetensors checkpoint/],
  [['params.json', 'consolidated.safetensors'], /Mistral's own layout.*Transformers files/],
  [['config.json', 'pytorch_model.bin'], /pickled weights.*save_pretrained/],
  [['adapter_config.json'], /LoRA adapter.*--adapter/],
  [['notes.txt'], /no model\.safetensors/],
])('a folder of %j says what to use', async (names, cause) => {
  const folder = path()
  mkdirSync(folder)
  for (const name of names) writeFileSync(join(folder, name), '{}')
  await expect(exportModel(folder, { out: path() })).rejects.toThrow(cause)
  if (names[0].endsWith('.gguf')) await expect(loadModel(join(folder, names[0]))).rejects.toThrow(cause)
})

describe('an export is the same, however the checkpoint', () => {
  async function hashOf(folder) {
    const out = path()
    await exportModel(folder, { out, precision: 'fp32' })
    return (await readManifest(out)).checkpoint
  }
  const renaming = (rename) => (tensors) => {
    for (const tensor of tensors) tensor.name = rename(tensor.name)
  }

  test("has Mixtral's names", async () => {
    const projections = { gate: 'w1', down: 'w2', up: 'w3' }
    const edit = renaming((name) =>
      name.replace('.mlp.', '.block_sparse_moe.').replace(/(gate|down|up)_proj/, (_, part) => projections[part]),
    )
    expect(await hashOf(write('Mixtral', { edit }).folder)).toBe(await hashOf(write('Mixtral').folder))
  })

  test('stacks and transposes its experts inside a vision model', async () => {
    function edit(tensors) {
      for (const layer of range(0, 4)) {
        const prefix = `model.layers.${layer}.mlp.experts`
        const take = (name) =>
          tensors.splice(
            tensors.findIndex((tensor) => tensor.name === name),
            1,
          )[0].values
        const stacked = (name, parts, [outputs, inputs]) => {
          const values = range(0, 4).flatMap((expert) => {
            const matrix = parts.flatMap((part) => [...take(`${prefix}.${expert}.${part}_proj.weight`)])
            return matrix.map((_, i) => matrix[(i % outputs) * inputs + Math.floor(i / outputs)])
          })
          return { name: `${prefix}.${name}`, shape: [4, inputs, outputs], values: Float32Array.from(values) }
        }
        tensors.push(stacked('gate_up_proj', ['gate', 'up'], [64, 64]), stacked('down_proj', ['down'], [64, 32]))
      }
      renaming((name) => `language_model.${name}`.replace('mlp.gate.', 'mlp.router.').replace('mlp', 'feed_forward'))(
        tensors,
      )
      tensors.push({ name: 'vision_model.class_embedding', shape: [1], values: Float32Array.of(1) })
    }
    const { folder } = write('Llama 4', { edit })
    writeFileSync(join(folder, 'config.json'), JSON.stringify(VISION_MODELS['Llama 4, with vision']))
    expect(await hashOf(folder)).toBe(await hashOf(write('Llama 4').folder))
  })
})
