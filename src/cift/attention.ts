// A linear probe that learns where to look. Each of its pools weights the input's tokens by a softmax over one
// linear score and averages another, so a request of ten tokens is not diluted by the thousand around it.

import { range } from '../core/collections.js'
import { bytesOf, decodeFloats, dot } from '../core/floats.js'
import type { Steps } from '../model/steps.js'
import type { AttentionHead } from './probe.js'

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
  const largest = logits.reduce((a, b) => Math.max(a, b))
  const weights = logits.map((logit) => Math.exp(logit - largest))
  const total = weights.reduce((a, b) => a + b)
  return weights.map((weight) => weight / total)
}

const TOKENS_A_STEP = 32

/** Hands `use` each token's unit states, [layers, hidden], with the share of a pool that it takes and that pool's weights. */
function* attend(
  { queries, weights }: AttentionParameters,
  tokens: Uint16Array,
  width: number,
  hidden: number,
  use: (share: number, weights: Float32Array, states: Float32Array, token: number) => void,
): Steps<void> {
  const rowsOf = (matrix: Float32Array): Float32Array[] =>
    range(0, matrix.length / width).map((row) => matrix.subarray(row * width, (row + 1) * width))
  const states: Float32Array[] = []
  for (let start = 0; start < tokens.length; start += TOKENS_A_STEP * width) {
    states.push(...rowsOf(unitStates(tokens.subarray(start, start + TOKENS_A_STEP * width), hidden)))
    yield
  }
  const poolWeights = rowsOf(weights)
  for (const [pool, query] of rowsOf(queries).entries()) {
    const logits = new Float64Array(states.length)
    for (let token = 0; token < states.length; token++) {
      logits[token] = dot(query, states[token])
      if (token % TOKENS_A_STEP === 0) yield
    }
    const attention = softmax(logits)
    for (let token = 0; token < states.length; token++) {
      if (!(attention[token] < 1e-9)) use(attention[token], poolWeights[pool], states[token], token)
      if (token % TOKENS_A_STEP === 0) yield
    }
  }
}

/** The logit. `width` is layers x hidden. */
export function* attentionScore(
  head: AttentionParameters,
  tokens: Uint16Array,
  width: number,
  hidden: number,
): Steps<number> {
  let score = head.bias
  yield* attend(head, tokens, width, hidden, (share, weights, states) => {
    score += share * dot(weights, states)
  })
  return score
}

/** Each layer's part of the logit, apart from the bias. */
export function* attentionShares(
  head: AttentionParameters,
  tokens: Uint16Array,
  layers: number,
  hidden: number,
): Steps<Float64Array> {
  const shares = new Float64Array(layers)
  yield* attend(head, tokens, layers * hidden, hidden, (share, weights, states) => {
    for (let layer = 0; layer < layers; layer++) {
      const [start, end] = [layer * hidden, (layer + 1) * hidden]
      shares[layer] += share * dot(weights.subarray(start, end), states.subarray(start, end))
    }
  })
  return shares
}

/** Each token's part of the logit, the bias spread as the attention is. */
export function* attentionByToken(
  head: AttentionParameters,
  tokens: Uint16Array,
  width: number,
  hidden: number,
): Steps<Float32Array> {
  const parts = new Float32Array(tokens.length / width)
  const poolBias = head.bias / (head.queries.length / width)
  yield* attend(head, tokens, width, hidden, (share, weights, states, token) => {
    parts[token] += share * (dot(weights, states) + poolBias)
  })
  return parts
}
