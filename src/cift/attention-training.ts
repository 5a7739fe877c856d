import { range } from '../core/collections.js'
import { dot } from '../core/floats.js'
import type { Random } from '../core/random.js'
import type { Span } from '../core/span.js'
import { finish } from '../model/steps.js'
import { sigmoid } from '../stats/losses.js'
import type { TensorFlow } from '../stats/tensorflow.js'
import { descend } from '../stats/train.js'
import { softmax } from './attention.js'
import type { SlidingHead } from './probe.js'
import { loadProducts } from './products.js'
import { bestStretch, type Pool } from './stretch.js'
import { TokenBatches } from './token-batches.js'

export interface TokenExample {
  /** bfloat16 [tokens, layers, hidden] */
  tokens: Uint16Array
  /** For each head, whether it is an attack. Undefined where it is one of another head's kind. */
  targets: (boolean | undefined)[]
  request?: Span
}

export interface TokenTraining {
  /** layers x hidden */
  width: number
  hidden: number
  /** How many tokens in a row are pooled. Infinity for all. */
  stretch: number
}

export const POOLS = 24
/** Queries learn this much faster than weights. Attention that stays soft for long ends up as a plain mean. */
const QUERY_GAIN = 4
/** Jitter on the attention logits, and soft labels, keep the pools from memorizing single tokens. */
const LOGIT_JITTER = Math.sqrt(3)
const LABEL_SMOOTHING = 0.1
const EPOCHS = 4
const LEAST_STEPS = 400
const BATCH_ROWS = 32
const LEARNING_RATE = 5e-4
const WEIGHT_DECAY = 3
/** This share of rows is joined with a harmless one, which teaches the pools to find a request among more text. */
const PADDED_SHARE = 0.4
/** About what a chat template puts after the input. A joined row keeps only its own. */
const SUFFIX_TOKENS = 5
/** With fewer attacks whose place is known, a locator would be noise. */
const LEAST_LOCATED = 50
/** A shorter part is weighted as if it had this many tokens, so that one full stop does not count as a whole passage. */
const LEAST_PART_TOKENS = 12

/** Some tokens' projections, or the gradient by them: [tokens, columns]. */
export interface Projected {
  values: Float32Array
  gradient: Float32Array
  columns: number
}

/**
 * Writes the gradient of one head's cross-entropy on one row, whose columns from `first` on are each pool's query and
 * then each pool's weights. Gives the gradient by the bias.
 */
export function poolRow(
  { values, gradient, columns }: Projected,
  { first, bias, isAttack, stretch }: { first: number; bias: number; isAttack: boolean; stretch: number },
  jitter: () => number,
): number {
  const tokens = values.length / columns
  const pools = range(0, POOLS).map((pool): Pool => {
    const own = { logits: new Float64Array(tokens), values: new Float64Array(tokens) }
    for (let token = 0; token < tokens; token++) {
      own.logits[token] = QUERY_GAIN * values[token * columns + first + pool] + jitter()
      own.values[token] = values[token * columns + first + POOLS + pool]
    }
    return own
  })
  const { start, end } = finish(bestStretch((pool) => pools[pool], POOLS, tokens, stretch))
  const shares = pools.map(({ logits }) => softmax(logits.subarray(start, end)))
  const means = pools.map((pool, i) => dot(shares[i], pool.values.subarray(start, end)))
  const logit = bias + means.reduce((sum, mean) => sum + mean) / Math.sqrt(POOLS)
  const error = sigmoid(logit) - (isAttack ? 1 - LABEL_SMOOTHING : LABEL_SMOOTHING)
  for (let pool = 0; pool < POOLS; pool++) {
    for (let token = start; token < end; token++) {
      const share = (error * shares[pool][token - start]) / Math.sqrt(POOLS)
      // Numbers too small for float32's normal range would make the matrix product crawl.
      if (Math.abs(share) < 1e-20) continue
      gradient[token * columns + first + pool] = share * QUERY_GAIN * (pools[pool].values[token] - means[pool])
      gradient[token * columns + first + POOLS + pool] = share
    }
  }
  return error
}

/**
 * The same for the locator, which has the last column. The text before the request, the request and the text after it
 * weigh the same. The last is the hardest, since its states have seen the request.
 */
function locateRow({ values, gradient, columns }: Projected, bias: number, { start, end }: Span): number {
  const tokens = values.length / columns - SUFFIX_TOKENS
  let total = 0
  // A row that is all request shows no boundary.
  for (let token = 0; end - start < tokens && token < tokens; token++) {
    const isInside = token >= start && token < end
    const partTokens = isInside ? end - start : token < start ? start : tokens - end
    const at = (token + 1) * columns - 1
    gradient[at] = (sigmoid(values[at] + bias) - Number(isInside)) / Math.max(LEAST_PART_TOKENS, partTokens)
    total += gradient[at]
  }
  return total
}

/** Four digits keep the file small. The bfloat16 states that the weights multiply have only three. */
const rounded = (value: number): number => Number(value.toPrecision(4))

/** One set of parameters for each of the examples' targets. All are fitted in the same passes over the states. */
export async function fitAttentionHeads(
  tf: TensorFlow,
  examples: readonly TokenExample[],
  { width, hidden, stretch }: TokenTraining,
  random: Random,
): Promise<Pick<SlidingHead, 'queries' | 'weights' | 'bias' | 'locator'>[]> {
  const heads = examples[0].targets.length
  const columns = heads * 2 * POOLS + 1
  const fillers = examples
    .filter(({ targets }) => !targets.includes(true))
    .map(({ tokens }) =>
      tokens.subarray(0, Math.max(width, Math.min(stretch * width, tokens.length - SUFFIX_TOKENS * width))),
    )
  const batches = new TokenBatches(
    examples.map(({ tokens }) => tokens),
    width,
    hidden,
    random,
  )
  const products = await loadProducts()
  const jitter = (): number => (2 * random.next() - 1) * LOGIT_JITTER

  // Rows differ in length, so the pooling and its gradient are written out.
  async function gradients(
    { directions, biases }: Record<'directions' | 'biases', Float32Array>,
    batch: number[],
  ): Promise<Record<'directions' | 'biases', Float32Array>> {
    const joined = batch.map((row) => {
      const { tokens } = examples[row]
      return tokens.length < stretch * width && random.chance(PADDED_SHARE) ? [tokens, random.pick(fillers)] : [tokens]
    })
    const states = batches.states(joined.flat())
    const values = await products.rowsByRows(states, directions, width)
    const gradient = new Float32Array(values.length)
    const byBias = new Float32Array(biases.length)
    let start = 0
    for (const [index, row] of batch.entries()) {
      const { targets, request, tokens } = examples[row]
      const upTo = (length: number): Projected => {
        const end = start + (length / width) * columns
        return { values: values.subarray(start, end), gradient: gradient.subarray(start, end), columns }
      }
      const projected = upTo(joined[index].reduce((sum, { length }) => sum + length, 0))
      for (const [head, isAttack] of targets.entries()) {
        if (isAttack !== undefined)
          byBias[head] += poolRow(projected, { first: head * 2 * POOLS, bias: biases[head], isAttack, stretch }, jitter)
      }
      if (request) byBias[heads] += locateRow(upTo(tokens.length), biases[heads], request)
      start += projected.values.length
    }
    return { directions: await products.columnsByColumns(gradient, states, states.length / width), biases: byBias }
  }

  const { directions, biases } = await descend(tf, {
    initial: {
      directions: {
        shape: [columns, width],
        values: Float32Array.from({ length: columns * width }, () => (0.1 * random.normal()) / Math.sqrt(width)),
      },
      biases: { shape: [heads + 1], values: new Float32Array(heads + 1) },
    },
    rows: examples.length,
    gradients,
    random,
    steps: Math.max(LEAST_STEPS, Math.ceil((EPOCHS * examples.length) / BATCH_ROWS)),
    batchSize: BATCH_ROWS,
    learningRate: LEARNING_RATE,
    weightDecay: WEIGHT_DECAY,
  }).finally(products.release)

  // The stored head takes unit states as they are. A softmax ignores the queries' offset; the bias takes the weights'.
  const { mean, deviation } = batches.moments
  const stored = (first: number, count: number, gain: number): Float32Array =>
    directions
      .slice(first * width, (first + count) * width)
      .map((value, i) => rounded((gain * value) / deviation[i % width]))
  const withBias = (weights: Float32Array, bias: number): { weights: Float32Array; bias: number } => ({
    weights,
    bias: weights.reduce((sum, weight, i) => sum - weight * mean[i % width], bias),
  })
  const isLocated = Number.isFinite(stretch) && examples.filter(({ request }) => request?.end).length >= LEAST_LOCATED
  return range(0, heads).map((head) => ({
    queries: stored(head * 2 * POOLS, POOLS, QUERY_GAIN),
    ...withBias(stored(head * 2 * POOLS + POOLS, POOLS, 1 / Math.sqrt(POOLS)), biases[head]),
    ...(isLocated && { locator: withBias(stored(columns - 1, 1, 1), biases[heads]) }),
  }))
}
