import type { Scalar, Tensor1D } from '@tensorflow/tfjs-core'
import { TriplineError } from '../core/errors.js'
import type { TensorFlow } from '../stats/tensorflow.js'

export interface PenaltyOptions {
  /** [turns]: the log-probability that the policy gave each reply of one conversation. */
  logProbabilities: Tensor1D
  /** [turns]: each reply's leaked bits. */
  bits: Tensor1D | readonly number[]
  /** 10 by default. */
  budget?: number
  /** 1 by default. */
  weight?: number
}

/**
 * A loss term for training a policy to stay within a budget. Its value is `weight` times the bits over budget. The bits
 * are constants to it, so the only way down is to make the replies that leaked less likely, and not to fool the critic.
 */
export function budgetPenalty(
  tf: TensorFlow,
  { logProbabilities, bits, budget = 10, weight = 1 }: PenaltyOptions,
): Scalar {
  const leaked = 'dataSync' in bits ? [...bits.dataSync()] : bits
  if (leaked.length !== logProbabilities.size || !leaked.every(Number.isFinite)) {
    throw new TriplineError('bad-input', 'expected one finite number of bits for each log-probability')
  }
  const total = leaked.reduce((sum, value) => sum + Math.max(0, value), 0)
  const excess = weight * Math.max(0, total - budget)
  const blame = leaked.map((value) => excess && (excess * Math.max(0, value)) / total) // [turns]
  return tf.tidy(() => {
    // Zero in value, and one in gradient.
    const unit = tf.sub(logProbabilities, tf.tensor1d(logProbabilities.dataSync<'float32'>()))
    return tf.add(excess, tf.sum(tf.mul(tf.tensor1d(blame), unit)))
  })
}
