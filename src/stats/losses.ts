// The losses of linear models, as functions of their scores. Scores and gradients are [outputs, rows].

const HISTORY = 5
/** A lower one adds nothing, and gradients too small for float32's normal range would make the products crawl. */
const LEAST_LOGIT = -40

/** A row whose target is NaN is left out. */
export interface Loss {
  outputs: number
  /** How many past steps L-BFGS should keep. On a quadratic, one makes it the method of conjugate gradients. */
  history: number
  /**
   * The preconditioner leaves alone the directions whose variance is below this. The flatter the loss is at its minimum,
   * the more of them the penalty rules. It changes how many steps are taken, and not where they end.
   */
  leastVariance: number
  /** Writes the gradient by the scores, and gives the second derivative along `direction`. */
  derive(scores: Float64Array, gradient: Float64Array, direction: Float64Array): number
}

export function squaredLoss(targets: Float64Array): Loss {
  function derive(scores: Float64Array, gradient: Float64Array, direction: Float64Array): number {
    let curvature = 0
    for (let row = 0; row < targets.length; row++) {
      if (Number.isNaN(targets[row])) continue
      gradient[row] = scores[row] - targets[row]
      curvature += direction[row] ** 2
    }
    return curvature
  }
  return { outputs: 1, history: 1, leastVariance: 1, derive }
}

/** Targets are 0 or 1. */
export function logisticLoss(targets: Float64Array): Loss {
  function derive(scores: Float64Array, gradient: Float64Array, direction: Float64Array): number {
    let curvature = 0
    for (let row = 0; row < targets.length; row++) {
      if (Number.isNaN(targets[row])) continue
      const probability = sigmoid(Math.max(LEAST_LOGIT, scores[row]))
      gradient[row] = probability - targets[row]
      curvature += probability * (1 - probability) * direction[row] ** 2
    }
    return curvature
  }
  return { outputs: 1, history: HISTORY, leastVariance: 6, derive }
}

/** Targets are class numbers, from 0. */
export function softmaxLoss(targets: Float64Array, outputs: number): Loss {
  const rows = targets.length
  function derive(scores: Float64Array, gradient: Float64Array, direction: Float64Array): number {
    let curvature = 0
    for (let row = 0; row < rows; row++) {
      if (Number.isNaN(targets[row])) continue
      let [largest, total, mean, meanSquare] = [-Infinity, 0, 0, 0]
      for (let at = row; at < scores.length; at += rows) largest = Math.max(largest, scores[at])
      for (let at = row; at < scores.length; at += rows) {
        gradient[at] = Math.exp(Math.max(LEAST_LOGIT, scores[at] - largest))
        total += gradient[at]
      }
      for (let at = row; at < scores.length; at += rows) {
        gradient[at] /= total
        mean += gradient[at] * direction[at]
        meanSquare += gradient[at] * direction[at] ** 2
      }
      gradient[targets[row] * rows + row] -= 1
      curvature += meanSquare - mean ** 2
    }
    return curvature
  }
  return { outputs, history: HISTORY, leastVariance: 30, derive }
}

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit))
