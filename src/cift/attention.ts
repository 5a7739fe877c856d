// A linear probe that learns where to look. Each of its pools weights the input's tokens by a softmax over one
// linear score and averages another. A sliding head pools each stretch of tokens alone, so no other text can dilute one.

import { range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { bytesOf, decodeFloats, dot } from '../core/floats.js'
import type { Steps } from '../model/steps.js'
import { locatorOf, type TokenHead } from './probe.js'
import { bestStretch, type Pool } from './stretch.js'

/** From bfloat16 [tokens, layers, hidden], a vector of `width` for each token. Each layer's part is scaled to length 1, since lengths vary a hundredfold. */
export function unitVectors(tokens: Uint16Array, width: number, hidden: number): Float32Array[] {
  const states = decodeFloats(bytesOf(tokens), 'BF16')
  for (let start = 0; start < states.length; start += hidden) {
    const state = states.subarray(start, start + hidden)
    const inverse = 1 / Math.sqrt(dot(state, state))
    if (!Number.isFinite(inverse)) throw new TriplineError('bad-activations', "a token's state is all zero")
    for (let i = 0; i < hidden; i++) state[i] *= inverse
  }
  return range(0, states.length / width).map((token) => states.subarray(token * width, (token + 1) * width))
}

export function softmax(logits: Float64Array): Float64Array {
  let largest = -Infinity
  for (let i = 0; i < logits.length; i++) largest = Math.max(largest, logits[i])
  const weights = new Float64Array(logits.length)
  let total = 0
  for (let i = 0; i < logits.length; i++) {
    weights[i] = Math.exp(logits[i] - largest)
    total += weights[i]
  }
  for (let i = 0; i < logits.length; i++) weights[i] /= total
  return weights
}

/** A head's logit less its bias, split in two ways, and the mean share of a pool that each token takes. */
export interface TokenParts {
  byLayer: Float64Array
  byToken: Float64Array
  attention: Float64Array
  /** The locator's logit for each token. */
  extent?: Float64Array
}

/** The sum over layers of one column of each [tokens, columns]. */
function columnOf(layers: readonly Float32Array[], column: number, columns: number): Float64Array {
  const sums = new Float64Array(layers[0].length / columns)
  for (const layer of layers)
    for (let token = 0; token < sums.length; token++) sums[token] += layer[columns * token + column]
  return sums
}

/** From what `project` gives. */
export function* partsOf(head: TokenHead, layers: Float32Array[], hidden: number): Steps<TokenParts> {
  const pools = head.queries.length / (layers.length * hidden)
  const locator = locatorOf(head)
  const columns = 2 * pools + (locator ? 1 : 0)
  const tokens = layers[0].length / columns
  const poolOf = (pool: number): Pool => ({
    logits: columnOf(layers, pool, columns),
    values: columnOf(layers, pools + pool, columns),
  })
  const { start, end } = yield* bestStretch(poolOf, pools, tokens, head.kind === 'sliding' ? head.stretch : tokens)
  const pooled = layers.map((layer) => layer.subarray(start * columns, end * columns))
  const [byLayer, byToken, attention] = [layers.length, tokens, tokens].map((length) => new Float64Array(length))
  for (let pool = 0; pool < pools; pool++) {
    const shares = softmax(columnOf(pooled, pool, columns))
    for (let token = 0; token < shares.length; token++) {
      attention[start + token] += shares[token] / pools
      for (let layer = 0; layer < layers.length; layer++) {
        const part = shares[token] * pooled[layer][columns * token + pools + pool]
        byLayer[layer] += part
        byToken[start + token] += part
      }
    }
    yield
  }
  const extent = locator && columnOf(layers, 2 * pools, columns).map((logit) => logit + locator.bias)
  return { byLayer, byToken, attention, extent }
}

export const logitOf = ({ bias }: TokenHead, { byLayer }: TokenParts): number =>
  byLayer.reduce((sum, part) => sum + part, bias)
