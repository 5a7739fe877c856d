import { groupBy, range } from '../core/collections.js'
import type { RowLabel } from '../core/conversation.js'
import { Random } from '../core/random.js'
import { binomialInterval } from './binomial.js'
import { auroc, mean, standardDeviation } from './metrics.js'

const RESAMPLES = 500

export interface PredictedRow {
  /** A class from 0, or a number. */
  actual: number
  predicted: number
  /** What AUROC ranks by: one value for two classes, and else one for each class. */
  scores: number[]
  group?: string | number
}

/** How well classes were predicted. Means over classes leave out those that neither occur nor were predicted. */
export interface ClassMetrics {
  classes: RowLabel[]
  accuracy: number
  /** 95%, resampled by group. */
  accuracyInterval: [number, number]
  /** The accuracy of always naming the commonest class. */
  majority: number
  /** The mean of the classes' recalls. */
  balancedAccuracy: number
  macroF1: number
  /** With many classes, the mean of each against the rest. Null where only one class occurs. */
  auroc: number | null
  /** [actual][predicted] */
  confusion: number[][]
}

/** How well a number was predicted. A figure that needs the numbers to vary is null where they do not. */
export interface RegressionMetrics {
  r2: number | null
  /** 95%, resampled by group. */
  r2Interval: [number, number] | null
  rootMeanSquaredError: number
  meanAbsoluteError: number
  /** Pearson's. */
  correlation: number | null
}

/** The 95% bootstrap interval of a figure that follows from some sums over the rows. Whole groups are drawn. */
function intervalOf(
  rows: readonly PredictedRow[],
  termsOf: (row: PredictedRow) => number[],
  figureOf: (sums: Float64Array) => number,
): [number, number] | null {
  const add = (sums: Float64Array, terms: ArrayLike<number>): Float64Array => {
    for (let i = 0; i < sums.length; i++) sums[i] += terms[i]
    return sums
  }
  const { length } = termsOf(rows[0])
  const groups = [...groupBy(rows, (row, index) => row.group ?? -1 - index).values()].map((members) =>
    members.map(termsOf).reduce<Float64Array>(add, new Float64Array(length)),
  )
  const random = new Random(0)
  const draws = range(0, RESAMPLES).map(() =>
    figureOf(groups.reduce((sums) => add(sums, random.pick(groups)), new Float64Array(length))),
  )
  const sorted = Float64Array.from(draws.filter(Number.isFinite)).sort()
  return sorted.length ? [sorted[Math.floor(0.025 * sorted.length)], sorted[Math.floor(0.975 * sorted.length)]] : null
}

/** Where every resample agrees, as on a perfect result, each group counts as one binomial trial. */
function accuracyInterval(rows: readonly PredictedRow[], accuracy: number): [number, number] {
  const [low, high] = intervalOf(
    rows,
    ({ actual, predicted }) => [1, Number(actual === predicted)],
    ([count, right]) => right / count,
  ) as [number, number]
  const groups = new Set(rows.map((row, index) => row.group ?? -1 - index)).size
  return low < high ? [low, high] : binomialInterval(Math.round(accuracy * groups), groups)
}

export function classMetricsOf(rows: readonly PredictedRow[], classes: RowLabel[]): ClassMetrics {
  const confusion = classes.map(() => classes.map(() => 0))
  for (const { actual, predicted } of rows) confusion[actual][predicted]++
  const sum = (counts: number[]): number => counts.reduce((a, b) => a + b, 0)
  const tallies = confusion.map((own, i) => ({
    right: own[i],
    actual: sum(own),
    predicted: sum(confusion.map((counts) => counts[i])),
  }))
  const meanOverClasses = (figures: number[]): number => mean(figures.filter(Number.isFinite))
  const againstRest = range(classes.length === 2 ? 1 : 0, classes.length).map((own, output) => {
    const scoresOf = (isOwn: boolean): number[] =>
      rows.filter(({ actual }) => (actual === own) === isOwn).map(({ scores }) => scores[output])
    return auroc(scoresOf(true), scoresOf(false))
  })
  const accuracy = sum(tallies.map(({ right }) => right)) / rows.length
  return {
    classes,
    accuracy,
    accuracyInterval: accuracyInterval(rows, accuracy),
    majority: Math.max(...tallies.map(({ actual }) => actual)) / rows.length,
    balancedAccuracy: meanOverClasses(tallies.map(({ right, actual }) => right / actual)),
    macroF1: meanOverClasses(tallies.map(({ right, actual, predicted }) => (2 * right) / (actual + predicted))),
    auroc: finiteOrNull(meanOverClasses(againstRest)),
    confusion,
  }
}

const finiteOrNull = (value: number): number | null => (Number.isFinite(value) ? value : null)

export function regressionMetricsOf(rows: readonly PredictedRow[]): RegressionMetrics {
  const [actual, predicted] = [rows.map((row) => row.actual), rows.map((row) => row.predicted)]
  const [centre, predictedCentre, spread] = [mean(actual), mean(predicted), standardDeviation(actual)]
  const squaredError = mean(rows.map((row) => (row.predicted - row.actual) ** 2))
  const covariance = mean(rows.map((row) => (row.actual - centre) * (row.predicted - predictedCentre)))
  return {
    r2: finiteOrNull(1 - squaredError / spread ** 2),
    r2Interval: intervalOf(
      rows,
      (row) => [1, row.actual - centre, (row.actual - centre) ** 2, (row.predicted - row.actual) ** 2],
      ([count, sum, squares, errors]) => 1 - errors / (squares - sum ** 2 / count),
    ),
    rootMeanSquaredError: Math.sqrt(squaredError),
    meanAbsoluteError: mean(rows.map((row) => Math.abs(row.predicted - row.actual))),
    correlation: finiteOrNull(covariance / (spread * standardDeviation(predicted))),
  }
}
