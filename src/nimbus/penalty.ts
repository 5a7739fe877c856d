import { TriplineError } from '../core/errors.js'

/** The part of a TensorFlow.js tensor that `budgetPenalty` reads. */
export interface TensorLike {
  size: number
  dataSync(): Float32Array | Int32Array | Uint8Array
}

/** The part of TensorFlow.js that `budgetPenalty` calls. Pass the library itself. */
export interface TensorLibrary<Scalar> {
  scalar(value: number): Scalar
  tensor1d(values: Float32Array): unknown
  add(a: unknown, b: unknown): unknown
  sub(a: unknown, b: unknown): unknown
  mul(a: unknown, b: unknown): unknown
  sum(x: unknown): unknown
  tidy(work: unknown): unknown
}

export interface PenaltyOptions {
  /** [turns]: the log-probability that the policy gave each reply of one conversation. */
  logProbabilities: TensorLike
  /** [turns]: each reply's leaked bits. */
  bits: TensorLike | readonly number[]
  /** 10 by default. */
  budget?: number
  /** 1 by default. */
  weight?: number
}

/**
 * A loss term for training a policy to stay within a budget. Its value is `weight` times the bits over budget. The bits
 * are constants to it, so the only way down is to make the replies that leaked less likely, and not to fool the critic.
 */
export function budgetPenalty<Scalar>(
  tf: TensorLibrary<Scalar>,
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
    const unit = tf.sub(logProbabilities, tf.tensor1d(Float32Array.from(logProbabilities.dataSync())))
    return tf.add(tf.scalar(excess), tf.sum(tf.mul(tf.tensor1d(Float32Array.from(blame)), unit)))
  }) as Scalar
}
