import type { Evaluation } from '../research/evaluate.js'
import type { Metrics } from '../stats/metrics.js'
import { printable, table } from './terminal.js'

export function describeTest(test: Evaluation): string {
  const figure = (value: number | null): string => value?.toFixed(3) ?? '-'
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
    ['test rows', 'attacks', 'harmless', 'AUROC', 'recall', 'false alarms'],
    row('all', test),
    ['95% interval', '', '', ...[auroc, recall, falseAlarms].map((interval) => interval?.map(figure).join('-') ?? '-')],
    ...parts.flat().map(([name, metrics]) => row(name, metrics)),
    ...(test.injection ? [row('injection head', test.injection)] : []),
  ])
}
