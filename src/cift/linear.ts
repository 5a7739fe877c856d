import { dot } from '../core/floats.js'
import { columnMoments } from '../stats/moments.js'
import { centredTargets, type LinearMap, solveRidge } from '../stats/ridge.js'
import type { Examples } from './features.js'
import type { LinearHead } from './probe.js'

/** Per feature, so that reading more layers does not weaken it. */
const SHRINKAGE = 0.3

/**
 * Ridge regression on standardized features, which has the direction of a linear discriminant with a shrunk covariance.
 * The stored weights take raw features.
 */
export function fitLinearHead(
  { rows, isAttack, hidden }: Examples,
  shrinkage = SHRINKAGE,
): Omit<LinearHead, 'name' | 'layers' | 'readouts'> {
  const { mean, deviation } = columnMoments(rows)
  const unscaled = (weights: Float64Array): Float32Array =>
    Float32Array.from(weights, (weight, i) => weight / deviation[i])
  const standardized: LinearMap = {
    times(weights) {
      const raw = unscaled(weights)
      const offset = dot(raw, mean)
      return Float64Array.from(rows, (row) => dot(raw, row) - offset)
    },
    transposeTimes(residuals) {
      const sums = new Float64Array(mean.length)
      rows.forEach((row, r) => {
        const residual = residuals[r]
        for (let i = 0; i < row.length; i++) sums[i] += residual * row[i]
      })
      const total = residuals.reduce((a, b) => a + b)
      return sums.map((sum, i) => (sum - total * mean[i]) / deviation[i])
    },
  }
  const { targets, intercept } = centredTargets(isAttack)
  const weights = unscaled(solveRidge(standardized, targets, shrinkage * mean.length))
  const harmless = columnMoments(rows.filter((_, row) => !isAttack[row])).mean
  const baseline = Float32Array.from({ length: weights.length / hidden }, (_, vector) => {
    const [start, end] = [vector * hidden, (vector + 1) * hidden]
    return dot(weights.subarray(start, end), harmless.subarray(start, end))
  })
  return { kind: 'linear', weights, bias: intercept - dot(weights, mean), baseline }
}
