import { beforeAll, describe, expect, test } from 'vitest'
import { median } from '../../bench/timing.js'
import { referencePath } from '../../scripts/reference-home.js'
import { ablate, loadModel, patch } from '../../src/index.js'
import { FAMILIES, VISION_MODELS } from '../support/families.js'
import { relativeError, scratch } from '../support/scratch.js'
import { randomIds, TINY_CONFIG, writeTinyTokenizer } from '../support/tiny-model.js'
import { python } from './python.js'

const { path } = scratch()
// Several windows and chunks long. The reply crosses into another of Llama 4's chunks.
const ids = randomIds(118)
const row = { input_ids: ids }
const donor = randomIds(ids.length, 1)
const at = [3, 70, ids.length - 1]

const CONFIGS = {
  ...Object.fromEntries(Object.entries(FAMILIES).map(([name, config]) => [name, { ...TINY_CONFIG, ...config }])),
  ...VISION_MODELS,
}

const IN_INT8 = [...Object.keys(FAMILIES), 'Mistral Small 3, with vision']

const libraries = referencePath('quantizers')
const gptq = (bits, reordered) => [
  { quant_method: 'gptq', bits, group_size: 16, desc_act: reordered },
  'gptq',
  { libraries, bits, group: 16, reordered },
]
const compressed = (format, weights) => [
  { quant_method: 'compressed-tensors', format, config_groups: { group_0: { targets: ['Linear'], weights } } },
  'compressed',
  { format, weights },
]
const INT4 = { num_bits: 4, type: 'int', strategy: 'group', group_size: 16 }
/** The checkpoint's quantization_config, the quantizer in families.py, and its options. */
const FORMATS = {
  'FP8 in blocks': [{ quant_method: 'fp8', fmt: 'e4m3', weight_block_size: [16, 32] }, 'fp8', { block: [16, 32] }],
  'FP8 by tensor': [{ quant_method: 'fp8', activation_scheme: 'static', weight_block_size: null }, 'fp8', {}],
  AWQ: [{ quant_method: 'awq', bits: 4, group_size: 16, version: 'gemm' }, 'awq', { libraries, group: 16 }],
  'GPTQ, 4 bits': gptq(4, false),
  'GPTQ, 4 bits in activation order': gptq(4, true),
  'GPTQ, 3 bits': gptq(3, false),
  'GPTQ, 8 bits': gptq(8, false),
  'compressed-tensors, FP8 by channel': compressed('float-quantized', {
    num_bits: 8,
    type: 'float',
    strategy: 'channel',
  }),
  'compressed-tensors, int8': compressed('int-quantized', { num_bits: 8, type: 'int', strategy: 'channel' }),
  'compressed-tensors, int4': compressed('pack-quantized', INT4),
  'compressed-tensors, int4 with zero points': compressed('pack-quantized', { ...INT4, symmetric: false }),
}

const folderOf = (name) => path(name.replace(/\W+/g, '-'))
let expected

beforeAll(async () => {
  const families = Object.entries(CONFIGS).map(([name, config]) => [
    name,
    { task: 'family', config, donor, at, stacked: name.includes('stacked') },
  ])
  // Two blocks, one with experts and one without.
  const config = { ...CONFIGS['Qwen3 with experts in some blocks'], num_hidden_layers: 2, num_experts: 3 }
  const formats = Object.entries(FORMATS).map(([name, [quantization, quantizer, options]]) => [
    name,
    { task: 'quantized', config, quantization, quantizer, options },
  ])
  const jobs = [...families, ...formats]
  const results = await python(
    jobs.map(([name, job]) => ({ ...job, folder: folderOf(name), ids })),
    'families.py',
  )
  expected = Object.fromEntries(jobs.map(([name], index) => [name, results[index]]))
  for (const [name] of jobs) writeTinyTokenizer(folderOf(name))
})

const open = (name, precision) => loadModel(folderOf(name), { precision, device: 'cpu', threads: 1, chunkTokens: 50 })

/** The relative L2 error of each token in each block, and of the logits. */
async function errorsOf(model, { states, logits }, options) {
  const { values } = (await model.trace(row, options)).block
  const { hidden } = model.sizes
  const all = Object.values(states.block).flat()
  const errors = []
  for (let start = 0; start < all.length; start += hidden)
    errors.push(relativeError(values.subarray(start, start + hidden), all.slice(start, start + hidden)))
  return [...errors, relativeError(await model.logits(row, options), logits)]
}

describe.each(Object.keys(CONFIGS))('%s', (name) => {
  test('matches Transformers in fp32: from the cache, at every site, patched, and as it generates', async () => {
    const { states, logits, patched, reply } = expected[name]
    const model = await open(name, 'fp32')
    await model.logits({ input_ids: ids.slice(0, 70) })
    const { cachedTokens, values } = await model.read(row, { layers: [3], readouts: ['last'] })
    expect(cachedTokens).toBeGreaterThanOrEqual(64)
    const errors = [
      relativeError(values, states.block[3].slice(-values.length)),
      ...(await errorsOf(model, { states, logits })),
    ]

    const { tokens } = await model.generate(row, { maxTokens: reply.length, temperature: 0, logprobs: true })
    expect(tokens.map(({ id }) => id)).toEqual(reply.map(([id]) => id))
    errors.push(
      relativeError(
        tokens.map(({ logProbability }) => logProbability),
        reply.map(([, value]) => value),
      ),
    )

    const sites = Object.keys(states).filter((site) => site !== 'block')
    const trace = await model.trace(row, { sites, at: 'last' })
    for (const site of sites) {
      expect(trace[site].layers).toEqual(Object.keys(states[site]).map(Number))
      errors.push(relativeError(trace[site].values, Object.values(states[site]).flat()))
    }
    const patches = Object.entries(patched).map(([site, { layer }]) => [
      patch({ input_ids: donor }, { site, layers: [layer], at }),
    ])
    await model.logits(row, { interventions: patches.flat() }) // loads every hook at once
    for (const [index, own] of Object.values(patched).entries()) {
      expect(relativeError(own.logits, logits)).toBeGreaterThan(1e-3)
      errors.push(relativeError(await model.logits(row, { interventions: patches[index] }), own.logits))
    }
    await model.close()
    console.log(`${name}: fp32 at most ${Math.max(...errors).toExponential(1)}`)
    expect(Math.max(...errors)).toBeLessThan(1e-4)
  })

  // Rounding tips a random router's near ties, and a recurrent state carries that on to every later token.
  test.runIf(IN_INT8.includes(name))("stays near it in int8, with Transformers' choice of experts", async () => {
    const model = await open(name, 'int8')
    const { states, routing } = expected[name]
    const layers = Object.keys(states.router ?? {}).map(Number)
    const router = { model: model.identity, site: 'router', layers, width: model.sizes.features?.experts?.count }
    const held = routing.map((logits, at) => ablate({ ...router, values: Float32Array.from(logits) }, { at }))
    async function medianWith(interventions) {
      const errors = await errorsOf(model, expected[name], { interventions })
      return median(errors.slice(-ids.length - 1, -1))
    }
    const [routed, free] = [await medianWith(held), await medianWith([])]
    await model.close()
    console.log(`${name}: int8 in the last block ${free.toFixed(3)}, and with the same experts ${routed.toFixed(3)}`)
    expect(routed).toBeLessThan(0.1)
    expect(free).toBeLessThan(0.2)
  })
})

test.each(Object.keys(FORMATS))('%s matches the weights that its own library dequantizes', async (name) => {
  const model = await open(name, 'fp32')
  const error = Math.max(...(await errorsOf(model, expected[name])))
  await model.close()
  console.log(`${name}: at most ${error.toExponential(1)}`)
  expect(error).toBeLessThan(1e-4)
})
