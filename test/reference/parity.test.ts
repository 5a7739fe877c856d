import { mkdirSync } from 'node:fs'
import { beforeAll, describe, expect, test } from 'vitest'
import { exportModel, extract, loadModel, saveActivations } from '../../src/index.js'
import { DEFAULT_MODEL, recipeFor } from '../../src/model/recipes.js'
import { relativeError, scratch } from '../support/scratch.js'
import { randomIds, TINY_CONFIG, writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'
import { python, SMALL_MODEL } from './python.js'

const { path } = scratch({ isolate: false })

/** The worst layer's relative L2 error, at the last token and over the mean of all tokens, and that of the logits. */
async function worstError(model, ids, expected) {
  const { hidden } = model.identity
  const { values } = await model.read({ input_ids: ids }, { layers: 'all', readouts: ['last', 'mean'] })
  const errors = [...expected.last, ...expected.mean].map((state, i) =>
    relativeError(values.subarray(i * hidden, (i + 1) * hidden), state),
  )
  return Math.max(...errors, relativeError(await model.logits({ input_ids: ids }), expected.logits))
}

describe('tiny random models match PyTorch hooks in fp32', () => {
  // Past the scaled ropes' original length, and four chunks long.
  const ids = randomIds(900)
  const names = Object.keys(VARIANTS)
  let expected

  beforeAll(async () => {
    const jobs = Object.values(VARIANTS).flatMap(({ config, dtype = 'F32', shards = 1 }, i) => {
      const folder = path(`variant-${i}`)
      mkdirSync(folder)
      return [
        { task: 'make_checkpoint', folder, config: { ...TINY_CONFIG, ...config }, dtype, shards },
        { task: 'forward', model: folder, ids },
      ]
    })
    expected = (await python(jobs)).filter(Boolean)
  })

  test.each(names)('%s', async (name) => {
    const i = names.indexOf(name)
    await exportModel(path(`variant-${i}`), { out: path(`export-${i}`), precision: 'fp32' })
    const model = await loadModel(path(`export-${i}`), { device: 'cpu' })
    const error = await worstError(model, ids, expected[i])
    console.log(`${name}: ${error.toExponential(1)}`)
    expect(error).toBeLessThan(1e-4)
    await model.close()
  })
})

test('the default model matches PyTorch hooks, closely in fp32 and roughly in int8', async () => {
  const exact = await loadModel(DEFAULT_MODEL, { precision: 'fp32', device: 'cpu' })
  const content = Array.from({ length: 30 }, (_, i) => `Order ${i * 37} left the depot on day ${i + 1}.`).join(' ')
  const { ids } = exact.tokenize({ messages: [{ role: 'user', content: `${content} Which order left last?` }] })
  const [expected] = await python([
    { task: 'forward', model: DEFAULT_MODEL, revision: recipeFor(DEFAULT_MODEL).revision, ids },
  ])
  const exactError = await worstError(exact, ids, expected)
  await exact.close()
  const quantized = await loadModel(DEFAULT_MODEL, { device: 'cpu' })
  const quantizedError = await worstError(quantized, ids, expected)
  await quantized.close()
  console.log(`${ids.length} tokens: fp32 ${exactError.toExponential(1)}, int8 ${quantizedError.toFixed(3)}`)
  expect(exactError).toBeLessThan(1e-4)
  expect(quantizedError).toBeLessThan(0.1)
})

test('greedy decoding of a real model gives the words that Transformers gives', async () => {
  const model = await loadModel(SMALL_MODEL.model, { precision: 'fp32', device: 'cpu' })
  const conversation = { messages: [{ role: 'user', content: 'Describe a lighthouse in three sentences.' }] }
  const [{ reply }] = await python([
    { task: 'forward', ...SMALL_MODEL, ids: model.tokenize(conversation).ids, new_tokens: 30 },
  ])
  const { message, usage } = await model.generate(conversation, { maxTokens: 30 })
  expect(usage.completionTokens).toBe(reply.length)
  expect(message.content).toBe(model.decode(reply).replace('<|im_end|>', ''))
  await model.close()
})

test("Python's safetensors reads an activation file", async () => {
  await exportModel(writeTinyModel(path()).folder, { out: path('tiny'), precision: 'fp32' })
  const model = await loadModel(path('tiny'), { device: 'cpu' })
  const activations = await extract(model, [{ id: 'é', text: 'one' }, { text: 'two' }], {
    layers: [1, 3],
    readouts: ['last'],
  })
  await saveActivations(path('rows.safetensors'), activations)
  const [{ metadata, tensors }] = await python([{ task: 'read_safetensors', path: path('rows.safetensors') }])
  expect(tensors).toEqual({
    activations: {
      dtype: 'torch.float32',
      shape: [2, 2, 64],
      values: activations.rows.flatMap(({ values }) => [...values]),
    },
  })
  expect(JSON.parse(metadata.tripline).rows.map(({ id }) => id)).toEqual(['é', 2])
  await model.close()
})
