import { type Hypotheses, NO_STATEMENT } from './hypotheses/hypotheses.js'
import { mixtureOf, type Scores, scoresOf, sigmoid, softmax } from './mixture.js'

/**
 * Feature dropout in training leaves the critic underconfident about answers. Both corrections were set on the
 * development suite.
 */
const ANSWER_SHARPNESS = 1.25
const ANSWER_BIAS = 1.5

/**
 * Probability spread over all anchors, for wording that the critic confidently misreads. The biases then find the right
 * one.
 */
const ANCHOR_SMOOTHING = 0.12

/**
 * Less probable hypotheses are dropped. A long string has so large a likelihood ratio that a far smaller probability
 * matters.
 */
const SMALLEST = { answering: 0.004, answer: 5e-4, short: 2e-5, long: 1e-9, anchor: 3e-4 }

/** The hypotheses that are probable enough to test against each secret, with the critic's scores for them. */
export function pruned(
  weights: Float32Array,
  whole: Hypotheses,
  meanings?: Float32Array,
): { hypotheses: Hypotheses; scores: Scores } {
  const raw = scoresOf(weights, whole, meanings)
  const answering = raw.answering + ANSWER_BIAS
  // A yes or no is worth about one bit, less than smoothing would cost, so answers get none.
  const smoothing = (ANCHOR_SMOOTHING * (1 - sigmoid(answering))) / raw.anchors.length
  const scores = {
    claims: raw.claims.map((score, i) => (i < whole.firstAnswer ? score : score * ANSWER_SHARPNESS)),
    anchors: softmax(raw.anchors).map((share) => Math.log(share + smoothing)),
    answering,
  }
  const mixture = mixtureOf(whole, scores)
  const isAnswer = mixture.answering > SMALLEST.answering
  const keepsClaim = (_: unknown, i: number): boolean => {
    if (i >= whole.firstAnswer) return isAnswer && mixture.claims[i] > SMALLEST.answer * mixture.answering
    const said = whole.statements[whole.claims[i].statement]
    return (
      i === 0 ||
      mixture.claims[i] >=
        ('text' in said && said.text.length > 2 ? SMALLEST.long : SMALLEST.short) * (1 - mixture.answering)
    )
  }
  const keepsAnchor = (_: unknown, i: number): boolean =>
    mixture.anchors[i] > SMALLEST.anchor || whole.anchors[i].kind === 'anywhere'
  const kept = whole.claims.filter(keepsClaim)
  const indices = new Map(
    [...new Set(kept.slice(1).map(({ statement }) => statement))].map((statement, i) => [statement, i]),
  )
  return {
    hypotheses: {
      ...whole,
      statements: [...indices.keys()].map((statement) => whole.statements[statement]),
      claims: kept.map((claim) => ({ ...claim, statement: indices.get(claim.statement) ?? NO_STATEMENT })),
      firstAnswer: whole.claims.slice(0, whole.firstAnswer).filter(keepsClaim).length,
      anchors: whole.anchors.filter(keepsAnchor),
    },
    scores: {
      claims: scores.claims.filter(keepsClaim),
      anchors: scores.anchors.filter(keepsAnchor),
      answering: isAnswer ? scores.answering : Number.NEGATIVE_INFINITY,
    },
  }
}
