import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { bytesOf, dot } from '../../src/core/floats.js'
import { encodeNpyHeader, readNpyHeader } from '../../src/core/npy.js'
import { encodeSafetensorsHeader, readSafetensorsHeader } from '../../src/core/safetensors.js'
import {
  importActivations,
  importProbe,
  loadActivations,
  mergeActivations,
  predict,
  saveActivations,
  score,
  trainProbe,
} from '../../src/index.js'
import { conceptStates, HIDDEN, relabelled } from '../support/concept-states.js'
import { scratch } from '../support/scratch.js'

const { path, file } = scratch()
const states = conceptStates(30, 1)
const changed = (changes, rowChanges) => ({
  ...states,
  ...changes,
  rows: states.rows.map((row) => ({ ...row, ...rowChanges })),
})
const pooled = changed({ tokenLayers: [] }, { tokens: new Uint16Array() })
const tokens = changed({ layers: [], readouts: [] }, { values: new Float32Array() })
const twoReadouts = { ...pooled, layers: [1], readouts: [...pooled.readouts, { name: 'paper', kind: 'paper' }] }
const allValues = Float32Array.from(pooled.rows.flatMap(({ values }) => [...values]))
const npy = (shape, values, edit = (header) => header) =>
  file(Buffer.concat([Buffer.from(edit(encodeNpyHeader(shape).toString('latin1')), 'latin1'), bytesOf(values)]))

describe('activation files', () => {
  test.each([
    ['one readout', pooled, [30, 2, HIDDEN]],
    ['two readouts', twoReadouts, [30, 2, 1, HIDDEN]],
    ['single tokens', tokens, [states.rows.flatMap(({ extra }) => extra.tags).length, 1, HIDDEN]],
  ])('%s come back from .npy', async (_, activations, shape) => {
    await saveActivations(path('x.npy'), activations)
    expect(readNpyHeader(path('x.npy'))).toMatchObject({ descr: '<f4', shape })
    expect(await loadActivations(path('x.npy'))).toEqual(activations)
  })

  test('hold tokens as float32, or on request as bfloat16, with nothing lost', async () => {
    for (const [bfloat16, dtype] of [
      [false, 'F32'],
      [true, 'BF16'],
    ]) {
      await saveActivations(path('x'), states, { bfloat16 })
      expect(readSafetensorsHeader(path('x')).tensors.get('tokens').dtype).toBe(dtype)
      expect(await loadActivations(path('x'))).toEqual(states)
    }
  })

  test('take a new version only for a site or labels of their own', async () => {
    const standard = relabelled(pooled, () => 'benign')
    const versions = []
    for (const activations of [standard, pooled, { ...standard, site: 'mlp' }]) {
      await saveActivations(path('x'), activations)
      versions.push(JSON.parse(readSafetensorsHeader(path('x')).metadata.tripline).version)
    }
    expect(versions).toEqual([2, 3, 3])
  })

  test('of two sites are neither merged nor scored together', async () => {
    await saveActivations(path('block'), pooled)
    await saveActivations(path('mlp'), { ...pooled, site: 'mlp' })
    await expect(mergeActivations([path('block'), path('mlp')], path())).rejects.toThrow(/is block, but .* is mlp/)
    const probe = await trainProbe(await loadActivations(path('mlp')))
    expect(() => predict(probe, pooled)).toThrow(/probe is mlp, but that of the activations is block/)
  })

  test('say why a name cannot be written or read', async () => {
    await expect(saveActivations(path('x.npy'), states)).rejects.toThrow(/one array/)
    await expect(saveActivations(path('x.npz'), pooled)).rejects.toThrow(/\.safetensors or \.npy/)
    await expect(loadActivations(file('PK\x03\x04 and so on'))).rejects.toThrow(/\.npz, \.pt and pickle/)
    await saveActivations(path('y.npy'), pooled)
    writeFileSync(path('y.npy'), readFileSync(path('y.npy')).subarray(0, -4))
    await expect(loadActivations(path('y.npy'))).rejects.toThrow(/truncated/)
    await saveActivations(path('y.npy'), pooled)
    rmSync(path('y.npy.json'))
    await expect(loadActivations(path('y.npy'))).rejects.toThrow(/y\.npy\.json is missing.*importActivations/)
  })
})

describe('an array of your own', () => {
  const rows = file(
    `id;Topic;group\n${pooled.rows.map(({ id, label, group }) => `${id};${label};${group}\n`).join('')}`,
    'rows.csv',
  )
  const described = { model: pooled.model, layers: [1, 2], readouts: ['last'], rows, columns: { label: 'topic' } }
  const byColumn = range(0, HIDDEN).flatMap((i) =>
    [0, 1].flatMap((layer) => pooled.rows.map(({ values }) => values[layer * HIDDEN + i])),
  )

  test.each([
    ['float32', npy([30, 2, HIDDEN], allValues)],
    ['float64', npy([30, 2, HIDDEN], Float64Array.from(allValues), (header) => header.replace('f4', 'f8'))],
    ['Fortran order', npy([30, 2, HIDDEN], Float32Array.from(byColumn), (header) => header.replace('False', 'True '))],
    [
      'safetensors',
      file(
        Buffer.concat([
          encodeSafetensorsHeader([{ name: 'x', dtype: 'F32', shape: [30, 2, HIDDEN] }]),
          bytesOf(allValues),
        ]),
      ),
    ],
  ])('is read from %s', async (_, name) => {
    const imported = await importActivations(name, described)
    expect(imported.rows).toMatchObject(
      pooled.rows.map(({ id, label, group, values }) => ({ id, label, group, values })),
    )
    expect(predict(await trainProbe(imported), pooled)).toEqual(predict(await trainProbe(pooled), pooled))
  })

  test('needs no model to be analysed, and is then bound to none', async () => {
    const imported = await importActivations(npy([30, 2 * HIDDEN], allValues), {
      rows: pooled.rows.map(({ label }) => ({ label })),
    })
    const probe = await trainProbe(imported)
    expect(predict(probe, imported).map(({ label }) => label)).toEqual(pooled.rows.map(({ label }) => label))
    expect(() => predict(probe, pooled)).toThrow(/an unnamed model/)
  })

  test.each([
    [npy([30, 2, HIDDEN], allValues), { layers: [1] }, /of \[30, 1, 12\], but it is \[30, 2, 12\]/],
    [npy([30, 2, HIDDEN], allValues), { readouts: undefined }, /name layers and readouts/],
    [npy([29, 2, HIDDEN], allValues), {}, /holds 29 rows, but 30 are described/],
    [npy([30, 2, HIDDEN], allValues.with(30, Number.NaN)), {}, /row 2: .*NaN/],
    [npy([30, 2, HIDDEN], allValues, (header) => header.replace('f4', 'i4')), {}, /expected floats, but it holds <i4/],
  ])('is refused where it does not fit %#', (name, changes, cause) =>
    expect(importActivations(name, { ...described, ...changes })).rejects.toThrow(cause),
  )
})

describe('imported weights', () => {
  const weights = range(0, 2 * HIDDEN).map((i) => Math.sin(i))
  const [mean, scale] = [weights.map((_, i) => i), weights.map((_, i) => 1 + i)]
  const scores = pooled.rows.map(
    ({ values }) =>
      0.5 +
      dot(
        weights,
        values.map((value, i) => (value - mean[i]) / scale[i]),
      ),
  )
  const options = { activations: pooled }

  test("score as they did, under scikit-learn's names and from a file", async () => {
    const given = { coef_: [weights], intercept_: [0.5], mean_: mean, scale_: scale, scores }
    for (const source of [given, file(JSON.stringify(given), 'weights.json')])
      expect(score(await importProbe(source, options), pooled)).toEqual(scores.map((value) => expect.closeTo(value, 3)))
  })

  test('get a threshold from harmless rows that training did not see', async () => {
    const calibration = relabelled(conceptStates(40, 2), () => undefined)
    const { calibrations } = await importProbe({ weights }, { ...options, calibration, alpha: 0.1 })
    expect(calibrations[0].heads[0].scores).toHaveLength(40)
    const seen = { ...options, calibration: relabelled(pooled, () => 'benign'), alpha: 0.1, onWarning() {} }
    await expect(importProbe({ weights }, seen)).rejects.toThrow(/there are 0/)
  })

  test('with two outputs score their difference', async () => {
    const probe = await importProbe({ weight: [weights, weights.map((value) => 3 * value)], bias: [1, 2] }, options)
    expect(score(probe, pooled)[0]).toBeCloseTo(2 * dot(weights, pooled.rows[0].values) + 1, 2)
  })

  test.each([
    [{ weights: weights.slice(1) }, /23 weights an output, but .* make 24 features/],
    [{ weights: [...weights, ...weights] }, /48 weights an output/],
    [{ weights: weights.map((value) => [value, value, value]) }, /3 weights an output/],
    [{ weights: weights.with(3, Number.NaN) }, /weights: expected finite numbers/],
    [{ weights, bias: [1, 2] }, /bias: expected 1 numbers/],
    [{ weights, bias: 0.5, scores }, /row 1-0 scores .* but you had .*scaler/],
    [{ weights: [weights, weights, weights] }, /take 3 different classes/],
    [{ weights, classes: ['attack', 'benign'] }, /score benign rows high/],
    [{ '0.weight': weights, '2.weight': [1] }, /cannot import 2\.weight: a probe is one linear layer/],
  ])('are refused where they do not fit %#', (source, cause) =>
    expect(importProbe(source, options)).rejects.toThrow(cause),
  )
})
