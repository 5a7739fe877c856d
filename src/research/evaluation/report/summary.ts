import type { SliceFigures } from '../figures.js'
import type { Report } from './report.js'
import { figuresTable, methodsIn, shownTasks, TASK_TITLES } from './tables.js'

const INTERVAL = / \((.*) to (.*)\)$/

/** The probe with its intervals and its sources, then the baselines. Narrow enough for a terminal. */
function summaryOf(title: string, [[name, figures], ...others]: ReturnType<typeof methodsIn>): string[][] {
  const sources = Object.entries(figures.bySource).map(([source, slice]): [string, SliceFigures] => [
    `  ${source}`,
    slice,
  ])
  const { header, rows } = figuresTable(title, [
    [name, figures.overall],
    ...(sources.length > 1 ? sources : []),
    ...others.map(([other, { overall }]): [string, SliceFigures] => [other, overall]),
  ])
  const intervals = rows[0].slice(1).map((cell) => INTERVAL.exec(cell)?.slice(1).join('-').replace('%-', '-') ?? '')
  const [first, ...rest] = rows.map(([label, ...cells]) => [label, ...cells.map((cell) => cell.replace(INTERVAL, ''))])
  return [header, first, ['  95% interval', ...intervals], ...rest]
}

/** A table for each kind of attack, and one for both heads together. The first row is the header. */
export function summaryTables(report: Report): string[][][] {
  const both = methodsIn(report, 'anyHead').map(([name, figures]): [string, typeof figures] => [
    name,
    { ...figures, bySource: {} },
  ])
  return [
    ...shownTasks(report).map((task) => summaryOf(TASK_TITLES[task], methodsIn(report, task))),
    ...(both.length ? [summaryOf('Both heads together', both)] : []),
  ]
}
