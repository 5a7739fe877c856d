// A linear probe that learns where to look. Each of its pools weights the input's tokens by a softmax over one
// linear score and averages another, so a request of ten tokens is not diluted by the thousand around it.

import { bytesOf, decodeFloats, dot } from '../core/floats.js'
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

/** The logit. `width` is layers x hidden. */
export function attentionScore(
  { queries, weights, bias }: AttentionParameters,
  tokens: Uint16Array,
  width: number,
  hidden: number,
): number {
  const states = unitStates(tokens, hidden)
  const rowOf = (matrix: Float32Array, row: number): Float32Array => matrix.subarray(row * width, (row + 1) * width)
  let score = bias
  for (let pool = 0; pool * width < queries.length; pool++) {
    const attention = softmax(
      Float64Array.from({ length: states.length / width }, (_, token) =>
        dot(rowOf(queries, pool), rowOf(states, token)),
      ),
    )
    attention.forEach((share, token) => {
      if (!(share < 1e-9)) score += share * dot(rowOf(weights, pool), rowOf(states, token))
    })
  }
  return score
}
