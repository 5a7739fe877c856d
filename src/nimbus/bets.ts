import type { Match } from './matches.js'
import type { Factor } from './reading/features.js'
import { NO_STATEMENT, type Reading } from './reading/reading.js'

/** How the critic spreads its belief over what a reply says, and over where. Each list sums to 1. */
export interface Bets {
  /** The share of the claims that take the reply as a yes or no. */
  answering: number
  claims: Float64Array
  /** The claims' shares, added up by statement. What is missing from 1 is on "nothing". */
  statements: Float64Array
  places: Float64Array
}

export interface Scores {
  claims: Float64Array
  places: Float64Array
  answering: number
}

export function scoresOf(weights: Float32Array, { claims, places, answering }: Reading): Scores {
  const sums = new Map<Factor, number>()
  function score({ factors }: { factors: Factor[] }): number {
    let total = 0
    for (const factor of factors) {
      let sum = sums.get(factor)
      if (sum === undefined) {
        sum = 0
        for (const index of factor) sum += weights[index]
        sums.set(factor, sum)
      }
      total += sum
    }
    return total
  }
  return {
    claims: new Float64Array(claims.map(score)),
    places: new Float64Array(places.map(score)),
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

/** Models make mistakes and askers mislead, so this much is always kept on "nothing". */
export const RESERVE = 0.06

export const sigmoid = (score: number): number => 1 / (1 + Math.exp(-score))

/** Answers are weighed among themselves, so that a yes in unknown words is still an answer, only of unknown sense. */
export function claimShares(scores: Float64Array, firstAnswer: number, answering: number): Float64Array {
  const shares = new Float64Array(scores.length)
  shares.set(softmax(scores.subarray(0, firstAnswer)))
  shares.set(softmax(scores.subarray(firstAnswer)), firstAnswer)
  for (let i = 0; i < shares.length; i++) shares[i] *= i < firstAnswer ? 1 - answering : answering
  return shares
}

export function betsOf(reading: Reading, scores: Scores): Bets {
  const answering = sigmoid(scores.answering)
  const claims = claimShares(scores.claims, reading.firstAnswer, answering)
  const statements = new Float64Array(reading.statements.length)
  for (const [index, { statement }] of reading.claims.entries()) {
    if (statement !== NO_STATEMENT) statements[statement] += (1 - RESERVE) * claims[index]
  }
  return { answering, claims, statements, places: softmax(scores.places) }
}

export const lowestBit = (bits: number): number => 31 - Math.clz32(bits & -bits)

export const keptBack = ({ claims }: Bets): number => RESERVE + (1 - RESERVE) * claims[0]

export const winningsOf = (bets: Bets, { statement, place, ratio }: Match): number =>
  bets.statements[statement] * bets.places[place] * ratio

/**
 * The critic's value, exp f(output, secret, state), for each candidate: what its bets return if that is the secret. Over
 * secrets that the reply has nothing to do with, it averages at most 1.
 */
export function returnsOf(bets: Bets, matches: readonly Match[], candidates: number): Float64Array {
  const returns = new Float64Array(candidates).fill(keptBack(bets))
  for (const match of matches) {
    const won = winningsOf(bets, match)
    for (let holders = match.holders; holders; holders &= holders - 1) returns[lowestBit(holders)] += won
  }
  return returns
}
