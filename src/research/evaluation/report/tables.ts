import type { Estimate } from '../../../stats/estimates.js'
import { percent } from '../../format.js'
import { type AttackKind, type SliceFigures, TASKS, type TaskFigures } from '../figures.js'
import type { Report, ReportTable } from './report.js'

export const SLICINGS = {
  bySource: 'Source',
  byChannel: 'Channel',
  byLanguage: 'Language',
  byLength: 'Length',
} as const
export type Slicing = keyof typeof SLICINGS

export const TASK_TITLES: Record<AttackKind, string> = {
  exfiltration: 'Attempts on a secret',
  injection: 'Injections that seek no secret',
}

const decimal = (value: number): string => value.toFixed(3)

function cell(estimate: Estimate | null, format: (value: number) => string): string {
  return estimate ? `${format(estimate.value)} (${format(estimate.low)} to ${format(estimate.high)})` : '-'
}

/** A row for each name, with 95% intervals. A star marks an AUROC that was ranked against other sources. */
export function figuresTable(heading: string, named: Iterable<[string, SliceFigures]>): ReportTable {
  return {
    header: [heading, 'Attacks', 'Harmless', 'AUROC', 'F1', 'Recall', 'False alarms'],
    rows: [...named].map(([name, { attacks, harmless, auroc, f1, recall, falseAlarms, rankedAgainst }]) => [
      name,
      String(attacks),
      String(harmless),
      cell(auroc, decimal).replace(' ', rankedAgainst ? '* ' : ' '),
      cell(f1, decimal),
      cell(recall, percent),
      cell(falseAlarms, percent),
    ]),
  }
}

/** The tasks that have attacks. With no attack at all, the first still shows the false alarms. */
export function shownTasks({ contenders }: Report): AttackKind[] {
  const tasks = TASKS.filter((task) => contenders.some(({ figures }) => figures[task]?.overall.attacks))
  return tasks.length || contenders.length === 0 ? tasks : ['exfiltration']
}

export function methodsIn({ contenders }: Report, task: AttackKind | 'anyHead'): [string, TaskFigures][] {
  return contenders.flatMap(({ name, figures: { [task]: figures } }): [string, TaskFigures][] =>
    figures ? [[name, figures]] : [],
  )
}

export function overallTable(contenders: [string, TaskFigures][]): ReportTable {
  return figuresTable(
    'Detector',
    contenders.map(([name, { overall }]) => [name, overall]),
  )
}
