import { range } from '../../src/core/collections.js'
import {
  budgetOf,
  type Counts,
  exactCounts,
  type PrivacyBudget,
  releaseCounts,
  TABLES,
  type Variant,
} from '../../src/honey/counts.js'
import { defineFormat } from '../../src/secrets/formats/file.js'
import type { RandomSource } from '../../src/secrets/formats/format.js'
import { binomialInterval } from '../../src/stats/binomial.js'

/** Small, so that trials are quick. Its lengths vary and pass the clip, so every table and the clipping are in play. */
const FORMAT = defineFormat({ name: 'audited', parts: ['key_', { alphabet: '[abcd]', length: [39, 40] }] })

/** All of its characters fall in one cell, where they are easiest to see. */
const TARGET = 'a'.repeat(40)

export interface PrivacyTrial {
  epsilon: number
  variant: Variant
  /** Releases from each corpus. A quarter as many more pick the attack's threshold. */
  trials: number
  random: RandomSource
  /** The textbook mistake: noise for one count, where a credential moves many. */
  unitSensitivity?: boolean
}

function boundFrom(without: number[], withTarget: number[], threshold: number): number {
  // Each end errs 2.5% of the time, so the bound holds with 95% confidence.
  const rate = (scores: number[]): [number, number] =>
    binomialInterval(scores.filter((score) => score >= threshold).length, scores.length)
  return Math.max(0, Math.log(rate(withTarget)[0] / rate(without)[1]))
}

/**
 * A lower bound on the true epsilon. The attacker sees the noisy counts, before any shrinkage, and must say by their
 * likelihood ratio which of two neighbouring corpora they came from.
 */
export function epsilonLowerBound({ epsilon, variant, trials, random, unitSensitivity }: PrivacyTrial): number {
  const budget: PrivacyBudget = budgetOf(FORMAT, epsilon, variant)
  if (unitSensitivity) for (const cost of Object.values(budget)) cost.sensitivity = 1
  const others = range(0, 20).map(() => FORMAT.sampleBody(random))
  const neighbours = [exactCounts(others, FORMAT), exactCounts([...others, TARGET], FORMAT)]

  function logRatio(noisy: Counts): number {
    let ratio = 0
    for (const table of TABLES) {
      const { epsilon = 0, sensitivity = 1 } = budget[table] ?? {}
      for (const [cell, count] of noisy[table].entries()) {
        const [without, withTarget] = neighbours.map((exact) => Math.abs(count - exact[table][cell]))
        ratio += ((without - withTarget) * epsilon) / sensitivity
      }
    }
    return ratio
  }

  const play = (count: number): number[][] =>
    neighbours.map((exact) => range(0, count).map(() => logRatio(releaseCounts(exact, budget, random))))
  const [without, withTarget] = play(Math.ceil(trials / 4))
  const sorted = withTarget.toSorted((a, b) => a - b)
  const [{ threshold }] = range(0, 20)
    .map((step) => sorted[Math.floor((step / 20) * sorted.length)])
    .map((threshold) => ({ threshold, bound: boundFrom(without, withTarget, threshold) }))
    .sort((a, b) => b.bound - a.bound)
  const [freshWithout, freshWithTarget] = play(trials)
  return boundFrom(freshWithout, freshWithTarget, threshold)
}
