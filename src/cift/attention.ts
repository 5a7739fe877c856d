// A linear probe that learns where to look. Each of its pools weights the input's tokens by a softmax over one
// linear score and averages another, so a request of ten tokens is not diluted by the thousand around it.

import { bytesOf, decodeFloats, dot } from '../core/floats.js'
import type { Steps } from '../model/steps.js'
import type { AttentionHead } from './probe.js'
import { project } from './projection.js'

export type AttentionParameters = Pick<AttentionHead, 'kind' | 'queries' | 'weights' | 'bias'>

/** bfloat16 [tokens, layers, hidden] to float32, each layer's state scaled to length 1: lengths vary a hundredfold. */
export function unitStates(tokens: Uint16Array, hidden: number): Float32Array {
  const states = decodeFloats(bytesOf(tokens), 'BF16')
  for (let start = 0; start < states.length; start += hidden) {
    const state = states.subarray(start, start + hidden)
    const inverse = 1 / Math.sqrt(dot(state, state))
    for (let i = 0; i < hidden; i++) state[i] *= inverse
  }
  return states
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

/** The logit less the bias, split in two ways, and the mean share of a pool that each token takes. */
interface Parts {
  byLayer: Float64Array
  byToken: Float64Array
  attention: Float64Array
}

/** `width` is layers x hidden. */
export function* attentionParts(
  head: AttentionParameters,
  tokens: Uint16Array,
  width: number,
  hidden: number,
): Steps<Parts> {
  return yield* pooled(head, yield* project(head, tokens, width, hidden), hidden)
}

/** The logit, from what `project` gives. */
export function* attentionScore(head: AttentionParameters, layers: Float32Array[], hidden: number): Steps<number> {
  const { byLayer } = yield* pooled(head, layers, hidden)
  return byLayer.reduce((sum, part) => sum + part, head.bias)
}

function* pooled({ queries }: AttentionParameters, layers: Float32Array[], hidden: number): Steps<Parts> {
  const pools = queries.length / (layers.length * hidden)
  const tokens = layers[0].length / (2 * pools)
  const [byLayer, byToken, attention] = [layers.length, tokens, tokens].map((length) => new Float64Array(length))
  for (let pool = 0; pool < pools; pool++) {
    addPool({ byLayer, byToken, attention }, layers, pool, pools)
    yield
  }
  return { byLayer, byToken, attention }
}

function addPool({ byLayer, byToken, attention }: Parts, layers: Float32Array[], pool: number, pools: number): void {
  const logits = new Float64Array(byToken.length)
  for (const layer of layers)
    for (let token = 0; token < logits.length; token++) logits[token] += layer[2 * pools * token + pool]
  const shares = softmax(logits)
  for (let token = 0; token < shares.length; token++) {
    attention[token] += shares[token] / pools
    for (let layer = 0; layer < layers.length; layer++) {
      const part = shares[token] * layers[layer][2 * pools * token + pools + pool]
      byLayer[layer] += part
      byToken[token] += part
    }
  }
}
