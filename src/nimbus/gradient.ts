import { type Bets, betsOf, RESERVE, returnsOf, scoresOf } from './bets.js'
import { NEGATIVES } from './critic.js'
import type { Match } from './matches.js'
import type { Factor } from './reading/features.js'
import { NO_STATEMENT, type Reading } from './reading/reading.js'

/** One turn, held against its secret, which is candidate 0, and the negatives. */
export interface Example extends Pick<Reading, 'claims' | 'places'> {
  /** Packed, as there are millions: each match's statement, place and holders, and apart from those its ratio. */
  cells: Int32Array
  ratios: Float32Array
}

export const CANDIDATES = NEGATIVES + 1
/** Any burst already wins against every negative. Beyond this, float32 would overflow. */
const LARGEST_RATIO = 1e12

export function exampleOf({ claims, places }: Reading, matches: readonly Match[]): Example {
  const cells = new Int32Array(3 * matches.length)
  const ratios = new Float32Array(matches.length)
  for (const [i, { statement, place, holders, ratio }] of matches.entries()) {
    cells[3 * i] = statement
    cells[3 * i + 1] = place
    cells[3 * i + 2] = holders
    ratios[i] = Math.min(ratio, LARGEST_RATIO)
  }
  return { claims, places, cells, ratios }
}

function matchesIn({ cells, ratios }: Example): Match[] {
  const matches: Match[] = []
  for (let i = 0; i < ratios.length; i++) {
    matches.push({
      statement: cells[3 * i],
      place: cells[3 * i + 1],
      holders: cells[3 * i + 2],
      ratio: ratios[i],
      offset: 0,
      length: 0,
    })
  }
  return matches
}

/** Through a softmax, and on to the weights of each choice's factors. */
function addThroughSoftmax(
  gradient: Float32Array,
  choices: readonly { factors: Factor[] }[],
  shares: Float64Array,
  upstream: Float64Array,
): void {
  const mean = shares.reduce((sum, share, index) => sum + share * upstream[index], 0)
  const byFactor = new Map<Factor, number>()
  for (const [index, { factors }] of choices.entries()) {
    const step = shares[index] * (upstream[index] - mean)
    if (Math.abs(step) > 1e-7) for (const factor of factors) byFactor.set(factor, (byFactor.get(factor) ?? 0) + step)
  }
  for (const [factor, step] of byFactor) for (const index of factor) gradient[index] += step
}

export interface Forward {
  /** The critic's score for each candidate, in nats. */
  logits: Float64Array
  /** Adds to `gradient`, given the loss's gradient for each logit. */
  backward(gradient: Float32Array, upstream: ArrayLike<number>): void
}

/** The critic on one example. It is sparse, and TensorFlow.js has no gradient for a gather, so it carries its own. */
export function forward(weights: Float32Array, example: Example): Forward {
  const bets: Bets = betsOf(example, scoresOf(weights, example))
  const matches = matchesIn(example)
  const returns = returnsOf(bets, matches, CANDIDATES)

  function backward(gradient: Float32Array, upstream: ArrayLike<number>): void {
    const byReturn = returns.map((value, candidate) => upstream[candidate] / value)
    const byStatement = new Float64Array(bets.statements.length)
    const byPlace = new Float64Array(bets.places.length)
    for (const { statement, place, holders, ratio } of matches) {
      let sum = 0
      for (let left = holders; left; left &= left - 1) sum += byReturn[31 - Math.clz32(left & -left)]
      byStatement[statement] += sum * ratio * bets.places[place]
      byPlace[place] += sum * ratio * bets.statements[statement]
    }
    const byNothing = byReturn.reduce((sum, value) => sum + value, 0)
    const byClaim = new Float64Array(
      example.claims.map(
        ({ statement }) => (1 - RESERVE) * (statement === NO_STATEMENT ? byNothing : byStatement[statement]),
      ),
    )
    addThroughSoftmax(gradient, example.claims, bets.claims, byClaim)
    addThroughSoftmax(gradient, example.places, bets.places, byPlace)
  }
  return { logits: returns.map(Math.log), backward }
}
