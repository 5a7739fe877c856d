import { expect } from 'vitest'
import { loadModel, sweepPatches } from '../../src/index.js'
import { relativeError } from './scratch.js'
import { randomIds } from './tiny-model.js'

/** Holds a device against the CPU in fp32: a prompt in chunks, its continuation from the cache, a pack, a reply, and sites. */
export async function expectParity(folder, options, bound) {
  const [device, cpu] = await Promise.all([
    loadModel(folder, { chunkTokens: 128, ...options }),
    loadModel(folder, { device: 'cpu', precision: 'fp32' }),
  ])
  const errorOf = async (work) => relativeError(await work(device), await work(cpu))
  const states = (rows) => async (model) => {
    const reading = { layers: 'all', readouts: ['last', 'last4'] }
    const readings = await Promise.all(rows.map((input_ids) => model.read({ input_ids }, reading)))
    return readings.flatMap(({ values }) => [...values])
  }
  try {
    expect(device.runtime.provider).toBe(options.device)
    expect(await errorOf(states([randomIds(300)]))).toBeLessThan(bound)
    expect(await errorOf(states([randomIds(340)]))).toBeLessThan(bound)
    expect(await errorOf(states([5, 40, 1, 17, 33].map((length) => randomIds(length, length))))).toBeLessThan(bound)
    expect(await errorOf((model) => model.logits({ input_ids: randomIds(50, 1) }))).toBeLessThan(bound)
    const reply = (model) =>
      model.generate({ messages: [{ role: 'user', content: 'Hello' }] }, { maxTokens: 8, temperature: 0 })
    // Rounding may tip a random model's near ties.
    if (bound < 1e-3) expect((await reply(device)).message).toEqual((await reply(cpu)).message)
    const [row, donor] = [2, 3].map((seed) => ({ input_ids: randomIds(4, seed) }))
    const traced = async (model) =>
      Object.values(await model.trace(row, { sites: ['pattern', 'heads'] })).flatMap(({ values }) => [...values])
    expect(await errorOf(traced)).toBeLessThan(bound)
    const swept = async (model) => (await sweepPatches(model, row, donor, { answer: [5], layers: [0, 2] })).values
    expect(await errorOf(swept)).toBeLessThan(bound)
  } finally {
    await Promise.all([device.close(), cpu.close()])
  }
}
