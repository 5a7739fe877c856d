// Linear probes. All take the states as they are: the standardization is folded into their weights.

import { range } from '../core/collections.js'
import { TriplineError, type Warn } from '../core/errors.js'
import { dot } from '../core/floats.js'
import { fitLinearModels, type LinearProblem, MOST_STEPS } from '../stats/linear-models.js'
import { type Loss, logisticLoss, softmaxLoss, squaredLoss } from '../stats/losses.js'
import { type Moments, subsetMoments } from '../stats/moments.js'
import type { LinearMethod, LinearWeights } from './probe.js'
import { loadProducts } from './products.js'

/** Ridge's penalty per feature, so that reading more layers does not weaken it. */
const SHRINKAGE = 0.3
/** As scikit-learn's `C` of 1. */
const LOGISTIC_PENALTY = 1
const MOST_VALUES = 2 ** 31

export interface LinearData {
  rows: Float32Array[]
  /** How many classes there are, or 0 for a number. */
  classes: number
  /** For each model to fit, each row's class from 0 or its number. NaN leaves a row out of that model. */
  targets: Float64Array[]
}

export interface LinearSettings {
  method: LinearMethod
  penalty?: number
  shrinkage?: number
  onWarning: Warn
}

/** One output for two classes or a number, and else one for each class. */
export interface LinearModel {
  outputs: LinearWeights[]
  /** The mean of the first class's rows, where there are two. */
  negativeMean?: Float32Array
}

/** The score of the nearest class mean is highest. With two classes, the weights are the second mean less the first. */
function fitMeans({ rows, classes, targets }: LinearData): LinearModel[] {
  const subsets = targets.flatMap((own) => range(0, classes).map((each) => (row: number) => own[row] === each))
  const all = subsetMoments(rows, subsets).map(({ mean }) => mean)
  return targets.map((_, model) => {
    const means = all.slice(model * classes, (model + 1) * classes)
    const origin =
      classes === 2 ? means[0] : means[0].map((_, i) => means.reduce((sum, mean) => sum + mean[i], 0) / classes)
    const outputs = means.slice(classes === 2 ? 1 : 0).map((mean) => {
      const weights = mean.map((value, i) => value - origin[i])
      return { weights, bias: -(dot(weights, mean) + dot(weights, origin)) / 2 }
    })
    return { outputs, ...(classes === 2 && { negativeMean: origin }) }
  })
}

/** Ridge takes each class as +1 against all the others as -1. */
function lossesOf(method: LinearMethod, classes: number, targets: Float64Array): Loss[] {
  if (classes === 0) return [squaredLoss(targets)]
  if (method === 'logistic') return [classes === 2 ? logisticLoss(targets) : softmaxLoss(targets, classes)]
  return range(classes === 2 ? 1 : 0, classes).map((own) =>
    squaredLoss(targets.map((target) => (Number.isNaN(target) ? target : target === own ? 1 : -1))),
  )
}

function standardized(rows: readonly Float32Array[], { mean, deviation }: Moments): Float32Array {
  const width = mean.length
  if (rows.length * width > MOST_VALUES)
    throw new TriplineError('too-long', `${rows.length} rows of ${width} values pass 8 GiB; use fewer rows or layers`)
  const [matrix, scale] = [new Float32Array(rows.length * width), deviation.map((value) => 1 / value)]
  for (let row = 0; row < rows.length; row++) {
    const [values, start] = [rows[row], row * width]
    for (let i = 0; i < width; i++) matrix[start + i] = (values[i] - mean[i]) * scale[i]
  }
  return matrix
}

/**
 * Each model standardizes by its own rows alone. That is the same as a penalty in proportion to each feature's variance
 * on those rows, so all the models can share one matrix.
 */
async function fitPenalized({ rows, classes, targets }: LinearData, settings: LinearSettings): Promise<LinearModel[]> {
  const { method, shrinkage, onWarning } = settings
  const width = rows[0].length
  const usual = method === 'logistic' && !shrinkage ? LOGISTIC_PENALTY : (shrinkage ?? SHRINKAGE) * width
  const { penalty = usual } = settings
  const [shared, ...moments] = subsetMoments(rows, [
    () => true,
    ...targets.flatMap((own) => [
      (row: number) => !Number.isNaN(own[row]),
      (row: number) => classes === 2 && own[row] === 0,
    ]),
  ])
  const problems = targets.map((own, model): LinearProblem[] => {
    const { deviation } = moments[2 * model]
    const penalties = Float64Array.from(deviation, (value, i) => penalty * (value / shared.deviation[i]) ** 2)
    return lossesOf(method, classes, own).map((loss) => ({ loss, penalties }))
  })

  const features = { values: standardized(rows, shared), rows: rows.length, width }
  const products = await loadProducts()
  const fits = await fitLinearModels(features, problems.flat(), products).finally(products.release)
  if (!fits.every(({ isConverged }) => isConverged))
    onWarning(`training stopped short of the best weights after ${MOST_STEPS} steps; raise the penalty`)

  return problems.map(({ length }, model) => ({
    outputs: fits.slice(model * length, (model + 1) * length).flatMap((fit) =>
      Array.from(fit.biases, (bias, output) => {
        const weights = shared.deviation.map((deviation, i) => fit.weights[output * width + i] / deviation)
        return { weights, bias: bias - dot(weights, shared.mean) }
      }),
    ),
    ...(classes === 2 && { negativeMean: moments[2 * model + 1].mean }),
  }))
}

export async function fitLinear(data: LinearData, settings: LinearSettings): Promise<LinearModel[]> {
  return settings.method === 'difference-of-means' ? fitMeans(data) : fitPenalized(data, settings)
}
