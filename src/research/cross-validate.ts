import type { Prediction } from '../cift/predict.js'
import { targetOf } from '../cift/target.js'
import { TRAIN_OPTIONS, type TrainOptions, trainOnSubsets } from '../cift/train.js'
import { range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { refuseUnknownOptions } from '../core/options.js'
import type { Activations } from '../model/activations.js'
import { clustersOf, foldsByGroup } from '../stats/split.js'
import { besideLabels, type PredictionMetrics, predictionMetricsOf, predictionsFor } from './predictions.js'

export interface CrossValidateOptions extends TrainOptions {
  /** How many folds, 5 by default, or each row's fold from 0. */
  folds?: number | readonly number[]
}

export interface HeldOutPrediction extends Prediction {
  fold: number
}

/** Its own figures are over the held-out predictions of all folds together. */
export interface CrossValidation extends PredictionMetrics {
  folds: PredictionMetrics[]
  /** In the rows' order, each by the probe that had not seen it. One for each token where those have labels of their own. */
  predictions: HeldOutPrediction[]
}

function checkedFolds(rows: Activations['rows'], folds: readonly number[]): readonly number[] {
  const count = new Set(folds).size
  if (
    folds.length !== rows.length ||
    count < 2 ||
    !folds.every((fold) => Number.isInteger(fold) && fold >= 0 && fold < count)
  )
    throw new TriplineError(
      'bad-input',
      `folds: expected a fold for each of ${rows.length} rows, numbered from 0 with no gap`,
    )
  const divided = clustersOf(rows).find((cluster) => cluster.some((row) => folds[row] !== folds[cluster[0]]))
  if (!divided) return folds
  throw new TriplineError(
    'bad-input',
    `folds: row ${rows[divided[0]].id} shares its group or its prompt with a row of another fold`,
  )
}

/**
 * Trains a probe on all folds but one, in turn, and predicts the one left out. Each group, and copies of one prompt,
 * stay in one fold, and every fold gets its share of each class as nearly as the groups allow.
 */
export async function crossValidate(
  activations: Activations,
  options: CrossValidateOptions = {},
): Promise<CrossValidation> {
  refuseUnknownOptions(options, [...TRAIN_OPTIONS, 'folds'], 'crossValidate')
  const { rows } = activations
  const { folds = 5, seed } = options
  const target = targetOf(rows, options)
  const foldOf =
    typeof folds === 'number' ? foldsByGroup(rows, folds, { seed, target: options.target }) : checkedFolds(rows, folds)
  const numbers = range(0, new Set(foldOf).size)
  const subsets = numbers.map((fold) => (row: number) => foldOf[row] !== fold)
  const probes = await trainOnSubsets(activations, target, subsets, options)

  const ofRow: HeldOutPrediction[][] = []
  const heldOut = probes.map((probe, fold) => {
    const indices = [...rows.keys()].filter((row) => foldOf[row] === fold)
    const own = indices.map((row) => rows[row])
    for (const [at, predictions] of predictionsFor(probe, { ...activations, rows: own }).entries())
      ofRow[indices[at]] = predictions.map((prediction) => ({ ...prediction, fold }))
    return besideLabels(
      target,
      own,
      indices.map((row) => ofRow[row]),
    )
  })
  return {
    ...predictionMetricsOf(target, besideLabels(target, rows, ofRow)),
    folds: heldOut.map((own) => predictionMetricsOf(target, own)),
    predictions: ofRow.flat(),
  }
}
