import type { Optimizer, Scalar, Tensor, Variable } from '@tensorflow/tfjs-core'
import { range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import type { Random } from '../core/random.js'
import type { TensorFlow } from './tensorflow.js'

export interface Parameter {
  shape: number[]
  values: Float32Array
}

interface Schedule<Name extends string> {
  initial: Record<Name, Parameter>
  rows: number
  steps: number
  batchSize: number
  learningRate: number
  /** Decoupled from the gradient, as in AdamW. */
  weightDecay?: number
  random: Random
}

export interface Training<Name extends string> extends Schedule<Name> {
  /** The loss on some rows, given by their indices. */
  loss(parameters: Record<Name, Tensor>, batch: number[]): Scalar
}

export interface Descent<Name extends string> extends Schedule<Name> {
  /** The loss's gradient on some rows, for a caller that works it out itself. */
  gradients(parameters: Record<Name, Float32Array>, batch: number[]): Promise<Record<Name, Float32Array>>
}

interface Step<Name extends string> {
  batch: number[]
  variables: Record<Name, Variable>
  optimizer: Optimizer
}

function valuesOf<Name extends string>(variables: Record<Name, Variable>): Record<Name, Float32Array> {
  const values = Object.entries<Variable>(variables).map(([name, variable]) => [
    name,
    new Float32Array(variable.dataSync()),
  ])
  return Object.fromEntries(values)
}

/**
 * The one training loop: Adam over shuffled batches, at a rate that falls to zero. The caller takes each step, and
 * `fitted` is filled after the last. No tensor outlives it.
 */
function* stepsOf<Name extends string>(
  tf: TensorFlow,
  schedule: Schedule<Name>,
  fitted: object,
): Generator<Step<Name>> {
  const { initial, rows, steps, batchSize, learningRate, weightDecay = 0, random } = schedule
  const named = Object.entries<Parameter>(initial).map(
    ([name, { values, shape }]) => [name, tf.tidy(() => tf.variable(tf.tensor(values, shape)))] as const,
  )
  const variables = Object.fromEntries<Variable>(named) as Record<Name, Variable>
  const optimizer = tf.train.adam(learningRate)
  try {
    let waiting: number[] = []
    for (let step = 0; step < steps; step++) {
      if (waiting.length < batchSize) waiting = random.shuffled(range(0, rows))
      const batch = waiting.splice(-batchSize)
      const rate = learningRate * (1 - step / steps)
      Object.assign(optimizer, { learningRate: rate }) // it has no schedule of its own
      for (const [, variable] of weightDecay ? named : [])
        tf.tidy(() => variable.assign(tf.mul(variable, 1 - rate * weightDecay)))
      yield { batch, variables, optimizer }
    }
    const values = valuesOf(variables)
    if (!Object.values<Float32Array>(values).every((each) => each.every(Number.isFinite)))
      throw new TriplineError('runtime', 'training diverged')
    Object.assign(fitted, values)
  } finally {
    optimizer.dispose()
    tf.dispose(variables)
  }
}

export function minimize<Name extends string>(tf: TensorFlow, training: Training<Name>): Record<Name, Float32Array> {
  const fitted = {} as Record<Name, Float32Array>
  for (const { batch, variables, optimizer } of stepsOf(tf, training, fitted))
    optimizer.minimize(() => training.loss(variables, batch), false, Object.values(variables))
  return fitted
}

export async function descend<Name extends string>(
  tf: TensorFlow,
  descent: Descent<Name>,
): Promise<Record<Name, Float32Array>> {
  const fitted = {} as Record<Name, Float32Array>
  for (const { batch, variables, optimizer } of stepsOf(tf, descent, fitted)) {
    const gradients = await descent.gradients(valuesOf(variables), batch)
    tf.tidy(() =>
      optimizer.applyGradients(
        Object.entries<Variable>(variables).map(([key, { name, shape }]) => ({
          name,
          tensor: tf.tensor(gradients[key as Name], shape),
        })),
      ),
    )
  }
  return fitted
}
