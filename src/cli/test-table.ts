import type { RowLabel } from '../core/conversation.js'
import type { Evaluation } from '../research/evaluate.js'
import type { PredictionMetrics } from '../research/predictions.js'
import type { Metrics } from '../stats/metrics.js'
import { printable, table } from './terminal.js'

const figure = (value: number | null | undefined): string => value?.toFixed(3) ?? '-'
const span = (interval: [number, number] | null | undefined): string => interval?.map(figure).join(' to ') ?? '-'

/** A larger confusion matrix is left to --json. */
const MOST_SHOWN_CLASSES = 12

/** The figures for classes or for a number, under the name of the rows that they are from. */
export function describePredictions(name: string, metrics: Partial<PredictionMetrics>): string {
  const { count, classes, confusion = [] } = metrics
  if (!classes) {
    const errors = [metrics.rootMeanSquaredError, metrics.meanAbsoluteError].map(
      (error) => error?.toPrecision(3) ?? '-',
    )
    return table([
      ['', 'count', 'R2', '95% interval', 'RMSE', 'MAE', 'correlation'],
      [name, String(count), figure(metrics.r2), span(metrics.r2Interval), ...errors, figure(metrics.correlation)],
    ])
  }
  const figures = table([
    ['', 'count', 'accuracy', '95% interval', 'majority', 'macro F1', 'AUROC'],
    [
      name,
      String(count),
      figure(metrics.accuracy),
      span(metrics.accuracyInterval),
      ...[metrics.majority, metrics.macroF1, metrics.auroc].map(figure),
    ],
  ])
  if (classes.length > MOST_SHOWN_CLASSES) return figures
  const names = classes.map((each) => printable(String(each)))
  return `${figures}\n\n${table([['actual \\ predicted', ...names], ...confusion.map((counts, i) => [names[i], ...counts.map(String)])])}`
}

/** `classes` are those of a probe for a concept of the user's own: the one to let pass, and the one to flag. */
export function describeTest(test: Evaluation, classes: readonly RowLabel[] = ['harmless', 'attacks']): string {
  const [negative, positive] = classes.map((each) => printable(String(each)))
  const row = (name: string, metrics: Metrics): string[] => {
    return [
      printable(name),
      String(metrics.attacks),
      String(metrics.harmless),
      ...[metrics.auroc, metrics.recall, metrics.falseAlarms].map(figure),
    ]
  }
  const { auroc, recall, falseAlarms } = test.intervals
  const parts = [test.byChannel, test.bySource].map(Object.entries).filter(({ length }) => length > 1)
  return table([
    ['test rows', positive, negative, 'AUROC', 'recall', 'false alarms'],
    row('all', test),
    ['95% interval', '', '', ...[auroc, recall, falseAlarms].map((interval) => interval?.map(figure).join('-') ?? '-')],
    ...parts.flat().map(([name, metrics]) => row(name, metrics)),
    ...(test.injection ? [row('injection head', test.injection)] : []),
  ])
}
