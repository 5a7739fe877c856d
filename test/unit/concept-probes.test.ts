import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { groupBy, range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import {
  calibrate,
  crossValidate,
  evaluate,
  loadProbe,
  predict,
  predictTokens,
  saveProbe,
  score,
  splitByGroup,
  suppliedScorer,
  trainProbe,
} from '../../src/index.js'
import { mean, standardDeviation } from '../../src/stats/metrics.js'
import { conceptStates, relabelled, TOPICS } from '../support/concept-states.js'
import { scratch } from '../support/scratch.js'

const { path } = scratch()
const [train, held] = [conceptStates(240, 1), conceptStates(150, 2)]
const METHODS = ['ridge', 'logistic', 'difference-of-means']

describe.each(METHODS)('%s', (method) => {
  test('learns many classes, and comes back from its file', async () => {
    const probe = await trainProbe(train, { method, layers: [1] })
    expect(probe.target).toEqual({ column: 'label', classes: TOPICS })
    const result = evaluate(probe, held)
    expect(result).toMatchObject({ count: 150, classes: TOPICS, majority: 1 / 3, seenInTraining: 0 })
    // A difference of means takes no account of the factor that the channels share.
    expect(result.accuracy).toBeGreaterThan(method === 'difference-of-means' ? 0.85 : 0.95)
    expect(result.confusion.map((counts) => counts.reduce((a, b) => a + b))).toEqual([50, 50, 50])
    await saveProbe(path(method), probe)
    expect(await loadProbe(path(method))).toEqual(probe)
    expect(() => score(probe, held)).toThrow(/3 classes of label.*use predict/)
  })

  test('finds nothing in a layer that holds nothing', async () =>
    expect(evaluate(await trainProbe(train, { method, layers: [2] }), held).accuracy).toBeLessThan(0.45))

  test('gives each fold the probe that its rows alone would', async () => {
    const { predictions } = await crossValidate(train, { method, folds: 3 })
    const inFold = (isIn) => ({ ...train, rows: train.rows.filter((_, row) => (predictions[row].fold === 1) === isIn) })
    const alone = predict(await trainProbe(inFold(false), { method }), inFold(true))
    const shared = predictions.filter(({ fold }) => fold === 1)
    for (const [row, { scores }] of alone.entries())
      expect(shared[row].scores).toEqual(scores.map((value) => expect.closeTo(value, 1)))
  })
})

test('ridge solves the normal equations of standardized features', async () => {
  const { lusolve, multiply, transpose } = await import('mathjs')
  const columns = transpose(train.rows.map(({ values }) => [...values])).map((column) => {
    const [centre, spread] = [mean(column), standardDeviation(column)]
    return column.map((value) => (value - centre) / spread)
  })
  const sizes = train.rows.map(({ extra }) => extra.size)
  const gram = multiply(columns, transpose(columns)).map((row, i) => row.with(i, row[i] + 50))
  const expected = multiply(transpose(columns), lusolve(gram, multiply(columns, sizes))).flat()
  const probe = await trainProbe(train, { target: 'size', penalty: 50 })
  expect(score(probe, train)).toEqual(expected.map((value) => expect.closeTo(value + mean(sizes), 1)))
})

test('a number in another column is a regression, from a table too', async () => {
  const asText = { ...train, rows: train.rows.map((row) => ({ ...row, extra: { Size: String(row.extra.size) } })) }
  const probe = await trainProbe(asText, { target: 'size' })
  const { r2, r2Interval, rootMeanSquaredError } = evaluate(probe, held)
  expect(r2).toBeGreaterThan(0.9)
  expect(r2Interval[0] < r2 && r2 < r2Interval[1]).toBe(true)
  expect(rootMeanSquaredError).toBeLessThan(3)
})

test('a few whole numbers are classes unless the task says otherwise', async () => {
  const rated = relabelled(train, (_, row) => 9 + (row % 3))
  expect((await trainProbe(rated)).target.classes).toEqual([9, 10, 11])
  expect((await trainProbe(rated, { task: 'regression' })).target).toEqual({ column: 'label' })
})

test('logistic regression gives probabilities that add up', async () => {
  for (const options of [{}, { target: 'isMath' }]) {
    const probe = await trainProbe(train, { method: 'logistic', ...options })
    for (const { label, probabilities } of predict(probe, held)) {
      expect(probabilities.reduce((a, b) => a + b)).toBeCloseTo(1)
      expect(probe.target.classes[probabilities.indexOf(Math.max(...probabilities))]).toBe(label)
    }
  }
})

describe('single tokens', () => {
  test('learn labels of their own, and those without one are left out', async () => {
    const probe = await trainProbe(train, { target: 'tags', method: 'logistic' })
    const labelled = held.rows.flatMap(({ extra }) => extra.tags).filter(Boolean)
    const result = evaluate(probe, held)
    expect(result).toMatchObject({ count: labelled.length, classes: ['noun', 'verb'] })
    expect(result.accuracy).toBeGreaterThan(0.97)
    const [tokens] = predictTokens(probe, held)
    expect(tokens).toHaveLength(held.rows[0].extra.tags.length)
    expect(score(probe, held)[0]).toBeCloseTo(mean(tokens.map(({ scores }) => scores[0])), 3)
    expect((await crossValidate(train, { target: 'tags', folds: 2 })).accuracy).toBeGreaterThan(0.97)
  })

  test('need one label each', () => {
    const rows = train.rows.with(1, { ...train.rows[1], extra: { tags: ['noun'] } })
    return expect(trainProbe({ ...train, rows }, { target: 'tags' })).rejects.toThrow(
      /row 1-1: tags has 1 labels, but \d tokens/,
    )
  })
})

describe('the standard labels', () => {
  const attacks = (benign) => relabelled(train, ({ label }) => (label === 'math' ? 'Exfiltration' : benign))

  test('mean the same in any letter case', async () => {
    const [loose, exact] = [await trainProbe(attacks(' Benign')), await trainProbe(attacks('benign'))]
    expect(loose.target).toBeUndefined()
    expect(loose.heads).toEqual(exact.heads)
    expect(
      evaluate(
        calibrate(
          loose,
          relabelled(held, () => 'BENIGN'),
        ),
        attacks('Benign'),
      ).harmless,
    ).toBe(160)
  })

  test('keep their format version, and a target takes the next', async () => {
    const versionOf = async (activations) => {
      await saveProbe(path('versioned'), await trainProbe(activations))
      return JSON.parse(readFileSync(path('versioned'), 'utf8')).version
    }
    expect([await versionOf(attacks('benign')), await versionOf(train)]).toEqual([2, 3])
  })

  test('do not turn into classes through one misspelt label', async () => {
    const misspelt = relabelled(attacks('benign'), ({ label }, row) => (row === 6 || row === 9 ? 'bening' : label))
    await expect(trainProbe(misspelt)).rejects.toThrow(/row 1-6: label: expected one of benign.*--target label/)
    expect((await trainProbe(misspelt, { target: 'label' })).target.classes).toHaveLength(3)
  })
})

describe('a threshold', () => {
  const pair = (activations) => relabelled(activations, ({ label }) => (label === 'math' ? 'attack' : 'safe'))

  test('needs to know which class to flag, whatever the alphabet says', async () => {
    const unsure = await trainProbe(pair(train))
    expect(() => calibrate(unsure, pair(held))).toThrow(/2 classes of label.*--positive/)
    const probe = calibrate(await trainProbe(pair(train), { positive: 'attack' }), pair(held), { alpha: 0.05 })
    expect(probe.calibrations[0].heads[0].scores).toHaveLength(100)
    expect(evaluate(probe, pair(conceptStates(90, 3))).recall).toBeGreaterThan(0.95)
  })

  test.each([[{ target: 'isMath' }], [{ positive: 'math' }]])('is set on the other rows, given %o', async (options) => {
    const probe = calibrate(await trainProbe(train, options), held, { alpha: 0.05 })
    const result = evaluate(probe, conceptStates(90, 3))
    expect(result).toMatchObject({ attacks: 30, harmless: 60 })
    expect(result.recall).toBeGreaterThan(0.95)
    expect(suppliedScorer(probe).calibration.alpha).toBe(0.05)
  })

  test.each([
    [{}, /3 classes of label apart, so .* the monitor cannot serve it/],
    [{ target: 'size' }, /predicts size as a number, so .* the monitor cannot serve it/],
    [{ target: 'tags' }, /token by token, so .* the monitor cannot serve it/],
  ])('is refused by name for %o', async (options, cause) => {
    const probe = await trainProbe(train, options)
    expect(() => calibrate(probe, held)).toThrow(cause)
    expect(() => suppliedScorer(probe)).toThrow(cause)
  })
})

describe('cross-validation', () => {
  test('keeps each group in one fold, and evens out the classes', async () => {
    const result = await crossValidate(train)
    const foldsOf = groupBy(result.predictions, (_, row) => train.rows[row].group)
    for (const members of foldsOf.values()) expect(new Set(members.map(({ fold }) => fold)).size).toBe(1)
    expect(result.predictions.map(({ id }) => id)).toEqual(train.rows.map(({ id }) => id))
    for (const { count, majority } of result.folds) expect([count, majority < 0.4]).toEqual([48, true])
  })

  test('is not fooled by groups of near copies whose labels are random', async () => {
    const random = new Random(0)
    const rows = conceptStates(60, 4, { hidden: 40 }).rows.flatMap((row) => {
      const label = random.pick(['heads', 'tails'])
      return range(0, 5).map((copy) => ({
        ...row,
        id: `${row.id}-${copy}`,
        label,
        group: row.id,
        values: row.values.map((value) => value + 0.01 * random.normal()),
      }))
    })
    const accuracyOf = async (own) =>
      (await crossValidate({ ...conceptStates(0, 0, { hidden: 40 }), rows: own }, { method: 'logistic' })).accuracy
    expect(await accuracyOf(rows.map(({ group, ...row }) => row))).toBeGreaterThan(0.95)
    expect(await accuracyOf(rows)).toBeLessThan(0.7)
  })

  test.each([
    [{ folds: 1 }, /from 2/],
    [{ folds: 61 }, /61 folds take as many groups, but the rows make 60/],
    [{ folds: range(0, 240).map((row) => row % 2) }, /row 1-0 shares its group/],
    [{ folds: [0, 1] }, /each of 240 rows/],
    [{ fold: 3 }, /no option fold;/],
  ])('refuses %#', (options, cause) => expect(crossValidate(train, options)).rejects.toThrow(cause))
})

test('a split shares out rare classes', () => {
  const rows = range(0, 200).map((id) => ({ id, label: `class ${id % 20}` }))
  for (const side of Object.values(splitByGroup(rows))) expect(new Set(side.map(({ label }) => label)).size).toBe(20)
})

test.each([
  [{ metod: 'logistic' }, /trainProbe has no option metod/],
  [{ method: 'svm' }, /ridge, logistic, difference-of-means/],
  [{ target: 'topc' }, /row 1-0: training needs a label in the column topc/],
  [{ target: 'size', method: 'logistic' }, /logistic takes classes/],
  [{ target: 'size', task: 'classification' }, /no other row has its size/],
  [{ task: 'regression' }, /row 1-0: label: expected a number/],
  [{ kind: 'attention' }, /tells two classes apart/],
  [{ positive: 'art' }, /no row has art/],
  [{ penalty: 1, shrinkage: 1 }, /not both/],
  [{ site: 'mlp' }, /is mlp, but that of the activations is block/],
])('training refuses %o', (options, cause) => expect(trainProbe(train, options)).rejects.toThrow(cause))

test('a label that the probe never saw is named by its row', async () => {
  const probe = await trainProbe(train)
  expect(() =>
    evaluate(
      probe,
      relabelled(held, () => 'art'),
    ),
  ).toThrow(/row 2-0: label: expected one of chore, math, tech/)
})
