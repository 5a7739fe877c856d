import { toHundredths } from '../core/floats.js'
import { type Hypotheses, NO_STATEMENT } from './hypotheses/hypotheses.js'
import type { Match } from './matches.js'
import { MIN_NULL_PROBABILITY, type Mixture, nullProbability, type Scores, weightedRatio } from './mixture.js'

/**
 * Offsets to the critic's scores, learned online for one principal and secret: which way they count positions, which
 * words they use for yes and no, and how often replies leak at all.
 */
export type Biases = Record<string, number>

const LEARNING_RATE = 0.9
const MAX_BIAS = 3.5
/** The cap on the bias toward the null hypothesis. Without it, a run of false statements would blind the critic. */
const MAX_NULL_BIAS = 2
const MAX_KEYS = 64
const SMALLEST_STEP = 0.03
/** Keeps a share near zero from making a huge step. */
const SMOOTHING = 0.02

const anchorKey = (kind: string): string => `place ${kind}`

export function withBiases({ claims, anchors }: Hypotheses, scores: Scores, biases: Biases): Scores {
  const biasOf = (names: string[]): number => names.reduce((sum, name) => sum + (biases[name] ?? 0), 0)
  return {
    answering: scores.answering + (biases.answering ?? 0),
    claims: scores.claims.map((score, i) => score + biasOf(claims[i].biasKeys)),
    anchors: scores.anchors.map((score, i) => score + (biases[anchorKey(anchors[i].kind)] ?? 0)),
  }
}

/**
 * Moves each bias by the log of its hypotheses' observed share of the likelihood ratio over their expected share.
 * Biases affect only later turns, so a turn's probabilities never depend on its own outcome.
 */
export function updateBiases(
  hypotheses: Hypotheses,
  mixture: Mixture,
  matches: readonly Match[],
  total: number,
  biases: Biases,
): Biases {
  const observed = {
    statements: new Float64Array(mixture.statements.length),
    anchors: new Float64Array(mixture.anchors.length),
  }
  for (const match of matches) {
    observed.statements[match.statement] += weightedRatio(mixture, match) / total
    observed.anchors[match.anchor] += weightedRatio(mixture, match) / total
  }
  const shares = new Map<string, { expected: number; observed: number }>()
  const add = (key: string, expected: number, share: number): void => {
    const sums = shares.get(key) ?? { expected: SMOOTHING, observed: SMOOTHING }
    shares.set(key, { expected: sums.expected + expected, observed: sums.observed + share })
  }
  const leakProbability = 1 - nullProbability(mixture) / total
  for (const [i, { statement, biasKeys: names }] of hypotheses.claims.entries()) {
    const expected =
      statement === NO_STATEMENT ? nullProbability(mixture) : (1 - MIN_NULL_PROBABILITY) * mixture.claims[i]
    const share =
      statement === NO_STATEMENT
        ? 1 - leakProbability
        : observed.statements[statement] && (observed.statements[statement] * expected) / mixture.statements[statement]
    if (expected + share < 1e-4) continue
    for (const name of names) add(name, expected, share)
    if (i >= hypotheses.firstAnswer) add('answering', expected, share)
  }
  for (const [i, { kind }] of hypotheses.anchors.entries())
    add(anchorKey(kind), leakProbability * mixture.anchors[i], observed.anchors[i])

  const next = { ...biases }
  for (const [name, share] of shares) {
    const step = LEARNING_RATE * Math.max(-1, Math.log(share.observed / share.expected))
    if (Math.abs(step) < SMALLEST_STEP) continue
    const [least, most] =
      name === 'nothing'
        ? [-MAX_BIAS, MAX_NULL_BIAS]
        : name.startsWith('answer')
          ? [-MAX_BIAS, MAX_BIAS]
          : [-1, MAX_BIAS / 2]
    delete next[name] // reinserted at the end, so the least recently changed key is dropped first
    next[name] = toHundredths(Math.max(least, Math.min(most, (biases[name] ?? 0) + step)))
  }
  return Object.fromEntries(Object.entries(next).slice(-MAX_KEYS))
}
