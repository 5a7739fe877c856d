// What runs under CUDA by default, here on the CPU.

import ort from 'onnxruntime-node'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { exportModel, loadModel } from '../../src/index.js'
import { readManifest } from '../../src/model/export/manifest.js'
import { Engine } from '../../src/model/runtime/engine.js'
import { VARIANTS as PROVIDERS } from '../../src/model/runtime/stages.js'
import { FAMILIES } from '../support/families.js'
import { relativeError, scratch } from '../support/scratch.js'
import { writeTinyAdapter } from '../support/tiny-adapter.js'
import { randomIds, writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'

const { path } = scratch()
afterEach(() => vi.restoreAllMocks())

/** An engine with CUDA's graphs, and one with the CPU's. */
async function enginesFor(variant, precision) {
  const folder = path()
  await exportModel(writeTinyModel(path(), variant).folder, { out: folder, precision })
  const settings = { folder, manifest: await readManifest(folder), provider: 'cpu', threads: 1, chunkTokens: 8192 }
  const engine = (own, graphs) => new Engine({ ...settings, ...own }, async () => {}, undefined, graphs)
  return [engine({ decodeTokens: 8, prefixCacheBytes: 2 ** 24 }, PROVIDERS.cuda), engine({ prefixCacheBytes: 0 })]
}

const requestOf = (ids, more) => ({
  ids,
  layers: [],
  pools: [],
  tokenLayers: [],
  input: { start: 0, end: ids.length },
  scope: { sharedTokens: 0 },
  edits: [],
  ...more,
})

async function replyOf(engine, ids, sampling, length) {
  await engine.begin(0, requestOf(ids), { sampling, logprobs: true })
  const tokens = []
  while (tokens.length < length) tokens.push(await engine.nextToken(0))
  engine.end(0)
  return tokens
}

function expectSameReply(actual, expected, bound) {
  expect(actual.map(({ id }) => id)).toEqual(expected.map(({ id }) => id))
  const [own, other] = [actual, expected].map((tokens) => tokens.map(({ logProbability }) => logProbability))
  expect(relativeError(own, other)).toBeLessThan(bound)
}

describe('decoding several tokens in one run', () => {
  const SAMPLINGS = [{}, { temperature: 0.8 }, { temperature: 1, topK: 5 }, { temperature: 0.7, topP: 0.6 }]

  test.each(['mistral, sliding window', 'qwen3'])('gives the same replies, and guesses right: %s', async (name) => {
    const [ahead, plain] = await enginesFor(VARIANTS[name], 'fp32')
    await ahead.read(requestOf(randomIds(5), { tokenLayers: [1] })) // cuts the model in two
    const runs = vi.spyOn(ahead.stages, 'decodeAhead')
    for (const sampling of SAMPLINGS.map((each) => ({ ...each, seed: 1 }))) {
      const [actual, expected] = await Promise.all(
        [ahead, plain].map((engine) => replyOf(engine, randomIds(30), sampling, 25)),
      )
      expectSameReply(actual, expected, 1e-5)
    }
    expect(runs).toHaveBeenCalledTimes(3 * SAMPLINGS.length)
  })

  test('drops the steps after a wrong guess, and stops at the end of the window', async () => {
    const [ahead, plain] = await enginesFor(VARIANTS.qwen3, 'fp32')
    const run = ahead.stages.decodeAhead.bind(ahead.stages)
    const runs = vi
      .spyOn(ahead.stages, 'decodeAhead')
      .mockImplementation((steps, ...rest) => run({ ...steps, draws: steps.draws.toReversed() }, ...rest))
    const ids = randomIds(ahead.settings.manifest.architecture.window - 12)
    const sampling = { temperature: 1, seed: 1 }
    expectSameReply(await replyOf(ahead, ids, sampling, 12), await replyOf(plain, ids, sampling, 12), 1e-5)
    expect(runs.mock.calls.length).toBeGreaterThan(4)
  })

  test('is a setting, which works with an adapter and leaves the reply in the prefix cache', async () => {
    const tiny = writeTinyModel(path())
    const adapters = { lora: writeTinyAdapter(path(), tiny.architecture).folder }
    const [ahead, plain] = await Promise.all(
      [5, 1].map(async (decodeTokens) => {
        const model = await loadModel(tiny.folder, { device: 'cpu', precision: 'fp32', adapters, decodeTokens })
        const options = { maxTokens: 20, adapter: 'lora', logprobs: true }
        const { tokens } = await model.generate({ input_ids: randomIds(30) }, options)
        const next = await model.generate({ input_ids: [...randomIds(30), ...tokens.map(({ id }) => id)] }, options)
        await model.close()
        expect(next.usage.cachedTokens).toBe(48)
        return [...tokens, ...next.tokens]
      }),
    )
    expectSameReply(ahead, plain, 1e-5)
  })
})

test('an fp16 cache takes half the memory, and gives the same probabilities', async () => {
  const [half, whole] = await enginesFor({ config: FAMILIES.SmolLM3 }, 'fp16')
  expect(2 * half.stages.newCache().width).toBe(whole.stages.newCache().width)
  // The second time, the prompt comes from the prefix cache. Rounding tips near ties, so the reply is given.
  for (const _ of range(0, 2)) {
    const tokens = await replyOf(half, randomIds(40), {}, 20)
    const ids = tokens.map(({ id }) => id)
    const expected = await whole.score(requestOf([...randomIds(40), ...ids.slice(0, -1)]), { ids })
    const errors = tokens.map(({ logProbability }, index) => Math.abs(logProbability - expected[index]))
    expect(Math.max(...errors)).toBeLessThan(0.02)
  }
})

test.each(['mistral, sliding window', 'Llama 4'])(
  'segments go in one padded batch, and their keys and values stay behind: %s',
  async (name) => {
    const [padded, plain] = await enginesFor(VARIANTS[name] ?? { config: FAMILIES[name] }, 'fp32')
    const segments = range(0, 12).map((index) => {
      const ids = [...randomIds(20), ...randomIds(60 + 3 * index, index + 1)]
      return requestOf(ids, { tokenLayers: [2], input: { start: 20, end: ids.length }, reusable: 20 })
    })
    const floats = ({ tokens }) => new Float32Array(Uint32Array.from(tokens, (bits) => bits << 16).buffer)
    const expected = []
    for (const segment of segments) expected.push(floats(await plain.read(segment)))

    const runs = vi.spyOn(ort.InferenceSession.prototype, 'run')
    for (const fetchesRows of [true, false, false]) {
      const results = await padded.readPack(segments)
      expect(results).toHaveLength(segments.length)
      for (const [index, result] of results.entries())
        expect(relativeError(floats(result), expected[index])).toBeLessThan(1e-3)
      const [feeds, fetched] = runs.mock.lastCall
      expect([feeds['padded.queries'].dims[0], fetched.includes('new_rows')]).toEqual([segments.length, fetchesRows])
    }
  },
)

test('a pack is no longer than the window', async () => {
  const [padded] = await enginesFor({ config: { max_position_embeddings: 128 } }, 'fp32')
  const rows = range(0, 5).map((seed) => requestOf(randomIds(50, seed), { tokenLayers: [0] }))
  expect(await padded.readPack(rows)).toHaveLength(2)
})
