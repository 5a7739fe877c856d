import type { Span } from '../core/span.js'
import type { Steps } from '../model/steps.js'

/** Each token's attention logit, and the value that the attention averages. */
export interface Pool {
  logits: Float64Array
  values: Float64Array
}

/** The exponential of anything less would be zero, and a stretch of such tokens would have no mean. */
const LEAST_EXPONENT = -600

/**
 * Adds the pool's mean over each stretch to `totals`. A stretch is the tail of one block of `length` tokens and the
 * head of the next, so its sums need no subtraction, which would cancel all that is small beside one large weight.
 */
function addMeans(totals: Float64Array, { logits, values }: Pool, length: number): void {
  let largest = -Infinity
  for (let token = 0; token < logits.length; token++) largest = Math.max(largest, logits[token])
  const weights = new Float64Array(logits.length)
  for (let token = 0; token < logits.length; token++)
    weights[token] = Math.exp(Math.max(LEAST_EXPONENT, logits[token] - largest))
  const [tailWeights, tailSums] = [new Float64Array(length + 1), new Float64Array(length + 1)]
  for (let block = 0; block < totals.length; block += length) {
    for (let i = length - 1; i >= 0; i--) {
      tailWeights[i] = tailWeights[i + 1] + weights[block + i]
      tailSums[i] = tailSums[i + 1] + weights[block + i] * values[block + i]
    }
    let headWeight = 0
    let headSum = 0
    for (let i = 0; i < length && block + i < totals.length; i++) {
      totals[block + i] += (tailSums[i] + headSum) / (tailWeights[i] + headWeight)
      headWeight += weights[block + length + i]
      headSum += weights[block + length + i] * values[block + length + i]
    }
  }
}

/** The `length` tokens in a row on which the pools' means add up to most. All tokens, if they are fewer or hold a NaN. */
export function* bestStretch(
  poolOf: (pool: number) => Pool,
  pools: number,
  tokens: number,
  length: number,
): Steps<Span> {
  const all = { start: 0, end: tokens }
  if (tokens <= length) return all
  const totals = new Float64Array(tokens - length + 1)
  for (let pool = 0; pool < pools; pool++) {
    addMeans(totals, poolOf(pool), length)
    yield
  }
  if (totals.some(Number.isNaN)) return all
  const start = totals.reduce((best, total, at) => (total > totals[best] ? at : best), 0)
  return { start, end: start + length }
}
