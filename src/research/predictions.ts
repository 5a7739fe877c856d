import { type Prediction, predict, predictTokens } from '../cift/predict.js'
import type { Probe, ProbeTarget } from '../cift/probe.js'
import { classesOf, tokenTruthOf } from '../cift/target.js'
import { TriplineError } from '../core/errors.js'
import type { Activations } from '../model/activations.js'
import {
  type ClassMetrics,
  classMetricsOf,
  type PredictedRow,
  type RegressionMetrics,
  regressionMetricsOf,
} from '../stats/prediction-metrics.js'

/** The figures for classes, or those for a number. */
export interface PredictionMetrics extends Partial<ClassMetrics>, Partial<RegressionMetrics> {
  /** How many rows were predicted, or tokens where those have labels of their own. */
  count: number
}

/** Each row's prediction, or each of its tokens' where those have labels of their own. */
export const predictionsFor = (probe: Probe, activations: Activations): Prediction[][] =>
  probe.target?.perToken ? predictTokens(probe, activations) : predict(probe, activations).map((one) => [one])

/** The predictions beside the labels. Tokens without a label are left out. */
export function besideLabels(
  target: ProbeTarget | undefined,
  rows: Activations['rows'],
  predictions: readonly Prediction[][],
): PredictedRow[] {
  const classes = classesOf(target)
  return rows.flatMap((row, index) => {
    const truth = tokenTruthOf(target, row, predictions[index].length)
    return predictions[index].flatMap(({ label, scores, probabilities }, at) =>
      Number.isNaN(truth[at])
        ? []
        : {
            actual: truth[at],
            predicted: classes ? classes.indexOf(label) : Number(label),
            // A softmax's logits have no common zero, so they do not compare between rows.
            scores: scores.length > 1 ? (probabilities ?? scores) : scores,
            group: row.group ?? index,
          },
    )
  })
}

export function predictionMetricsOf(target: ProbeTarget | undefined, rows: readonly PredictedRow[]): PredictionMetrics {
  if (rows.length === 0) throw new TriplineError('too-few-rows', 'there is no labelled row to measure on')
  const classes = classesOf(target)
  return { count: rows.length, ...(classes ? classMetricsOf(rows, classes) : regressionMetricsOf(rows)) }
}
