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

const NEGLIGIBLE = 1e-9

const rowsOf = (matrix: Float32Array, width: number): Float32Array[] =>
  range(0, matrix.length / width).map((row) => matrix.subarray(row * width, (row + 1) * width))

/** [rows][tokens]. Four rows go through a token at once, since one sum would wait on each of its own additions. */
function* products(rows: readonly Float32Array[], states: readonly Float32Array[]): Steps<Float64Array[]> {
  const all: Float64Array[] = []
  for (let first = 0; first < rows.length; first += 4) {
    const [a, b = a, c = a, d = a] = rows.slice(first, first + 4)
    const sums = range(0, 4).map(() => new Float64Array(states.length))
    for (const [token, state] of states.entries()) {
      for (const [row, sum] of fourDots(state, a, b, c, d).entries()) sums[row][token] = sum
      if (token % TOKENS_A_STEP === 0) yield
    }
    all.push(...sums)
  }
  return all.slice(0, rows.length)
}

function fourDots(x: Float32Array, a: Float32Array, b: Float32Array, c: Float32Array, d: Float32Array): number[] {
  let withA = 0
  let withB = 0
  let withC = 0
  let withD = 0
  for (let i = 0; i < x.length; i++) {
    const value = x[i]
    withA += a[i] * value
    withB += b[i] * value
    withC += c[i] * value
    withD += d[i] * value
  }
  return [withA, withB, withC, withD]
}

/** Each token's unit states, [layers, hidden], and for each pool the share of it that each token takes. */
function* attentionOf(
  { queries }: AttentionParameters,
  tokens: Uint16Array,
  width: number,
  hidden: number,
): Steps<{ states: Float32Array[]; pools: Float64Array[] }> {
  const states: Float32Array[] = []
  for (let start = 0; start < tokens.length; start += TOKENS_A_STEP * width) {
    states.push(...rowsOf(unitStates(tokens.subarray(start, start + TOKENS_A_STEP * width), hidden), width))
    yield
  }
  return { states, pools: (yield* products(rowsOf(queries, width), states)).map(softmax) }
}

/** Hands `use` each token's unit states, with the share of a pool that it takes and that pool's weights. */
function* attend(
  head: AttentionParameters,
  tokens: Uint16Array,
  width: number,
  hidden: number,
  use: (share: number, weights: Float32Array, states: Float32Array, token: number) => void,
): Steps<void> {
  const { states, pools } = yield* attentionOf(head, tokens, width, hidden)
  for (const [pool, weights] of rowsOf(head.weights, width).entries()) {
    for (const [token, share] of pools[pool].entries()) {
      if (!(share < NEGLIGIBLE)) use(share, weights, states[token], token)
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
  const { states, pools } = yield* attentionOf(head, tokens, width, hidden)
  const values = yield* products(rowsOf(head.weights, width), states)
  let score = head.bias
  for (const [pool, shares] of pools.entries()) {
    for (const [token, share] of shares.entries()) if (!(share < NEGLIGIBLE)) score += share * values[pool][token]
  }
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
