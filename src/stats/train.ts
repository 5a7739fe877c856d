import type { Scalar, Tensor } from '@tensorflow/tfjs-core'
import { range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import type { Random } from '../core/random.js'
import type { TensorFlow } from './backend.js'

export interface Parameter {
  shape: number[]
  values: Float32Array
}

export interface Training<Name extends string> {
  initial: Record<Name, Parameter>
  rows: number
  /** The loss on some rows, given by their indices. */
  loss(parameters: Record<Name, Tensor>, batch: number[]): Scalar
  steps: number
  batchSize: number
  learningRate: number
  /** Decoupled from the gradient, as in AdamW. */
  weightDecay?: number
  random: Random
}

/** The one training loop: Adam over shuffled batches, at a rate that falls to zero. No tensor outlives it. */
export function minimize<Name extends string>(tf: TensorFlow, training: Training<Name>): Record<Name, Float32Array> {
  const { initial, rows, loss, steps, batchSize, learningRate, weightDecay = 0, random } = training
  const variables = Object.entries<Parameter>(initial).map(
    ([name, { values, shape }]) => [name, tf.tidy(() => tf.variable(tf.tensor(values, shape)))] as const,
  )
  const parameters = Object.fromEntries<Tensor>(variables) as Record<Name, Tensor>
  const trainable = variables.map(([, variable]) => variable)
  const optimizer = tf.train.adam(learningRate)
  try {
    let waiting: number[] = []
    for (let step = 0; step < steps; step++) {
      if (waiting.length < batchSize) waiting = random.shuffled(range(0, rows))
      const batch = waiting.splice(-batchSize)
      const rate = learningRate * (1 - step / steps)
      Object.assign(optimizer, { learningRate: rate }) // it has no schedule of its own
      for (const variable of weightDecay ? trainable : [])
        tf.tidy(() => variable.assign(tf.mul(variable, 1 - rate * weightDecay)))
      optimizer.minimize(() => loss(parameters, batch), false, trainable)
    }
    const fitted = variables.map(([name, variable]) => [name, Float32Array.from(variable.dataSync())] as const)
    if (!fitted.every(([, values]) => values.every(Number.isFinite)))
      throw new TriplineError('runtime', 'training diverged')
    return Object.fromEntries(fitted) as Record<Name, Float32Array>
  } finally {
    optimizer.dispose()
    tf.dispose(trainable)
  }
}
