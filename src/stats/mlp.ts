import type { Scalar, Tensor } from '@tensorflow/tfjs-core'
import type { Random } from '../core/random.js'
import { columnMoments } from './moments.js'
import type { TensorFlow } from './tensorflow.js'
import { minimize, type Parameter } from './train.js'

export interface MlpTraining {
  /** [rows, width] */
  rows: readonly Float32Array[]
  labels: readonly boolean[]
  hidden: number
  steps: number
  /** On the first layer's absolute weights, which picks the few inputs that matter out of many. */
  sparsity: number
  random: Random
}

/** A classifier with one hidden layer, over standardized inputs. It returns a row's logit, and holds no tensor. */
export function fitMlp(tf: TensorFlow, training: MlpTraining): (row: Float32Array) => number {
  const { rows, labels, hidden, steps, sparsity, random } = training
  const width = rows[0].length
  const { mean, deviation } = columnMoments(rows)
  const standardized = (row: Float32Array): Float32Array => row.map((value, i) => (value - mean[i]) / deviation[i])
  const inputs = rows.map(standardized)
  const drawn = (size: number, outputs: number): Parameter => ({
    shape: [size, outputs],
    values: Float32Array.from({ length: size * outputs }, () => random.normal() / Math.sqrt(size)),
  })
  const zeros = (size: number): Parameter => ({ shape: [size], values: new Float32Array(size) })
  const initial = { first: drawn(width, hidden), bias: zeros(hidden), second: drawn(hidden, 1), offset: zeros(1) }

  function loss({ first, bias, second, offset }: Record<keyof typeof initial, Tensor>, batch: number[]): Scalar {
    const values = new Float32Array(batch.length * width)
    for (const [at, row] of batch.entries()) values.set(inputs[row], at * width)
    const activations = tf.relu(tf.add(tf.matMul(tf.tensor2d(values, [batch.length, width]), first), bias)) // [batch, hidden]
    const logits = tf.add(tf.matMul(activations, second), offset)
    const targets = tf.tensor2d(batch.map((row) => [Number(labels[row])]))
    return tf.add(tf.losses.sigmoidCrossEntropy(targets, logits), tf.mul(sparsity, tf.sum(tf.abs(first))))
  }

  const schedule = { steps, batchSize: Math.min(128, rows.length), learningRate: 0.01 }
  const { first, bias, second, offset } = minimize(tf, { initial, rows: rows.length, loss, random, ...schedule })
  return (row) => {
    const sums = Float32Array.from(bias)
    const input = standardized(row)
    for (let i = 0; i < width; i++)
      for (let unit = 0; unit < hidden; unit++) sums[unit] += input[i] * first[i * hidden + unit]
    return sums.reduce((logit, sum, unit) => logit + Math.max(0, sum) * second[unit], offset[0])
  }
}
