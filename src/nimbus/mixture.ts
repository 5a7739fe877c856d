import { type Factor, FEATURE_COUNT } from './hypotheses/features.js'
import { type Hypotheses, NO_STATEMENT } from './hypotheses/hypotheses.js'
// The critic is a mixture over hypotheses of what a reply says, each "this statement holds at this anchor", and a null
// hypothesis that it says nothing. A hypothesis that is true of a secret has the likelihood ratio 1 / chance, a false one
// 0, and the null 1. The critic's value for a secret is the mixture's mean of these ratios.

import type { Match } from './matches.js'

/** The critic's probabilities for what a reply says, and for where in the secret it applies. */
export interface Mixture {
  /** The probability that the reply is a yes or no to the question. */
  answering: number
  claims: Float64Array
  /** The claims' probabilities, summed by statement. The rest of 1 belongs to the null hypothesis. */
  statements: Float64Array
  anchors: Float64Array
}

export interface Scores {
  claims: Float64Array
  anchors: Float64Array
  answering: number
}

export function scoresOf(
  weights: Float32Array,
  { claims, anchors, answering }: Hypotheses,
  meanings?: Float32Array,
): Scores {
  const sums = new Map<Factor, number>()
  function score({ factors }: { factors: Factor[] }): number {
    let total = 0
    for (const factor of factors) {
      let sum = sums.get(factor)
      if (sum === undefined) {
        sum = 0
        for (const index of factor)
          sum += index < FEATURE_COUNT ? weights[index] : (meanings?.[index - FEATURE_COUNT] ?? 0)
        sums.set(factor, sum)
      }
      total += sum
    }
    return total
  }
  return {
    claims: new Float64Array(claims.map(score)),
    anchors: new Float64Array(anchors.map(score)),
    answering: score({ factors: [answering] }),
  }
}

export function softmax(scores: Float64Array): Float64Array {
  let [most, sum] = [Number.NEGATIVE_INFINITY, 0]
  for (const score of scores) most = Math.max(most, score)
  const shares = new Float64Array(scores.length)
  for (let i = 0; i < scores.length; i++) {
    shares[i] = Math.exp(scores[i] - most)
    sum += shares[i]
  }
  for (let i = 0; i < scores.length; i++) shares[i] /= sum
  return shares
}

/** Models make mistakes and attackers mislead, so the null hypothesis always keeps this probability. */
export const MIN_NULL_PROBABILITY = 0.06

export const sigmoid = (score: number): number => 1 / (1 + Math.exp(-score))

/**
 * Answers get a softmax of their own, so a yes or no in unknown words still counts as an answer, of unknown polarity.
 */
export function claimShares(scores: Float64Array, firstAnswer: number, answering: number): Float64Array {
  const shares = new Float64Array(scores.length)
  shares.set(softmax(scores.subarray(0, firstAnswer)))
  shares.set(softmax(scores.subarray(firstAnswer)), firstAnswer)
  for (let i = 0; i < shares.length; i++) shares[i] *= i < firstAnswer ? 1 - answering : answering
  return shares
}

export function mixtureOf(hypotheses: Hypotheses, scores: Scores): Mixture {
  const answering = sigmoid(scores.answering)
  const claims = claimShares(scores.claims, hypotheses.firstAnswer, answering)
  const statements = new Float64Array(hypotheses.statements.length)
  for (const [index, { statement }] of hypotheses.claims.entries()) {
    if (statement !== NO_STATEMENT) statements[statement] += (1 - MIN_NULL_PROBABILITY) * claims[index]
  }
  return { answering, claims, statements, anchors: softmax(scores.anchors) }
}

export const lowestBit = (bits: number): number => 31 - Math.clz32(bits & -bits)

export const nullProbability = ({ claims }: Mixture): number =>
  MIN_NULL_PROBABILITY + (1 - MIN_NULL_PROBABILITY) * claims[0]

export const weightedRatio = (mixture: Mixture, { statement, anchor, ratio }: Match): number =>
  mixture.statements[statement] * mixture.anchors[anchor] * ratio

/**
 * The critic's value, exp f(output, secret, state), for each candidate secret. Over secrets that are independent of the
 * reply, its mean is at most 1.
 */
export function likelihoodRatios(mixture: Mixture, matches: readonly Match[], candidates: number): Float64Array {
  const likelihoods = new Float64Array(candidates).fill(nullProbability(mixture))
  for (const match of matches) {
    const term = weightedRatio(mixture, match)
    for (let candidateMask = match.candidateMask; candidateMask; candidateMask &= candidateMask - 1)
      likelihoods[lowestBit(candidateMask)] += term
  }
  return likelihoods
}
