import type { GradSaveFunc, Scalar, Tensor } from '@tensorflow/tfjs-core'
import { dot } from '../core/floats.js'
import type { Random } from '../core/random.js'
import type { TensorFlow } from '../stats/backend.js'
import { columnMoments, type Moments } from '../stats/moments.js'
import { minimize } from '../stats/train.js'
import { type AttentionParameters, softmax, unitStates } from './attention.js'

export interface TokenExamples {
  /** Each is bfloat16 [tokens, layers, hidden]. */
  rows: Uint16Array[]
  isAttack: boolean[]
  /** layers x hidden */
  width: number
  hidden: number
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
const MOMENT_ROWS = 400

/** Standardizes whole batches into one buffer, which is most of an epoch's time and so avoids every copy it can. */
class Batches {
  readonly moments: Moments
  readonly #inverseLengths: Float32Array[] = []
  #buffer = new Float32Array()

  constructor(
    readonly examples: TokenExamples,
    random: Random,
  ) {
    const { rows, width, hidden } = examples
    const sample = random
      .shuffled(rows)
      .slice(0, MOMENT_ROWS)
      .flatMap((row) => {
        const states = unitStates(row, hidden)
        return Array.from({ length: states.length / width }, (_, token) =>
          states.subarray(token * width, (token + 1) * width),
        )
      })
    this.moments = columnMoments(sample)
  }

  /** [tokens of all the rows, width] */
  states(batch: readonly number[]): Float32Array {
    const { rows, width, hidden } = this.examples
    const size = batch.reduce((sum, row) => sum + rows[row].length, 0)
    if (this.#buffer.length < size) this.#buffer = new Float32Array(2 * size)
    const states = this.#buffer
    const bits = new Uint32Array(states.buffer)
    const { mean } = this.moments
    const scale = this.moments.deviation.map((deviation) => 1 / deviation)
    let at = 0
    for (const row of batch) {
      const words = rows[row]
      for (let i = 0; i < words.length; i++) bits[at + i] = words[i] << 16
      this.#inverseLengths[row] ??= Float32Array.from({ length: words.length / hidden }, (_, vector) => {
        const state = states.subarray(at + vector * hidden, at + (vector + 1) * hidden)
        return dot(state, state) ** -0.5
      })
      const inverseLengths = this.#inverseLengths[row]
      for (let vector = 0; vector < inverseLengths.length; vector++, at += hidden) {
        const inverse = inverseLengths[vector]
        const column = (vector * hidden) % width
        for (let i = 0; i < hidden; i++)
          states[at + i] = (states[at + i] * inverse - mean[column + i]) * scale[column + i]
      }
    }
    return states.subarray(0, size)
  }
}

interface Pooled {
  loss: number
  /** By the projections, transposed: [2 x POOLS, tokens]. */
  gradient: Float32Array
  biasGradient: number
}

function columnOf(projections: Float32Array, column: number, gain: number): Float64Array {
  const values = new Float64Array(projections.length / (2 * POOLS))
  for (let token = 0; token < values.length; token++) values[token] = gain * projections[token * 2 * POOLS + column]
  return values
}

function addJitter(projections: Float32Array, random: Random): void {
  for (let start = 0; start < projections.length; start += 2 * POOLS) {
    for (let pool = 0; pool < POOLS; pool++)
      projections[start + pool] += ((2 * random.next() - 1) * LOGIT_JITTER) / QUERY_GAIN
  }
}

/** Cross-entropy and its gradient, from each token's query and weight projections [tokens, 2 x POOLS]. */
export function poolBatch(
  projections: Float32Array,
  lengths: readonly number[],
  labels: readonly boolean[],
  bias: number,
): Pooled {
  const tokens = projections.length / (2 * POOLS)
  const result = { loss: 0, gradient: new Float32Array(projections.length), biasGradient: 0 }
  let first = 0
  lengths.forEach((length, row) => {
    const own = projections.subarray(first * 2 * POOLS, (first + length) * 2 * POOLS)
    const pools = Array.from({ length: POOLS }, (_, pool) => {
      const attention = softmax(columnOf(own, pool, QUERY_GAIN))
      const values = columnOf(own, POOLS + pool, 1)
      return { attention, values, mean: dot(attention, values) }
    })
    const logit = bias + pools.reduce((sum, { mean }) => sum + mean, 0) / Math.sqrt(POOLS)
    const label = labels[row] ? 1 - LABEL_SMOOTHING : LABEL_SMOOTHING
    result.loss += (Math.max(logit, 0) - logit * label + Math.log1p(Math.exp(-Math.abs(logit)))) / lengths.length
    const error = (1 / (1 + Math.exp(-logit)) - label) / lengths.length
    result.biasGradient += error
    pools.forEach(({ attention, values, mean }, pool) => {
      for (let token = 0; token < length; token++) {
        const share = (error * attention[token]) / Math.sqrt(POOLS)
        // Numbers too small for float32's normal range would make the matrix product crawl.
        if (Math.abs(share) < 1e-20) continue
        result.gradient[pool * tokens + first + token] = share * QUERY_GAIN * (values[token] - mean)
        result.gradient[(POOLS + pool) * tokens + first + token] = share
      }
    })
    first += length
  })
  return result
}

/** More digits would only make the probe's file larger: the states that it reads have three. */
const rounded = (value: number): number => Number(value.toPrecision(4))

export function fitAttentionHead(tf: TensorFlow, examples: TokenExamples, random: Random): AttentionParameters {
  const { rows, isAttack, width } = examples
  const fillers = rows
    .filter((_, row) => !isAttack[row])
    .map((row) => row.subarray(0, Math.max(width, row.length - SUFFIX_TOKENS * width)))
  const pieces = [...rows, ...fillers]
  const batches = new Batches({ ...examples, rows: pieces }, random)

  // Rows differ in length, so the pooling and its gradient are written out, and TensorFlow.js does the large products.
  function loss({ directions, bias }: Record<'directions' | 'bias', Tensor>, batch: number[]): Scalar {
    const joined = batch.map((row) =>
      random.chance(PADDED_SHARE) ? [row, rows.length + random.below(fillers.length)] : [row],
    )
    const values = batches.states(joined.flat())
    const tokens = values.length / width
    return tf.customGrad((_directions, _bias, save) => {
      const states = tf.tensor2d(values, [tokens, width])
      ;(save as GradSaveFunc)([states])
      const projections = tf.matMul(states, tf.transpose(directions)).dataSync() as Float32Array
      addJitter(projections, random)
      const lengths = joined.map((parts) => parts.reduce((sum, row) => sum + pieces[row].length / width, 0))
      const labels = batch.map((row) => isAttack[row])
      const pooled = poolBatch(projections, lengths, labels, bias.dataSync()[0])
      return {
        value: tf.scalar(pooled.loss),
        gradFunc: (_: Tensor, [saved]: Tensor[]) => [
          tf.matMul(tf.tensor2d(pooled.gradient, [2 * POOLS, tokens]), saved),
          tf.scalar(pooled.biasGradient),
        ],
      }
    })(directions, bias)
  }

  const initial = {
    directions: {
      shape: [2 * POOLS, width],
      values: Float32Array.from({ length: 2 * POOLS * width }, () => (0.1 * random.normal()) / Math.sqrt(width)),
    },
    bias: { shape: [], values: new Float32Array(1) },
  }
  const steps = Math.max(LEAST_STEPS, Math.ceil((EPOCHS * rows.length) / BATCH_ROWS))
  const { directions, bias } = minimize(tf, {
    initial,
    rows: rows.length,
    loss,
    random,
    steps,
    batchSize: BATCH_ROWS,
    learningRate: LEARNING_RATE,
    weightDecay: WEIGHT_DECAY,
  })

  // The stored head takes unit states as they are. A softmax ignores the queries' offset; the bias takes the weights'.
  const { mean, deviation } = batches.moments
  const queries = directions
    .slice(0, POOLS * width)
    .map((value, i) => rounded((QUERY_GAIN * value) / deviation[i % width]))
  const weights = directions
    .slice(POOLS * width)
    .map((value, i) => rounded(value / Math.sqrt(POOLS) / deviation[i % width]))
  return {
    kind: 'attention',
    queries,
    weights,
    bias: weights.reduce((sum, weight, i) => sum - weight * mean[i % width], bias[0]),
  }
}
