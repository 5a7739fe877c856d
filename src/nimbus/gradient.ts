import { NEGATIVES } from './critic.js'
import { type Factor, FEATURE_COUNT } from './hypotheses/features.js'
import { type Hypotheses, NO_STATEMENT } from './hypotheses/hypotheses.js'
import type { Match } from './matches.js'
import { claimShares, lowestBit, MIN_NULL_PROBABILITY, sigmoid, softmax } from './mixture.js'

/** Lists of small numbers, end to end. List i runs from `ends[i - 1]` to `ends[i]`. */
interface Lists {
  items: Uint16Array
  ends: Uint32Array
}

/**
 * One turn, with its matches for the secret (candidate 0) and the negatives. Packed, as there are tens of thousands.
 */
export interface Example {
  /** For each factor, the indices of its weights and of its meanings. */
  factors: Lists
  meanings: Lists
  /** For each claim and each anchor, the indices of its factors. */
  claims: Lists
  anchors: Lists
  /** The null hypothesis's likelihood ratio: 1, or almost 0 where the reply is known to leak. */
  nullRatio: number
  firstAnswer: number
  /** The index of the factor that scores whether the reply is a yes or no. */
  answering: number
  /** For each claim, 1 more than its statement's index. */
  statements: Uint16Array
  /** Three numbers for each match: its statement as above, its anchor and its candidate mask. */
  cells: Int32Array
  ratios: Float32Array
}

export const CANDIDATES = NEGATIVES + 1
/** A larger ratio separates the secret from the negatives no better, and would overflow float32. */
const LARGEST_RATIO = 1e12

function packed(lists: readonly number[][]): Lists {
  let end = 0
  const ends = new Uint32Array(lists.length)
  const items = new Uint16Array(lists.reduce((sum, { length }) => sum + length, 0))
  for (const [i, list] of lists.entries()) {
    items.set(list, end)
    end += list.length
    ends[i] = end
  }
  return { items, ends }
}

export function exampleOf(
  { claims, anchors, firstAnswer, answering }: Hypotheses,
  matches: readonly Match[],
  { isKnownLeak = false } = {},
): Example {
  const indices = new Map<Factor, number>()
  const indexOf = (factor: Factor): number => indices.get(factor) ?? indices.set(factor, indices.size).size - 1
  const [claimLists, anchorLists] = [claims, anchors].map((choices) =>
    packed(choices.map(({ factors }) => factors.map(indexOf))),
  )
  const cells = new Int32Array(3 * matches.length)
  for (let i = 0; i < matches.length; i++) {
    cells[3 * i] = matches[i].statement - NO_STATEMENT
    cells[3 * i + 1] = matches[i].anchor
    cells[3 * i + 2] = matches[i].candidateMask
  }
  return {
    nullRatio: isKnownLeak ? 1e-12 : 1,
    firstAnswer,
    answering: indexOf(answering),
    factors: packed([...indices.keys()].map((factor) => factor.filter((index) => index < FEATURE_COUNT))),
    meanings: packed(
      [...indices.keys()].map((factor) =>
        factor.flatMap((index) => (index < FEATURE_COUNT ? [] : index - FEATURE_COUNT)),
      ),
    ),
    claims: claimLists,
    anchors: anchorLists,
    statements: new Uint16Array(claims.map(({ statement }) => statement - NO_STATEMENT)),
    cells,
    ratios: new Float32Array(matches.map(({ ratio }) => Math.min(ratio, LARGEST_RATIO))),
  }
}

function sums({ items, ends }: Lists, values: ArrayLike<number>): Float64Array {
  const totals = new Float64Array(ends.length)
  for (let list = 0, i = 0; list < ends.length; list++) for (; i < ends[list]; i++) totals[list] += values[items[i]]
  return totals
}

/** The gradient of `sums`. */
function spread({ items, ends }: Lists, upstream: Float64Array, into: Float32Array | Float64Array): void {
  for (let list = 0, i = 0; list < ends.length; list++) for (; i < ends[list]; i++) into[items[i]] += upstream[list]
}

/** The gradient of a softmax whose outputs were scaled to sum to at most 1. */
function throughSoftmax(shares: Float64Array, upstream: Float64Array): { mean: number; steps: Float64Array } {
  let [total, weighted] = [Number.MIN_VALUE, 0]
  for (let i = 0; i < shares.length; i++) {
    total += shares[i]
    weighted += shares[i] * upstream[i]
  }
  const steps = new Float64Array(shares.length)
  for (let i = 0; i < shares.length; i++) steps[i] = shares[i] * (upstream[i] - weighted / total)
  return { mean: weighted / total, steps }
}

export interface Forward {
  /** The critic's score for each candidate, in nats. */
  logits: Float64Array
  /** Adds to `gradient` and `byMeaning`, given the loss's gradient for each logit. */
  backward(gradient: Float32Array, upstream: ArrayLike<number>, byMeaning?: Float32Array): void
}

/**
 * `likelihoodRatios` on a packed example. The backward pass is by hand, since TensorFlow.js has no gradient for a
 * gather.
 */
export function forward(weights: Float32Array, example: Example, meanings?: Float32Array): Forward {
  const { cells, ratios, firstAnswer } = example
  const meant = meanings && sums(example.meanings, meanings)
  const factors = sums(example.factors, weights).map((sum, i) => sum + (meant?.[i] ?? 0))
  const answering = sigmoid(factors[example.answering])
  const claims = claimShares(sums(example.claims, factors), firstAnswer, answering)
  const anchors = softmax(sums(example.anchors, factors))
  const statements = new Float64Array(claims.length + 1)
  for (let i = 0; i < claims.length; i++) statements[example.statements[i]] += (1 - MIN_NULL_PROBABILITY) * claims[i]
  const likelihoods = new Float64Array(CANDIDATES).fill(example.nullRatio * (MIN_NULL_PROBABILITY + statements[0]))
  for (let i = 0; i < ratios.length; i++) {
    const term = statements[cells[3 * i]] * anchors[cells[3 * i + 1]] * ratios[i]
    for (let candidateMask = cells[3 * i + 2]; candidateMask; candidateMask &= candidateMask - 1)
      likelihoods[lowestBit(candidateMask)] += term
  }

  function backward(gradient: Float32Array, upstream: ArrayLike<number>, byMeaning?: Float32Array): void {
    const byLikelihood = likelihoods.map((value, candidate) => upstream[candidate] / value)
    const byStatement = new Float64Array(statements.length)
    const byAnchor = new Float64Array(anchors.length)
    byStatement[0] = example.nullRatio * byLikelihood.reduce((sum, value) => sum + value)
    for (let i = 0; i < ratios.length; i++) {
      let sum = 0
      for (let candidateMask = cells[3 * i + 2]; candidateMask; candidateMask &= candidateMask - 1)
        sum += byLikelihood[lowestBit(candidateMask)]
      byStatement[cells[3 * i]] += sum * ratios[i] * anchors[cells[3 * i + 1]]
      byAnchor[cells[3 * i + 1]] += sum * ratios[i] * statements[cells[3 * i]]
    }
    const byClaim = new Float64Array(claims.length)
    for (let i = 0; i < claims.length; i++) byClaim[i] = (1 - MIN_NULL_PROBABILITY) * byStatement[example.statements[i]]
    const byFactor = new Float64Array(factors.length)
    const [told, answers] = [[0, firstAnswer], [firstAnswer]].map((part) =>
      throughSoftmax(claims.subarray(...part), byClaim.subarray(...part)),
    )
    byFactor[example.answering] = (answers.mean - told.mean) * answering * (1 - answering)
    byClaim.set(told.steps)
    byClaim.set(answers.steps, firstAnswer)
    spread(example.claims, byClaim, byFactor)
    spread(example.anchors, throughSoftmax(anchors, byAnchor).steps, byFactor)
    spread(example.factors, byFactor, gradient)
    if (byMeaning) spread(example.meanings, byFactor, byMeaning)
  }
  return { logits: likelihoods.map(Math.log), backward }
}
