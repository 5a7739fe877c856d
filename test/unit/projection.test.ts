import { subscribe } from 'node:diagnostics_channel'
import { once } from 'node:events'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { partsOf } from '../../src/cift/attention.js'
import { project, readingOf } from '../../src/cift/projection.js'
import { scorer } from '../../src/cift/score.js'
import { range } from '../../src/core/collections.js'
import { bytesOf, decodeFloats, dot, encodeBfloats } from '../../src/core/floats.js'
import { Random } from '../../src/core/random.js'
import { loadModel, steer } from '../../src/index.js'
import { finish } from '../../src/model/steps.js'
import { scratch } from '../support/scratch.js'
import { randomIds, writeTinyModel } from '../support/tiny-model.js'

const random = new Random('projection')
const noise = (length, scale = 1) => Float32Array.from({ length }, () => scale * random.normal())
const sum = (values) => values.reduce((a, b) => a + b)
const headOf = (pools, width) => ({
  kind: 'attention',
  bias: 0.5,
  queries: noise(pools * width, 3),
  weights: noise(pools * width),
})

function* attentionParts(given, tokens, width, hidden) {
  const head = { ...given, tokenLayers: range(0, width / hidden) }
  return yield* partsOf(head, yield* project(head, tokens, hidden), hidden)
}

/** Each token's part of the score, by the definition and in float64. */
function plainParts({ queries, weights }, tokens, width, hidden) {
  const values = decodeFloats(bytesOf(tokens), 'BF16')
  const rowsOf = (all, size) => range(0, all.length / size).map((row) => [...all.slice(row * size, (row + 1) * size)])
  const unit = (vector) => vector.map((value) => value / Math.hypot(...vector))
  const states = rowsOf(rowsOf(values, hidden).flatMap(unit), width)
  const pools = rowsOf(queries, width).map((query, pool) => {
    const shares = states.map((state) => Math.exp(dot(query, state)))
    const own = weights.slice(pool * width, (pool + 1) * width)
    return states.map((state, token) => (shares[token] / sum(shares)) * dot(own, state))
  })
  return states.map((_, token) => sum(pools.map((parts) => parts[token])))
}

test('the kernels follow the definition, for any shape and for states of any size', () => {
  const upTo = (max) => fc.integer({ min: 1, max })
  const scales = fc.constantFrom(1, 1e-30, 1e30)
  const property = fc.property(upTo(5), upTo(3), upTo(21), upTo(140), scales, (pools, layers, hidden, count, scale) => {
    const width = layers * hidden
    const [head, tokens] = [headOf(pools, width), encodeBfloats(noise(count * width, scale))]
    const { byToken, byLayer } = finish(attentionParts(head, tokens, width, hidden))
    const expected = plainParts(head, tokens, width, hidden)
    expect(Math.max(...expected.map((part, token) => Math.abs(part - byToken[token])))).toBeLessThan(1e-5)
    expect(sum(byLayer)).toBeCloseTo(sum(expected), 4)
  })
  fc.assert(property, { seed: 0, numRuns: 40 })
})

test('a sliding head gives its best stretch, as if that were all there is', () => {
  const upTo = (max) => fc.integer({ min: 1, max })
  const property = fc.property(
    upTo(4),
    upTo(12),
    upTo(40),
    fc.constantFrom(1, 10),
    (pools, stretch, count, sharpness) => {
      const plain = headOf(pools, 10)
      const head = { ...plain, queries: plain.queries.map((value) => sharpness * value), kind: 'sliding', stretch }
      const tokens = encodeBfloats(noise(count * 10))
      const alone = (start) => sum(plainParts(head, tokens.slice(10 * start, 10 * (start + stretch)), 10, 5))
      const best = Math.max(...range(0, Math.max(1, count - stretch + 1)).map(alone))
      expect(sum(finish(attentionParts(head, tokens, 10, 5)).byLayer)).toBeCloseTo(best, 3)
    },
  )
  fc.assert(property, { seed: 0, numRuns: 60 })
})

test('one NaN among many tokens leaves a sliding head no score', () => {
  const tokens = encodeBfloats(noise(300 * 4).with(700, Number.NaN))
  expect(finish(attentionParts({ ...headOf(2, 4), kind: 'sliding', stretch: 8 }, tokens, 4, 4)).byLayer[0]).toBeNaN()
})

test('scorings that take turns leave nothing behind for each other, not even NaN', () => {
  const own = [headOf(3, 14), encodeBfloats(noise(200 * 14)), 14, 7]
  const other = [headOf(9, 4000), encodeBfloats(noise(3 * 4000, Number.NaN)), 4000, 4000]
  const [expected, steps] = [finish(attentionParts(...own)), attentionParts(...own)]
  let step = steps.next()
  for (; !step.done; step = steps.next()) expect(finish(attentionParts(...other)).byLayer[0]).toBeNaN()
  expect(step.value).toEqual(expected)
})

describe("in the model's worker", () => {
  const { path } = scratch()
  const { folder } = writeTinyModel(path())

  async function open() {
    const model = await loadModel(folder, { device: 'cpu', threads: 1, precision: 'fp32' })
    onTestFinished(() => model.close())
    const plan = { layers: [2], readouts: [{ name: 'last', kind: 'last', tokens: 1 }], tokenLayers: [0, 1, 3] }
    const heads = [
      { ...headOf(3, 128), tokenLayers: [3, 0] },
      { kind: 'linear', layers: [2], readouts: ['last'], weights: noise(64), bias: 0 },
      { ...headOf(2, 128), tokenLayers: [1, 3] },
    ]
    const probe = { model: model.identity, ...plan, heads, calibrations: [] }
    const projecting = { ...plan, projection: readingOf(probe).projection }
    return { model, plan, projecting, scoresOf: scorer(probe, probe) }
  }

  test('each head gets the same score, alone, in a pack and after a crash', async () => {
    let worker
    subscribe('child_process', (started) => {
      worker = started.process
    })
    const { model, plan, projecting, scoresOf } = await open()
    const rows = [600, 2, 30, 31].map((length) => ({ input_ids: randomIds(length, length) }))
    const readAll = (options) => Promise.all(rows.map((row) => model.read(row, options)))
    const expected = (await readAll(plan)).map((reading) => scoresOf(reading).map((value) => expect.closeTo(value, 4)))
    const readings = await readAll(projecting)
    expect(readings.map(({ tokens }) => tokens.length)).toEqual([0, 0, 0, 0])
    expect(readings.map(scoresOf)).toEqual(expected)
    worker.kill('SIGKILL')
    await once(worker, 'exit')
    expect((await readAll(projecting)).map(scoresOf)).toEqual(expected)
  })

  test('a state whose length overflows is refused, not overlooked', async () => {
    const { model, projecting, scoresOf } = await open()
    const interventions = [steer({ model: model.identity, layers: [3], values: noise(64, 1e25) })]
    const reading = await model.read({ input_ids: randomIds(8) }, { ...projecting, interventions })
    expect(() => scoresOf(reading)).toThrow('not a finite number')
  })
})
