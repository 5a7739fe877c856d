import { expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { conformalThreshold } from '../../src/stats/conformal.js'
import { outlierFence } from '../../src/stats/outliers.js'

const ALPHA = 0.01
const SHAPES = {
  normal: (random) => -2.4 + 0.7 * random.normal(),
  'the highest of many': (random) => -2.6 - 0.5 * Math.log(-Math.log(random.next())),
  exponential: (random) => -3 - 0.5 * Math.log(1 - random.next()),
  'log-normal': (random) => -3.4 + Math.exp(0.5 * random.normal()),
  'log-normal with a skewness of 6': (random) => -3 + 0.3 * Math.exp(random.normal()),
}
const attack = (random) => 4 + 1.5 * random.normal()

function robustThreshold(scores) {
  const fence = outlierFence(scores, ALPHA)
  return conformalThreshold(
    scores.filter((score) => score <= fence),
    ALPHA,
  )
}

/** The mean share of fresh scores above the plain threshold, and above the robust one. */
function simulate(recording, fresh, count) {
  const random = new Random(count)
  const rounds = Math.round(100_000 / count)
  const shares = { plain: 0, robust: 0 }
  for (const _ of range(0, rounds)) {
    const scores = recording(random)
    const thresholds = { plain: conformalThreshold(scores, ALPHA), robust: robustThreshold(scores) }
    for (const score of range(0, 500).map(() => fresh(random)))
      for (const rule in shares) shares[rule] += Number(score > thresholds[rule]) / (500 * rounds)
  }
  return shares
}

const cases = Object.keys(SHAPES).flatMap((shape) => [110, 1000].map((count) => [shape, count]))

test.each(cases)('clean recordings keep their false-alarm rate: %s, %i scores', (shape, count) => {
  const draw = SHAPES[shape]
  const { plain, robust } = simulate((random) => range(0, count).map(() => draw(random)), draw, count)
  expect(robust - plain).toBeLessThan((shape.includes('skewness') ? 0.5 : 0.15) * ALPHA)
})

test.each(cases)('2%% of attacks blind the plain threshold and not this one: %s, %i scores', (shape, count) => {
  const recording = (random) => [
    ...range(0, count).map(() => SHAPES[shape](random)),
    ...range(0, Math.round(0.02 * count)).map(() => attack(random)),
  ]
  const { plain, robust } = simulate(recording, attack, count)
  expect(plain).toBeLessThan(0.55)
  expect(robust).toBeGreaterThan(0.85)
})

const normals = (count, shift = 0) => {
  const random = new Random(shift)
  return range(0, count).map(() => random.normal() + shift)
}

test('a tenth of the scores far above the rest are a kind of traffic, even if they are all the same', () => {
  for (const high of [normals(40, 20), new Array(40).fill(20)])
    expect(outlierFence([...normals(360), ...high], ALPHA)).toBeGreaterThan(Math.max(...high))
})

test('one score repeated by a health check does not make outliers of the others', () => {
  const varied = normals(40)
  const fence = outlierFence([...new Array(2000).fill(-1), ...varied, 30], ALPHA)
  expect([fence > Math.max(...varied), fence < 30]).toEqual([true, true])
})

test('too few distinct scores give no fence, and a NaN is refused', () => {
  for (const scores of [[], normals(9), [...new Array(200).fill(1), 9]])
    expect(outlierFence(scores, ALPHA)).toBeUndefined()
  expect(() => outlierFence([...normals(50), Number.NaN], ALPHA)).toThrow('NaN')
})
