// The losses of linear models, as functions of their scores. Scores and gradients are [outputs, rows].

/** A row whose target is NaN is left out. */
export interface Loss {
  outputs: number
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
  return { outputs: 1, derive }
}

/** Targets are 0 or 1. */
export function logisticLoss(targets: Float64Array): Loss {
  function derive(scores: Float64Array, gradient: Float64Array, direction: Float64Array): number {
    let curvature = 0
    for (let row = 0; row < targets.length; row++) {
      if (Number.isNaN(targets[row])) continue
      const probability = sigmoid(scores[row])
      gradient[row] = probability - targets[row]
      curvature += probability * (1 - probability) * direction[row] ** 2
    }
    return curvature
  }
  return { outputs: 1, derive }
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
        gradient[at] = Math.exp(scores[at] - largest)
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
  return { outputs, derive }
}

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit))
