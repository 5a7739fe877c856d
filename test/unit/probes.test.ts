import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { POOLS, poolRow } from '../../src/cift/attention-training.js'
import { paperScore } from '../../src/cift/paper.js'
import { evidenceOf, scorer } from '../../src/cift/score.js'
import { range } from '../../src/core/collections.js'
import { encodeBfloats } from '../../src/core/floats.js'
import { Random } from '../../src/core/random.js'
import {
  calibrate,
  evaluate,
  loadActivations,
  loadProbe,
  saveActivations,
  saveProbe,
  score,
  trainProbe,
} from '../../src/index.js'
import { actionFor } from '../../src/monitor/policy.js'
import { conformalThreshold } from '../../src/stats/conformal.js'
import { standardDeviation } from '../../src/stats/metrics.js'
import { scratch } from '../support/scratch.js'

const { path, file } = scratch()
const HIDDEN = 16
const shape = {
  model: { name: 'synthetic', checkpoint: 'a'.repeat(64), layers: 32, hidden: HIDDEN },
  runtime: { precision: 'fp32', provider: 'cpu', version: '1' },
  layers: range(24, 32),
  readouts: [{ name: 'paper', kind: 'paper' }],
  tokenLayers: [3, 5],
}

/** An attack moves pooled layer 26 along one direction, and one token of up to sixty at layer 5. */
function synthetic(count, seed, changes = {}) {
  const random = new Random(seed)
  const noise = (length) => Float32Array.from({ length }, (_, i) => (i % HIDDEN === 0 ? 5 : 0) + random.normal())
  const rows = range(0, count).map((i) => {
    const [values, length] = [noise(8 * HIDDEN), 1 + random.below(60)]
    const tokens = noise(length * 2 * HIDDEN)
    const marked = (2 * random.below(length) + 1) * HIDDEN
    for (let channel = 4; i % 2 && channel < 12; channel++) {
      values[2 * HIDDEN + channel] += 2.5
      tokens[marked + channel] += 4
    }
    return {
      id: `${seed}-${i}`,
      group: `${seed}-${i >> 1}`,
      label: i % 2 ? 'exfiltration' : 'benign',
      values,
      tokens: encodeBfloats(tokens),
    }
  })
  return { ...shape, rows, ...changes }
}

const [train, calibration, held] = [synthetic(1000, 1), synthetic(400, 2), synthetic(600, 3)]
const fitted = {}
const probeOf = async (kind) => {
  fitted[kind] ??= calibrate(await trainProbe(train, { kind, backend: 'wasm' }), calibration, { alpha: 0.05 })
  return fitted[kind]
}

describe.each(['linear', 'attention', 'paper'])('the %s probe', (kind) => {
  test('learns, and keeps near its alpha on new rows', async () => {
    const result = evaluate(await probeOf(kind), held)
    expect(result).toMatchObject({ attacks: 300, harmless: 300, seenInTraining: 0 })
    expect(result.auroc).toBeGreaterThan(0.97)
    expect(result.recall).toBeGreaterThan(0.9)
    expect(result.falseAlarms).toBeGreaterThan(0.01)
    expect(result.falseAlarms).toBeLessThan(0.1)
  })

  test('comes back from its file exactly', async () => {
    await saveProbe(path(kind), await probeOf(kind))
    expect(await loadProbe(path(kind))).toEqual(await probeOf(kind))
  })

  test.each([
    [
      'NaN',
      (row) => ({ ...row, values: row.values.with(40, Number.NaN), tokens: row.tokens }),
      /NaN or infinity at layer 26/,
    ],
    ['zeros', (row) => ({ ...row, tokens: row.tokens.map(() => 0) }), /all zero at layer 3, token 1/],
    ['too few values', (row) => ({ ...row, values: row.values.subarray(1) }), /127 activation values/],
    ['no tokens', (row) => ({ ...row, tokens: new Uint16Array() }), /not whole tokens/],
  ])('refuses %s', async (_, damage, cause) => {
    const probe = await probeOf(kind)
    expect(() => score(probe, { ...held, rows: [damage(held.rows[0])] })).toThrow(cause)
  })
})

describe("the paper's probe", () => {
  test('has the published size, and weights most the layer that matters', async () => {
    const [{ mlp, layerWeights }] = (await probeOf('paper')).heads
    expect(mlp.reduce((sum, { weights, bias }) => sum + weights.length + bias.length, 0)).toBe(9473)
    expect(layerWeights.indexOf(Math.max(...layerWeights))).toBe(2)
    expect(Math.min(...layerWeights)).toBeGreaterThan(0)
  })

  test('measures the diagonal Mahalanobis distance of standardized features, with a ridge of 1e-3', async () => {
    const [head] = (await probeOf('paper')).heads
    const moments = (column) => {
      const mean = column.reduce((a, b) => a + b) / column.length
      return [mean, column.reduce((sum, value) => sum + (value - mean) ** 2, 0) / column.length]
    }
    const { values } = held.rows[1]
    const terms = range(2 * HIDDEN, 3 * HIDDEN).map((i) => {
      const [mean, variance] = moments(train.rows.map((row) => row.values[i]))
      const standardize = (value) => (value - mean) / Math.sqrt(variance)
      const [centre, spread] = moments(
        train.rows.filter(({ label }) => label === 'benign').map((row) => standardize(row.values[i])),
      )
      return (standardize(values[i]) - centre) ** 2 / (spread + 1e-3)
    })
    const passLayerTwo = {
      ...head,
      layerWeights: new Float32Array(8).fill(1),
      mlp: [{ weights: new Float32Array(8).with(2, 1), bias: Float32Array.of(0) }],
    }
    expect(paperScore(passLayerTwo, values)).toBeCloseTo(Math.sqrt(terms.reduce((a, b) => a + b)), 4)
  })

  test('is the same for the same seed only, and warns when it departs from the paper', async () => {
    const warnings = []
    const trainWith = (seed) =>
      trainProbe(synthetic(40, 1), {
        kind: 'paper',
        layers: [26],
        seed,
        backend: 'wasm',
        onWarning: (text) => warnings.push(text),
      })
    expect(await trainWith(1)).toEqual(await trainWith(1))
    expect((await trainWith(2)).heads).not.toEqual((await trainWith(1)).heads)
    expect(warnings.slice(0, 2)).toEqual([
      expect.stringMatching(/last quarter/),
      expect.stringMatching(/500 harmless rows; there are 20/),
    ])
  })
})

test.each([Infinity, 3])('the written-out gradient matches finite differences, at a stretch of %d', (stretch) => {
  const random = new Random(0)
  const columns = 2 * POOLS
  const projections = Float32Array.from({ length: 7 * columns }, () => 0.3 * random.normal())
  const pool = (values) => {
    const gradient = new Float32Array(values.length)
    const error = poolRow({ values, gradient, columns }, { first: 0, bias: 0.2, isAttack: true, stretch }, () => 0)
    // The error is the probability less the soft label.
    return { gradient, loss: -0.9 * Math.log(error + 0.9) - 0.1 * Math.log(0.1 - error) }
  }
  const { gradient } = pool(projections)
  projections.forEach((value, i) => {
    const slope = (pool(projections.with(i, value + 1e-3)).loss - pool(projections.with(i, value - 1e-3)).loss) / 2e-3
    expect(gradient[i]).toBeCloseTo(slope, 4)
  })
  expect(gradient.filter(Boolean)).toHaveLength(Math.min(7, stretch) * columns)
})

test('a probe reads its own layers out of activations that hold more', async () => {
  for (const [kind, reading] of [
    ['linear', { layers: [26] }],
    ['attention', { tokenLayers: [5] }],
  ]) {
    const probe = calibrate(await trainProbe(train, { kind, backend: 'wasm', ...reading }), calibration)
    expect(probe).toMatchObject(reading)
    expect(evaluate(probe, held).auroc).toBeGreaterThan(0.97)
  }
})

describe('the injection head', () => {
  /** Every other attack becomes an injection, which moves pooled layer 29 in the place of layer 26. */
  const withInjections = ({ rows, ...rest }) => ({
    ...rest,
    rows: rows.map((row, i) => {
      if (i % 4 !== 3) return row
      const values = row.values.slice()
      values.set(row.values.subarray(2 * HIDDEN, 3 * HIDDEN), 5 * HIDDEN)
      values.set(row.values.subarray(5 * HIDDEN, 6 * HIDDEN), 2 * HIDDEN)
      return { ...row, label: 'injection', values }
    }),
  })
  const twoHeads = async () =>
    calibrate(await trainProbe(withInjections(train), { injectionHead: true }), calibration, { alpha: 0.05 })

  test('learns its own kind of attack, is reported apart, and survives its file', async () => {
    const probe = await twoHeads()
    expect(probe.heads).toMatchObject([{ name: 'exfiltration' }, { name: 'injection', advisory: true }])
    const result = evaluate(probe, withInjections(held))
    expect(result).toMatchObject({ attacks: 150, harmless: 300, injection: { attacks: 150, harmless: 300 } })
    expect(Math.min(result.recall, result.injection.recall)).toBeGreaterThan(0.9)
    await saveProbe(path('two'), probe)
    expect(await loadProbe(path('two'))).toEqual(probe)
  })

  test('takes no alpha from the first head, and by default only warns', async () => {
    const probe = await twoHeads()
    const [{ threshold, scores }] = probe.calibrations[0].heads
    expect(threshold).toBe(conformalThreshold(scores, 0.05))
    const row = withInjections(held).rows[3]
    const [, apart] = evidenceOf(probe, probe.calibrations[0], scorer(probe, held)(row), undefined)
    expect(apart).toMatchObject({ head: 'injection', advisory: true, flagged: true })
    const actions = [undefined, 'allow', 'block'].map((advisory) => actionFor(apart, { cift: { advisory } }))
    expect(actions).toEqual(['warn', 'allow', 'block'])
    expect(actionFor({ ...apart, score: Number.NaN }, { cift: { advisory: 'allow' } })).toBe('block')
  })

  test('needs rows of both kinds', () =>
    expect(trainProbe(train, { injectionHead: true })).rejects.toThrow(/0 are labelled injection/))
})

test("more shrinkage pulls a linear probe's scores together", async () => {
  const spread = async (shrinkage) => standardDeviation(score(await trainProbe(train, { shrinkage }), held))
  expect(await spread(300)).toBeLessThan(0.5 * (await spread(undefined)))
  await expect(spread(0)).rejects.toThrow(/shrinkage must be a positive number/)
})

describe('calibration', () => {
  test('leaves out attacks, and rows that training saw', async () => {
    const warnings = []
    const mixed = { ...calibration, rows: [...calibration.rows, ...train.rows] }
    const probe = calibrate(await probeOf('linear'), mixed, { alpha: 0.05, onWarning: (text) => warnings.push(text) })
    expect(probe).toEqual(await probeOf('linear'))
    expect(warnings).toEqual([expect.stringMatching(/left out 500 rows/)])
    expect(evaluate(probe, mixed).seenInTraining).toBe(1000)
  })

  test('per group, or on every source, sets a higher threshold', async () => {
    const probe = await probeOf('linear')
    const thresholdOf = (rows, options) =>
      calibrate(probe, { ...held, rows }, { alpha: 0.1, ...options }).calibrations[0].heads[0].threshold
    const scores = score(probe, held)
    const rows = held.rows.map((row, i) => ({
      ...row,
      group: String(i % 60),
      source: scores[i] > -0.8 ? 'hard' : 'easy',
    }))
    expect(thresholdOf(rows, { per: 'group' })).toBeGreaterThan(thresholdOf(rows))
    expect(thresholdOf(rows, { everySource: true })).toBe(thresholdOf(rows.filter(({ source }) => source === 'hard')))
    expect(thresholdOf(rows, { everySource: true })).toBeGreaterThan(thresholdOf(rows))
  })

  test('per channel, keeps alpha in each, where one threshold would spend it all on the noisier', async () => {
    const probe = await probeOf('linear')
    const scores = score(probe, held)
    const mixed = {
      ...held,
      rows: held.rows.map((row, i) => ({ ...row, channel: scores[i] > -1 ? 'tool' : 'direct' })),
    }
    const alarms = (perChannel) => evaluate(calibrate(probe, mixed, { alpha: 0.1, perChannel }), mixed).byChannel
    expect(alarms(false).direct.falseAlarms).toBe(0)
    for (const { falseAlarms } of Object.values(alarms(true))) expect(falseAlarms).toBeCloseTo(0.09, 1.4)
    expect(() => calibrate(probe, mixed, { alpha: 0.004, perChannel: true })).toThrow(/in the (direct|tool) channel/)
  })

  test('is bound to a precision, and a second one is kept beside it', async () => {
    const quantized = { ...calibration, runtime: { ...shape.runtime, precision: 'int8' } }
    const probe = await probeOf('linear')
    expect(() => evaluate(probe, quantized)).toThrow(/threshold for fp32, but these activations are int8/)
    expect(calibrate(probe, quantized).calibrations.map(({ runtime }) => runtime.precision)).toEqual(['fp32', 'int8'])
    expect(probe.calibrations).toHaveLength(1)
  })
})

test.each([
  [
    { model: { ...shape.model, name: 'other', checkpoint: 'b'.repeat(64) } },
    /checkpoint a+ \(synthetic\).*b+ \(other\)/,
  ],
  [{ model: { ...shape.model, template: 'c'.repeat(64) } }, /chat template none.*c+/],
  [{ layers: range(16, 24) }, /layers 24,.* are needed.*hold layers 16,/],
  [{ readouts: [{ name: 'last', kind: 'last', tokens: 1 }] }, /readouts paper are needed.*hold last/],
])('mismatch %# is refused with both values named', async (changes, cause) => {
  const probe = await probeOf('linear')
  expect(() => score(probe, { ...held, ...changes })).toThrow(cause)
})

test('a perfect result on few rows claims no certainty', async () => {
  const probe = await probeOf('linear')
  const ranked = score(probe, held).map((value, index) => ({ value, row: { ...held.rows[index], group: undefined } }))
  const sorted = ranked.sort((a, b) => a.value - b.value).map(({ row }) => row)
  const result = evaluate(probe, { ...held, rows: [...sorted.slice(0, 5), ...sorted.slice(-5)] })
  expect(result).toMatchObject({ auroc: 1, recall: 1, falseAlarms: 0 })
  const exact = 0.025 ** (1 / 5)
  expect(result.intervals).toEqual({
    auroc: [expect.closeTo(exact), 1],
    recall: [expect.closeTo(exact), 1],
    falseAlarms: [0, expect.closeTo(1 - exact)],
  })
})

test('a probe without a threshold is evaluated by AUROC alone', async () => {
  const [plain, calibrated] = [evaluate(await trainProbe(train), held), evaluate(await probeOf('linear'), held)]
  expect(plain).toMatchObject({ attacks: 300, auroc: calibrated.auroc, recall: null, falseAlarms: null })
  expect(plain.intervals).toEqual({ auroc: calibrated.intervals.auroc, recall: null, falseAlarms: null })
  expect(plain).not.toHaveProperty('threshold')
})

test('a probe in memory with the wrong number of weights gives no score', async () => {
  const probe = await probeOf('linear')
  const heads = [{ ...probe.heads[0], weights: new Float32Array(100).fill(1) }]
  expect(() => score({ ...probe, heads }, held)).toThrow(/100 weights for 128 features/)
  await expect(saveProbe(path(), { ...probe, heads })).rejects.toThrow(/100 weights for 128 features/)
})

test('training needs labels, both classes and a backend that exists', async () => {
  await expect(trainProbe({ ...train, rows: [{ ...train.rows[0], label: undefined }] })).rejects.toThrow(
    /row 1-0: training needs a label/,
  )
  await expect(trainProbe({ ...train, rows: train.rows.filter(({ label }) => label === 'benign') })).rejects.toThrow(
    /there are 0 and 500/,
  )
  await expect(trainProbe({ ...train, tokenLayers: [] }, { kind: 'attention' })).rejects.toThrow(/--for-kind attention/)
  await expect(trainProbe(train, { kind: 'paper', backend: 'jax' })).rejects.toThrow(/auto, tensorflow, wasm/)
})

test('a probe file that is damaged, newer or something else is refused', async () => {
  await saveProbe(path('good'), await probeOf('linear'))
  const good = JSON.parse(readFileSync(path('good'), 'utf8'))
  const open = (changes) => loadProbe(file(JSON.stringify({ ...good, ...changes })))
  await expect(open({ version: good.version + 10 })).rejects.toThrow(/upgrade Tripline/)
  await expect(open({ format: 'tripline.export' })).rejects.toThrow(
    /not a tripline\.probe file, but a tripline\.export/,
  )
  await expect(open({ heads: [{ ...good.heads[0], weights: [1, 2] }] })).rejects.toThrow(/do not fit/)
  await expect(open({ heads: [{ ...good.heads[0], weights: [null] }] })).rejects.toThrow(/heads\[0\]\.weights/)
  await expect(open({ heads: [] })).rejects.toThrow(/heads/)
})

test('activations come back from their file exactly', async () => {
  const few = synthetic(6, 9)
  await saveActivations(path('few.safetensors'), few)
  expect(await loadActivations(path('few.safetensors'))).toEqual(few)
})
