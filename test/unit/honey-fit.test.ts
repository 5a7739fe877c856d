import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { budgetOf, exactCounts, TABLES, VARIANTS } from '../../src/honey/counts.js'
import { fitHoneyModel } from '../../src/honey/fit.js'
import { generateTokens } from '../../src/honey/generate.js'
import { discreteLaplace } from '../../src/honey/laplace.js'
import { loadHoneyModel, saveHoneyModel } from '../../src/honey/model.js'
import { sum } from '../../src/honey/shrink.js'
import { ISSUERS } from '../../src/research/honey/issuers.js'
import { DETAILED_FORMATS, formatNamed } from '../../src/secrets/formats/builtin.js'
import { binomialInterval } from '../../src/stats/binomial.js'
import { epsilonLowerBound } from '../../studies/honey/privacy.js'
import { scratch } from '../support/scratch.js'

const { path, file } = scratch()
const random = new Random('fit')
const github = formatNamed('github-pat')
const corpus = range(0, 1000).map(() => ISSUERS['github-pat'](random))

test('the noise has the discrete Laplace distribution', () => {
  const draws = range(0, 40_000).map(() => discreteLaplace(3, 1.3, random))
  const decay = Math.exp(-1.3 / 3)
  for (const value of range(-8, 9)) {
    const [low, high] = binomialInterval(draws.filter((each) => each === value).length, draws.length, 0.9999)
    const exact = ((1 - decay) / (1 + decay)) * decay ** Math.abs(value)
    expect(exact).toBeGreaterThan(low)
    expect(exact).toBeLessThan(high)
  }
})

describe.each(VARIANTS)('the %s variant', (variant) => {
  test('spends epsilon exactly, and no credential exceeds a sensitivity', () => {
    for (const format of DETAILED_FORMATS) {
      const budget = budgetOf(format, 2, variant)
      expect(sum(Object.values(budget).map(({ epsilon }) => epsilon))).toBeCloseTo(2, 12)
      for (const body of [format.sampleBody(random), format.alphabet[0].repeat(5000)]) {
        const counts = exactCounts([body], format)
        for (const table of TABLES.filter((each) => budget[each])) {
          expect(sum(counts[table])).toBeLessThanOrEqual(budget[table].sensitivity)
        }
      }
    }
  })

  test('an attack stays under the claim, and breaks it at sensitivity 1', () => {
    const trial = { epsilon: 1, variant, trials: 4000, random }
    const bound = epsilonLowerBound(trial)
    expect(bound).toBeGreaterThan(0.5)
    expect(bound).toBeLessThan(1)
    expect(epsilonLowerBound({ ...trial, unitSensitivity: true })).toBeGreaterThan(4)
  })

  test('every format gives valid tokens, even from no corpus', () => {
    for (const format of DETAILED_FORMATS) {
      const model = fitHoneyModel([], format, { variant, seed: 0 })
      expect(generateTokens(format, 10, { model, seed: 0 }).filter((token) => !format.isValid(token))).toEqual([])
    }
  })
})

test("noise that outweighs the counts leaves the prior, where the paper's table keeps the noise", () => {
  const distinctWeights = (variant) =>
    new Set(fitHoneyModel(corpus, github, { variant, seed: 0 }).transitions.flat()).size
  expect(distinctWeights('shrunk')).toBe(1)
  expect(distinctWeights('paper')).toBeGreaterThan(100)
})

test('lengths are learned', () => {
  const stripe = formatNamed('stripe-secret-key')
  const old = corpus.map((token) => `sk_live_${token.slice(4, 28)}`)
  const tokens = generateTokens(stripe, 200, { model: fitHoneyModel(old, stripe, { seed: 0 }), seed: 0 })
  expect(tokens.filter(({ length }) => length === old[0].length).length).toBeGreaterThan(180)
})

test('only a seeded fit repeats, and it says that it is not private', () => {
  const fitted = (seed) => fitHoneyModel(corpus, github, { variant: 'paper', seed })
  expect(fitted(1)).toEqual(fitted(1))
  expect(fitted(1)).toMatchObject({ private: false, seed: 1 })
  expect(fitted().private).toBe(true)
  expect(fitted().transitions).not.toEqual(fitted().transitions)
  expect(generateTokens(github, 1)).not.toEqual(generateTokens(github, 1))
})

test('copies of a credential count once', () => {
  const fitted = (tokens) => fitHoneyModel(tokens, github, { variant: 'paper', seed: 0 })
  expect(fitted([...corpus, ...new Array(500).fill(corpus[0])])).toEqual(fitted(corpus))
})

test('a model file holds the weights and nothing else of the corpus', async () => {
  const model = fitHoneyModel(corpus, github)
  await saveHoneyModel(path('model.json'), model)
  const stored = JSON.parse(readFileSync(path('model.json'), 'utf8'))
  expect(Object.keys(stored).join(' ')).toBe(
    'format version secretFormat variant epsilon private alphabet bodyLengths lengths transitions',
  )
  expect(await loadHoneyModel(path('model.json'))).toEqual(model)
  await expect(loadHoneyModel(file(JSON.stringify({ ...stored, version: 2 })))).rejects.toThrow('upgrade')
  await expect(loadHoneyModel(file(JSON.stringify({ ...stored, alphabet: 'ab' })))).rejects.toThrow('do not fit')
  expect(() => generateTokens(formatNamed('npm-token'), 1, { model })).toThrow('github-pat, and not npm-token')
})

test('bad input is refused', () => {
  for (const epsilon of [0, -1, Number.NaN, 1e9])
    expect(() => fitHoneyModel(corpus, github, { epsilon })).toThrow('epsilon')
  expect(() => fitHoneyModel([corpus[0], 'other'], github)).toThrow(/^token 2 is not in the format github-pat$/)
})
