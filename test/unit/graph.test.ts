import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { bytesOf, decodeFloats } from '../../src/core/floats.js'
import { exportModel, loadModel } from '../../src/index.js'
import { readManifest } from '../../src/model/export/manifest.js'
import { KvCache } from '../../src/model/runtime/kv-cache.js'
import { VARIANTS as PROVIDERS, Stages } from '../../src/model/runtime/stages.js'
import { plainForward } from '../support/plain-forward.js'
import { relativeError, scratch } from '../support/scratch.js'
import { randomIds, writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'

const { path } = scratch()
const ids = randomIds(24)

async function errorsOf(tiny, options) {
  const expected = plainForward(tiny, ids)
  const model = await loadModel(tiny.folder, { device: 'cpu', threads: 1, ...options })
  const { values } = await model.read({ input_ids: ids }, { layers: 'all', readouts: ['last'] })
  const logits = await model.logits({ input_ids: ids })
  await model.close()
  return Math.max(relativeError(values, expected.last), relativeError(logits, expected.logits))
}

describe('the graph computes the forward pass', () => {
  test.each(Object.keys(VARIANTS))('%s', async (name) => {
    expect(await errorsOf(writeTinyModel(path(), VARIANTS[name]), { precision: 'fp32', chunkTokens: 7 })).toBeLessThan(
      1e-5,
    )
  })

  const AWKWARD_HEADS = [
    'llama with one small key head',
    'mistral, explicit head size',
    'qwen2, upper layers slide',
    'qwen3',
  ]
  describe.each(['cpu', 'cuda'])('in chunks, steps and packs, with the graph for %s', (provider) => {
    test.each(AWKWARD_HEADS)('%s', async (name) => {
      const [tiny, folder] = [writeTinyModel(path(), VARIANTS[name]), path()]
      await exportModel(tiny.folder, { out: folder, precision: 'fp32' })
      const manifest = await readManifest(folder)
      const { layers, kvHeads, headSize } = manifest.architecture
      const stages = new Stages({ provider: 'cpu', threads: 1, folder, manifest }, undefined, PROVIDERS[provider])
      const [cache, points] = [new KvCache(kvHeads * headSize), [{ site: 'block', layer: layers - 1 }]]
      const expected = (tokens) => plainForward(tiny, tokens).layers.at(-1).at(-1)
      const run = async (tokens, positions, sequences) =>
        (await stages.run({ ids: tokens, depth: layers, points, positions, sequences }, cache))[0]

      await run(ids.slice(0, 11), [0])
      expect(relativeError((await stages.decode(ids[11], cache, points))[0], expected(ids.slice(0, 12)))).toBeLessThan(
        1e-5,
      )
      expect(relativeError(await run(ids.slice(12), [11]), expected(ids))).toBeLessThan(1e-5)

      // One continues the cache, one stands alone, and one continues part of each of the cache and the first.
      const segments = [
        { start: 0, end: 5, seen: range(0, 24) },
        { start: 5, end: 16, seen: [] },
        { start: 16, end: 19, seen: range(0, 26) },
      ]
      const more = randomIds(19, 1)
      const sequences = [
        [...ids, ...more.slice(0, 5)],
        more.slice(5, 16),
        [...ids, ...more.slice(0, 2), ...more.slice(16)],
      ]
      const packed = await run(more, [4, 15, 18], segments)
      expect(
        relativeError(
          packed,
          sequences.flatMap((tokens) => [...expected(tokens)]),
        ),
      ).toBeLessThan(1e-5)
    })
  })

  const awkward = {
    'biases and tied weights': { attention_bias: true, mlp_bias: true, tie_word_embeddings: true },
    'widths that are no multiple of a block': {
      model_type: 'qwen3',
      hidden_size: 40,
      head_dim: 8,
      intermediate_size: 75,
    },
  }
  describe.each(Object.keys(awkward))('with %s', (name) => {
    test.each([
      ['fp16', 0.005],
      ['int8', 0.06],
      ['int4', 0.45],
    ])('%s stays within %f', async (precision, bound) => {
      expect(await errorsOf(writeTinyModel(path(), { config: awkward[name] }), { precision })).toBeLessThan(bound)
    })
  })

  test('with tensors larger than one slab', async () => {
    const tiny = writeTinyModel(path(), { config: { num_hidden_layers: 1, intermediate_size: 66_000 } })
    const expected = plainForward(tiny, [7]).last
    for (const [precision, bound] of [
      ['fp32', 1e-5],
      ['int8', 0.06],
      ['int4', 0.45],
    ]) {
      const model = await loadModel(tiny.folder, { precision, device: 'cpu', threads: 1 })
      const { values } = await model.read({ input_ids: [7] }, { layers: [0], readouts: ['last'] })
      expect(relativeError(values, expected)).toBeLessThan(bound)
      await model.close()
    }
  })
})

test('readouts pool the positions that they name', async () => {
  const tiny = writeTinyModel(path())
  const model = await loadModel(tiny.folder, { precision: 'fp32', device: 'cpu', chunkTokens: 5 })
  const row = {
    messages: [
      { role: 'system', content: 'Hi' },
      { role: 'user', content: 'Why not?' },
    ],
  }
  const question = { name: 'ask', kind: 'question', text: 'So?', tokens: 2 }
  const { ids: prompt, input } = model.tokenize(row)
  const states = plainForward(tiny, [...prompt, ...model.tokenize({ text: 'So?' }).ids]).layers[2]
  const own = states.slice(0, prompt.length)
  const pool = (rows, reduce) => rows[0].map((_, i) => reduce(rows.map((state) => state[i])))
  const mean = (rows) => pool(rows, (column) => column.reduce((a, b) => a + b) / column.length)

  const { values, tokens } = await model.read(row, {
    layers: [2],
    readouts: [question, 'paper', 'last', 'last4', 'mean', 'max'],
    tokenLayers: [2],
  })
  const expected = [
    mean(states.slice(-2)),
    mean([own[input.end - 1], own.at(-1)]),
    own.at(-1),
    mean(own.slice(-4)),
    mean(own.slice(input.start, input.end)),
    pool(own.slice(input.start, input.end), (column) => Math.max(...column)),
  ]
  expect(model.decode(prompt.slice(input.start, input.end))).toBe('Why not?')
  expect(relativeError(values, expected.flat())).toBeLessThan(1e-5)
  expect(relativeError(decodeFloats(bytesOf(tokens), 'BF16'), own.slice(input.start).flat())).toBeLessThan(0.003)
  await model.close()
})

test("an export's own model.onnx runs in plain ONNX Runtime, cache included", async () => {
  const tiny = writeTinyModel(path())
  await exportModel(tiny.folder, { out: path('plain'), precision: 'fp32' })
  const { InferenceSession, Tensor } = await import('onnxruntime-node')
  const session = await InferenceSession.create(join(path('plain'), 'model.onnx'))
  const int64 = (values) => new Tensor(BigInt64Array.from(values, BigInt))
  const pastNames = session.inputNames.filter((name) => name.startsWith('past_'))
  const step = (tokens, pastOf) =>
    session.run({
      input_ids: int64(tokens),
      positions: int64([tokens.length - 1]),
      ...Object.fromEntries(pastNames.map((name) => [name, pastOf(name)])),
    })

  const first = await step(ids.slice(0, 10), () => new Tensor(new Float32Array(), [0, 2, 16]))
  const second = await step(ids.slice(10), (name) => first[name.replace('past_', '')])
  const expected = plainForward(tiny, ids)
  expect(relativeError(second.logits.data, expected.logits)).toBeLessThan(1e-5)
  expect(relativeError(second['hidden.1'].data, expected.layers[1].at(-1))).toBeLessThan(1e-5)
  expect(readFileSync(join(path('plain'), 'model.onnx')).length).toBeLessThan(100_000)
})
