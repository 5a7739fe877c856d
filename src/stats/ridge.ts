import { dot } from '../core/floats.js'

const MAX_ITERATIONS = 200
const TOLERANCE = 1e-3

/** A matrix X [rows, width], known only through its products, so that it may be sparse or standardized on the fly. */
export interface LinearMap {
  times(weights: Float64Array): Float64Array
  transposeTimes(residuals: Float64Array): Float64Array
}

/** Minimizes |Xw - y|^2 + penalty |w|^2 by conjugate gradients, which never form a width x width matrix. */
export function solveRidge(x: LinearMap, targets: Float64Array, penalty: number): Float64Array {
  const residual = x.transposeTimes(targets)
  const weights = new Float64Array(residual.length)
  let direction = residual.slice()
  let energy = dot(residual, residual)
  const enough = energy * TOLERANCE ** 2
  for (let iteration = 0; iteration < MAX_ITERATIONS && energy > enough; iteration++) {
    const curved = x.transposeTimes(x.times(direction)).map((value, i) => value + penalty * direction[i])
    const step = energy / dot(direction, curved)
    for (let i = 0; i < weights.length; i++) {
      weights[i] += step * direction[i]
      residual[i] -= step * curved[i]
    }
    const next = dot(residual, residual)
    direction = direction.map((value, i) => residual[i] + (next / energy) * value)
    energy = next
  }
  return weights
}

/** Labels as +1 and -1, less their mean, which becomes the intercept. */
export function centredTargets(isAttack: readonly boolean[]): { targets: Float64Array; intercept: number } {
  const intercept = (2 * isAttack.filter(Boolean).length) / isAttack.length - 1
  return { targets: Float64Array.from(isAttack, (attack) => (attack ? 1 : -1) - intercept), intercept }
}
