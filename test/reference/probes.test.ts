import { beforeAll, describe, expect, test } from 'vitest'
import { referencePath } from '../../scripts/reference-home.js'
import { bytesOf, decodeFloats } from '../../src/core/floats.js'
import {
  crossValidate,
  evaluate,
  importActivations,
  importProbe,
  predict,
  saveActivations,
  trainProbe,
} from '../../src/index.js'
import { conceptStates, TOPICS } from '../support/concept-states.js'
import { relativeError, run, scratch } from '../support/scratch.js'

const { path, root } = scratch()
// Weak signals and uneven classes, so that no figure is simply 1.
const made = (rows, seed, settings) => {
  const states = conceptStates(rows, seed, settings)
  return { ...states, rows: states.rows.filter((_, row) => row % 6 !== 2) }
}
const SETS = {
  tall: made(360, 1, { signal: 0.6 }),
  'tall-held': made(180, 2, { signal: 0.6 }),
  wide: made(144, 3, { signal: 0.2, hidden: 150 }),
  'wide-held': made(180, 4, { signal: 0.2, hidden: 150 }),
}
const JOBS = ['tall', 'wide'].flatMap((name) => [
  ...['ridge', 'logistic', 'difference-of-means'].flatMap((method) =>
    ['isMath', 'label'].map((target) => ({ name, method, target })),
  ),
  { name, method: 'ridge', target: 'size' },
])
const scoresIn = (predictions) => predictions.flatMap(({ scores }) => scores)
const shareAlike = (predictions, labels) =>
  predictions.filter(({ label }, row) => label === labels[row]).length / labels.length
const allValues = ({ rows }) => rows.flatMap(({ values }) => [...values])
let python

beforeAll(async () => {
  for (const [name, states] of Object.entries(SETS))
    await saveActivations(path(`${name}.npy`), { ...states, tokenLayers: [] })
  await saveActivations(path('tokens.npy'), {
    ...SETS.tall,
    layers: [],
    readouts: [],
    rows: SETS.tall.rows.map((row) => ({ ...row, values: new Float32Array() })),
  })
  await saveActivations(path('all.safetensors'), SETS.tall)
  await saveActivations(path('compact.safetensors'), SETS.tall, { bfloat16: true })
  const { code, stdout, stderr } = await run(
    referencePath('venv', 'bin', 'python'),
    ['test/reference/probes.py', root],
    { input: JSON.stringify(JOBS) },
  )
  if (code !== 0) throw new Error(stderr.slice(-3000))
  python = JSON.parse(stdout)
})

describe.each(JOBS.map((job, index) => ({ ...job, index })))(
  '$method for $target, on a $name matrix',
  ({ name, method, target, index }) => {
    const [train, held] = [SETS[name], SETS[`${name}-held`]]
    // A number's scores are compared without the mean that they all share.
    const errorOf = (predictions, expected) => {
      const centred = (values) => values.map((value) => value - (target === 'size' ? 100 : 0))
      return relativeError(centred(scoresIn(predictions)), centred(expected.flat()))
    }

    test("predicts and measures as scikit-learn's", async () => {
      const { labels, scores, probabilities, figures } = python.fits[index]
      const probe = await trainProbe(train, { method, target })
      const predictions = predict(probe, held)
      if (scores) expect(errorOf(predictions, scores)).toBeLessThan(5e-3)
      if (target !== 'size') expect(shareAlike(predictions, labels)).toBeGreaterThan(0.99)
      if (probabilities)
        expect(
          relativeError(
            predictions.flatMap((each) => each.probabilities),
            probabilities.flat(),
          ),
        ).toBeLessThan(5e-3)
      const ours = evaluate(probe, held)
      for (const [figure, value] of Object.entries(figures))
        expect(Math.abs(ours[figure] / value - 1), figure).toBeLessThan(0.012)
    })

    test("cross-validates as scikit-learn does, on GroupKFold's folds", async () => {
      const { folds, outOfFold, scores } = python.fits[index]
      const { predictions } = await crossValidate(train, { method, target, folds })
      if (scores) expect(errorOf(predictions, outOfFold)).toBeLessThan(5e-3)
      else expect(shareAlike(predictions, outOfFold)).toBe(1)
    })
  },
)

test('NumPy opens the files as they are', () => {
  const { activations, tokens } = python.opened
  expect([activations.length, activations[0].length, activations[0][0].length]).toEqual([300, 2, 12])
  expect(activations.flat(2)).toEqual(allValues(SETS.tall))
  expect(tokens.flat(2)).toEqual(SETS.tall.rows.flatMap((row) => [...decodeFloats(bytesOf(row.tokens), 'BF16')]))
})

test.each([
  ['float64.npy', 0],
  ['fortran.npy', 0],
  ['float16.npy', 1e-3],
  ['bfloat16.safetensors', 4e-3],
])('%s from Python is read', async (name, error) =>
  expect(relativeError(allValues(await importActivations(path(name))), allValues(SETS.tall))).toBeLessThanOrEqual(
    error,
  ),
)

test.each([['sklearn-isMath'], ['sklearn-label', TOPICS], ['torch-1'], ['torch-2']])(
  'the weights of %s give its own scores on new rows',
  async (name, classes) => {
    const probe = await importProbe(path(`${name}.safetensors`), { activations: SETS.tall, classes })
    expect(relativeError(scoresIn(predict(probe, SETS['tall-held'])), python.scores[name].flat())).toBeLessThan(1e-5)
  },
)
