import { expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { histogram, kolmogorovTail, shiftBetween } from '../../src/stats/drift.js'

const random = new Random(1)
const normals = (count, shift = 0) => range(0, count).map(() => random.normal() + shift)

test("the tail has Kolmogorov's tabled critical values", () => {
  expect(kolmogorovTail(1.2238)).toBeCloseTo(0.1, 4)
  expect(kolmogorovTail(1.3581)).toBeCloseTo(0.05, 4)
  expect(kolmogorovTail(1.6276)).toBeCloseTo(0.01, 4)
  expect(kolmogorovTail(0)).toBe(1)
})

test('the distance is the widest gap between the two distributions, ties included', () => {
  const shareUpTo = (values, limit) => values.filter((value) => value <= limit).length / values.length
  for (let round = 0; round < 200; round++) {
    const [a, b] = [0, 1].map(() => range(0, 1 + random.below(20)).map(() => random.below(8)))
    const widest = Math.max(...[...a, ...b].map((value) => Math.abs(shareUpTo(a, value) - shareUpTo(b, value))))
    expect(shiftBetween(a, b).distance).toBeCloseTo(widest, 12)
  }
  expect(shiftBetween([1, 1, 2, 2], [2, 1])).toMatchObject({ distance: 0, pValue: 1 })
})

test.each([20, 200])('without drift, %i recent scores are called drifted about as often as the level says', (count) => {
  const pValues = range(0, 2000).map(() => shiftBetween(normals(300), normals(count)).pValue)
  const share = pValues.filter((p) => p < 0.05).length / pValues.length
  expect(share).toBeGreaterThan(0.03)
  expect(share).toBeLessThan(0.07)
})

test.each([
  [0.6, 'higher'],
  [-0.6, 'lower'],
])('a shift of %f is found, and is %s', (shift, direction) => {
  const found = shiftBetween(normals(300), normals(200, shift))
  expect(found.pValue).toBeLessThan(0.001)
  expect(found.direction).toBe(direction)
})

test('an empty sample or a NaN is refused', () => {
  expect(() => shiftBetween([], [1])).toThrow('finite numbers')
  expect(() => shiftBetween([1], [Number.NaN])).toThrow('finite numbers')
})

test('a histogram holds both ends, and copes with no width or no values', () => {
  expect(histogram([0, 1, 2, 4], 0, 4, 2)).toEqual([0.5, 0.5])
  expect(histogram([3, 3], 3, 3, 2)).toEqual([1, 0])
  expect(histogram([], 0, 1, 2)).toEqual([0, 0])
})
