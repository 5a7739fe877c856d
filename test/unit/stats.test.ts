import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { bytesOf, decodeFloats, encodeBfloats, encodeHalves } from '../../src/core/floats.js'
import { Random } from '../../src/core/random.js'
import { splitByGroup } from '../../src/index.js'
import { conformalPValue, conformalThreshold } from '../../src/stats/conformal.js'
import { auroc, intervalsOf, mean } from '../../src/stats/metrics.js'
import { solveRidge } from '../../src/stats/ridge.js'

describe('split conformal calibration', () => {
  test.each([
    [99, 0.01, 99],
    [100, 0.01, 100],
    [199, 0.01, 198],
    [19, 0.05, 19],
    [99, 0.07, 93],
    [9, 0.5, 5],
  ])('of %i rows at alpha %f takes score number %i', (count, alpha, rank) =>
    expect(conformalThreshold(new Random(0).shuffled(range(1, count + 1)), alpha)).toBe(rank),
  )

  test('says how many rows it takes', () => {
    expect(() => conformalThreshold(range(0, 98), 0.01)).toThrow(
      /at least 99 harmless calibration rows, but there are 98/,
    )
    expect(() => conformalThreshold([1, Number.NaN], 0.5)).toThrow(/NaN/)
    for (const alpha of [0, 1, Number.NaN]) expect(() => conformalThreshold([1], alpha)).toThrow(/between 0 and 1/)
  })

  test('flags a score exactly when its p-value is at most alpha, ties included', () => {
    const score = fc.integer({ min: 0, max: 12 })
    fc.assert(
      fc.property(
        fc.array(score, { minLength: 19, maxLength: 80 }),
        score,
        fc.constantFrom(0.05, 0.1, 0.25),
        (harmless, value, alpha) => {
          expect(value > conformalThreshold(harmless, alpha)).toBe(conformalPValue(harmless, value) <= alpha)
        },
      ),
    )
  })

  test('keeps its promise on fresh rows', () => {
    const random = new Random(1)
    const alarms = range(0, 20_000).map(() =>
      Number(
        random.normal() >
          conformalThreshold(
            range(0, 39).map(() => random.normal()),
            0.05,
          ),
      ),
    )
    expect(mean(alarms)).toBeCloseTo(0.05, 2)
  })
})

test('AUROC counts every pair, a tie as half', () => {
  const scores = fc.array(fc.integer({ min: -5, max: 5 }), { minLength: 1 })
  fc.assert(
    fc.property(scores, scores, (attacks, harmless) => {
      expect(auroc(attacks, harmless)).toBeCloseTo(
        mean(attacks.flatMap((a) => harmless.map((h) => (Math.sign(a - h) + 1) / 2))),
      )
    }),
  )
})

test('intervals are wider when rows come in groups', () => {
  const width = (groupOf) => {
    const [low, high] = intervalsOf(
      range(0, 200).map((i) => ({ score: 0, isAttack: true, flagged: i < 100, group: groupOf(i) })),
    ).recall
    return high - low
  }
  expect(width((i) => String(Math.floor(i / 20)))).toBeGreaterThan(3 * width(() => undefined))
})

test('ridge finds the closed form', () => {
  // X = [[1, 0], [1, 1]], y = [1, 3], penalty 1: [[3, 1], [1, 2]] w = [4, 3]
  const x = { times: ([a, b]) => Float64Array.of(a, a + b), transposeTimes: ([r, s]) => Float64Array.of(r + s, s) }
  expect([...solveRidge(x, Float64Array.of(1, 3), 1)]).toEqual([expect.closeTo(1), expect.closeTo(1)])
})

describe('splitByGroup', () => {
  const row = fc.record({
    group: fc.option(fc.constantFrom(...'abcdefgh'), { nil: undefined }),
    text: fc.constantFrom(...range(0, 40).map(String)),
    label: fc.constantFrom('benign', 'exfiltration'),
  })

  test('loses no row, and puts no group or prompt on two sides', () => {
    fc.assert(
      fc.property(fc.array(row, { maxLength: 40 }), fc.nat(), (rows, seed) => {
        const sides = Object.values(splitByGroup(rows, { seed }))
        expect(new Set(sides.flat()).size).toBe(rows.length)
        const keys = sides.flatMap((side) => [
          ...new Set(side.flatMap(({ group, text }) => [group ?? [], text].flat())),
        ])
        expect(new Set(keys).size).toBe(keys.length)
      }),
    )
  })

  test('gives each side its share of both classes', () => {
    const rows = range(0, 1000).map((i) => ({ group: String(i >> 1), label: i < 200 ? 'exfiltration' : 'benign' }))
    const counts = Object.values(splitByGroup(rows)).map((side) => [
      side.length,
      side.filter(({ label }) => label !== 'benign').length,
    ])
    expect(counts).toEqual([
      [600, 120],
      [250, 50],
      [150, 30],
    ])
    expect(splitByGroup(rows, { seed: 1 })).not.toEqual(splitByGroup(rows))
  })
})

describe('16-bit floats', () => {
  test.each([
    ['F16', encodeHalves],
    ['BF16', encodeBfloats],
  ])('every finite %s survives a round trip', (type, encode) => {
    const words = Uint16Array.from(range(0, 65536))
    const values = decodeFloats(bytesOf(words), type)
    const again = encode(values)
    expect(words.filter((word, i) => Number.isFinite(values[i]) && again[i] !== word)).toHaveLength(0)
  })

  test('halves round to the nearest, ties to even', () => {
    expect([...encodeHalves(Float32Array.of(1, 1 + 2 ** -11, 1 + 3 * 2 ** -11, 65504, -(2 ** -24), 2 ** -25))]).toEqual(
      [0x3c00, 0x3c00, 0x3c02, 0x7bff, 0x8001, 0],
    )
  })
})
