import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { loadModel } from '../../src/index.js'
import { KvCache } from '../../src/model/runtime/kv-cache.js'
import { PrefixCache } from '../../src/model/runtime/prefix-cache.js'
import { relativeError, scratch } from '../support/scratch.js'
import { randomIds, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const { folder } = writeTinyModel(path())
const reading = { layers: 'all', readouts: ['last', 'mean', 'question'] }
const chat = (system, user, principal) => ({
  principal,
  messages: [
    { role: 'system', content: system },
    { role: 'user', content: user },
  ],
})
const load = (options) => loadModel(folder, { precision: 'fp32', device: 'cpu', threads: 1, ...options })

let model
let uncached
beforeAll(async () => {
  model = await load({ chunkTokens: 16 })
  uncached = await load({ prefixCacheMegabytes: 0, chunkTokens: 1024 })
})
afterAll(() => Promise.all([model.close(), uncached.close()]))

describe('the prefix cache', () => {
  test('computes a system prompt and earlier turns once, and changes no result', async () => {
    const first = chat('a'.repeat(100), 'b'.repeat(100))
    const second = {
      messages: [...first.messages, { role: 'assistant', content: 'Yes' }, { role: 'user', content: 'And?' }],
    }
    const cachedTokens = []
    for (const row of [first, chat('a'.repeat(100), 'other'), second]) {
      const [fast, plain] = [await model.read(row, reading), await uncached.read(row, reading)]
      expect(relativeError(fast.values, plain.values)).toBeLessThan(1e-5)
      expect(plain.cachedTokens).toBe(0)
      cachedTokens.push(fast.cachedTokens)
    }
    expect(cachedTokens).toEqual([0, 116, 224])
  })

  test('runs a row only from where it parts from the one before, inside the newest input too', async () => {
    const everything = { layers: [1, 3], readouts: ['mean', 'max', 'change', 'question'], tokenLayers: [2] }
    const opening = 'e'.repeat(70)
    const endings = [' one', ' and another', '', ' and']
    const run = []
    for (const ending of endings) {
      const row = chat('f'.repeat(40), opening + ending)
      const [fast, plain] = [await model.read(row, everything), await uncached.read(row, everything)]
      expect(relativeError(fast.values, plain.values)).toBeLessThan(1e-5)
      expect(relativeError(Float32Array.from(fast.tokens), Float32Array.from(plain.tokens))).toBeLessThan(1e-4)
      run.push(fast.promptTokens - fast.cachedTokens)
    }
    expect(run[0]).toBeGreaterThan(110)
    expect(Math.max(...run.slice(1))).toBeLessThan(30)
  })

  test('reads the change across the newest input as a difference of two tokens', async () => {
    const row = chat('g'.repeat(20), 'Hello there')
    const { ids, input } = model.tokenize(row)
    const last = async (input_ids) => (await uncached.read({ input_ids }, { layers: [2], readouts: ['last'] })).values
    const [before, after] = [await last(ids.slice(0, input.start)), await last(ids)]
    const { values } = await uncached.read(row, { layers: [2], readouts: ['change'] })
    expect(
      relativeError(
        values,
        after.map((value, i) => value - before[i]),
      ),
    ).toBeLessThan(1e-4)
  })

  test('shares only a whole system prompt between principals', async () => {
    const [system, question] = ['c'.repeat(100), 'd'.repeat(100)]
    const cached = async (row) => (await model.read(row, { layers: [1], readouts: ['last'] })).cachedTokens
    await cached(chat(system, question, 'ann'))
    expect(await cached(chat(system, question, 'ann'))).toBe(227) // all but the last two
    expect(await cached(chat(system, question, 'bob'))).toBe(112)
    expect(await cached(chat(`${system.slice(0, 90)}guess`, question, 'bob'))).toBe(0)
    expect(await cached(chat(system, question))).toBe(0)
  })

  test('does not serve a shallow pass to a deeper one', async () => {
    const row = { input_ids: randomIds(50, 3) }
    await model.read(row, { layers: [0], readouts: ['last'] })
    const deep = await model.read(row, { layers: [3], readouts: ['last'] })
    expect(deep.cachedTokens).toBe(0)
    expect(
      relativeError(deep.values, (await uncached.read(row, { layers: [3], readouts: ['last'] })).values),
    ).toBeLessThan(1e-5)
  })

  test('stays within its bound, and drops the least recently used tail first', () => {
    const pageBytes = 2 * 16 * 4
    const prefixes = new PrefixCache(5 * pageBytes)
    const keysOf = (seed, pages) => PrefixCache.keysOf(randomIds(16 * pages, seed), { sharedTokens: 0 })
    const store = (seed, pages) => {
      const cache = new KvCache(1)
      for (const plane of [0, 1]) cache.append(plane, new Float32Array(16 * pages))
      cache.length = 16 * pages
      prefixes.store(keysOf(seed, pages), cache, 1)
    }
    const known = (seed, pages) => {
      const cache = new KvCache(1)
      prefixes.restore(keysOf(seed, pages), cache, 1, 1000)
      return cache.length / 16
    }
    store(1, 3)
    store(2, 3)
    expect([known(1, 3), known(2, 3), prefixes.bytes]).toEqual([2, 3, 5 * pageBytes])
    store(3, 9)
    expect([known(2, 3), known(3, 9), prefixes.bytes]).toEqual([0, 5, 5 * pageBytes])
  })
})

test('rows of mixed lengths, sent at once, equal their rows run alone', async () => {
  const rows = [1, 90, 17, 300, 2].map((length) => ({ input_ids: randomIds(length, length) }))
  const together = await Promise.all(rows.map((row) => model.read(row, reading)))
  for (const [i, row] of rows.entries())
    expect(relativeError(together[i].values, (await uncached.read(row, reading)).values)).toBeLessThan(1e-5)
})

test('blocks above the deepest one read are not run', async () => {
  const overflow = (tensors) =>
    tensors.filter(({ name }) => name.startsWith('model.layers.2.mlp')).map(({ values }) => values.fill(1e30))
  const broken = await loadModel(writeTinyModel(path(), { edit: overflow }).folder, {
    precision: 'fp32',
    device: 'cpu',
  })
  await expect(broken.read({ text: 'hello' }, { layers: [3], readouts: ['last'] })).rejects.toThrow(
    /NaN or infinity at layer 3/,
  )
  await expect(broken.read({ text: 'hello' }, { tokenLayers: [2] })).rejects.toThrow(/NaN or infinity at layer 2/)
  await expect(broken.generate({ messages: [{ role: 'user', content: 'hi' }] })).rejects.toThrow(/logits hold NaN/)
  expect((await broken.read({ text: 'hello' }, { layers: [1, 0], readouts: ['last'] })).values).toHaveLength(128)
  await broken.close()
})

test('stopping at any depth, in any order, gives the same states', async () => {
  const row = { input_ids: randomIds(20, 8) }
  const { values } = await uncached.read(row, { layers: 'all', readouts: ['last'] })
  for (const layer of [1, 3, 0, 2, 3]) {
    const part = await uncached.read(row, { layers: [layer], readouts: ['last'] })
    expect(relativeError(part.values, values.subarray(layer * 64, (layer + 1) * 64))).toBeLessThan(1e-6)
  }
})

test('the event loop turns while the model runs', async () => {
  let turns = 0
  let isRunning = true
  const read = uncached.read({ input_ids: randomIds(900) }, reading).finally(() => {
    isRunning = false
  })
  for (; isRunning; turns++) await new Promise(setImmediate)
  await read
  expect(turns).toBeGreaterThan(5)
})

test.each([
  [
    { input_ids: randomIds(1025) },
    { layers: [0], readouts: ['last'] },
    /1025 tokens, but the model's window is 1024; nothing was cut/,
  ],
  [{ input_ids: randomIds(1020) }, reading, /question \d+ more/],
  [{ text: 'x'.repeat(5_000_000) }, reading, /far beyond the model's window/],
  [{ input_ids: [1, 9999] }, reading, /token 2 is outside/],
  [{ text: 'x' }, { layers: [4] }, /no layer 4; the model's layers are 0 to 3/],
  [{ text: 'x' }, { layers: 'top' }, /cannot read layers "top"/],
  [{ text: 'x' }, { layers: [] }, /at least one layer/],
  [{ text: 'x' }, { readouts: ['first'] }, /unknown readout "first"/],
])('request %# is refused', async (row, options, cause) => {
  await expect(model.read(row, options)).rejects.toThrow(cause)
})

test('a model without a tokenizer reads token ids, and says what it lacks for text', async () => {
  const bare = await loadModel(writeTinyModel(path(), { tokenizer: false }).folder, { device: 'cpu' })
  expect((await bare.read({ input_ids: [1, 2] }, { layers: [0], readouts: ['paper'] })).promptTokens).toBe(2)
  await expect(bare.read({ text: 'hi' })).rejects.toThrow(/no tokenizer\.json/)
  await bare.close()
  await expect(bare.read({ input_ids: [1] }, { layers: [0], readouts: ['last'] })).rejects.toThrow(/closed/)
})

test('int8 is the default on the CPU, and is refused elsewhere', async () => {
  const usual = await loadModel(folder, { device: 'cpu' })
  await usual.close()
  expect(usual.runtime).toMatchObject({ precision: 'int8', provider: 'cpu' })
  await expect(load({ device: 'cuda', precision: 'int8' })).rejects.toThrow(/CPU only/)
  await expect(load({ device: 'tpu' })).rejects.toThrow(/device/)
})

test('a device that is named is used or refused, never swapped', async () => {
  const outcome = await load({ device: 'cuda' }).then(
    (loaded) => loaded.close().then(() => loaded.runtime.provider),
    (error) => error.message,
  )
  expect(outcome).toMatch(/^cuda( is not usable: .+)?$/s)
})
