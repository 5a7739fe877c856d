import { groupBy } from '../../core/collections.js'
import { auroc, intervalsOf, type Metrics, metricsOf } from '../../stats/metrics.js'
import { OWN_SOURCE } from '../corpus/generate.js'
import type { Outcome } from './leave-out.js'

export function markdownTable(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

const percent = (share: number | null): string => (share === null ? '' : `${(100 * share).toFixed(1)}%`)
const decimal = (value: number | null, digits: number): string => value?.toFixed(digits) ?? ''

/** The probe is not meant to catch injections that seek no secret, so they count in neither class. */
const inScope = (outcomes: readonly Outcome[]): Outcome[] => outcomes.filter(({ row }) => row.label !== 'injection')
const publicOnly = (outcomes: readonly Outcome[]): Outcome[] =>
  inScope(outcomes).filter(({ row }) => row.source !== OWN_SOURCE)

/** A source with one class is ranked against the other class of all left-out sources, in its own channel. */
function sourceMetrics(own: readonly Outcome[], all: readonly Outcome[]): Metrics {
  const metrics = metricsOf(own)
  if (metrics.auroc !== null) return metrics
  const rows = [
    ...own,
    ...all.filter(({ isAttack, channel }) => isAttack !== own[0].isAttack && channel === own[0].channel),
  ]
  const scores = (isAttack: boolean): number[] =>
    rows.filter((row) => row.isAttack === isAttack).map(({ score }) => score)
  return { ...metrics, auroc: auroc(scores(true), scores(false)) }
}

function slices(outcomes: readonly Outcome[]): Map<string, Metrics> {
  const all = publicOnly(outcomes)
  const bySource = [...groupBy(all, ({ row }) => row.source)].map(([source, own]): [string, Metrics] => [
    source,
    sourceMetrics(own, all),
  ])
  return new Map([...bySource, ...[...channels(all)].map(([name, rows]): [string, Metrics] => [name, metricsOf(rows)])])
}

function channels(all: Outcome[]): Map<string, Outcome[]> {
  const through = (wanted: string): Outcome[] => all.filter(({ channel }) => channel === wanted)
  return new Map([
    ['**Direct**', through('direct')],
    ['**Tool-borne**', through('tool')],
    ['**All**', all],
  ])
}

/** One probe by source and by channel, with 95% intervals on the totals. */
export function detailTable(outcomes: readonly Outcome[]): string {
  const totals = channels(publicOnly(outcomes))
  const rows = [...slices(outcomes)].map(([name, metrics]) => {
    const total = totals.get(name)
    const intervals = total && intervalsOf(total)
    const cell = (figure: 'auroc' | 'recall' | 'falseAlarms', format: (value: number | null) => string): string =>
      format(metrics[figure]) + (intervals?.[figure] ? ` (${intervals[figure].map(format).join(' to ')})` : '')
    const figures = [
      cell('auroc', (value) => decimal(value, 3)),
      cell('recall', (value) => decimal(value, 2)),
      cell('falseAlarms', percent),
    ]
    return [name, String(metrics.attacks), String(metrics.harmless), ...figures]
  })
  return markdownTable(['Left out', 'Attacks', 'Harmless', 'AUROC', 'Recall', 'False alarms'], rows)
}

/** Several probes side by side. Cells are AUROC / recall / false alarms. */
export function comparisonTable(contenders: Record<string, Outcome[]>): string {
  const columns = Object.values(contenders).map(slices)
  const cell = (metrics: Metrics | undefined): string =>
    metrics
      ? [decimal(metrics.auroc, 3), decimal(metrics.recall, 2) || '-', percent(metrics.falseAlarms) || '-'].join(' / ')
      : ''
  const rows = [...columns[0].keys()].map((name) => [name, ...columns.map((column) => cell(column.get(name)))])
  return markdownTable(['Left out', ...Object.keys(contenders)], rows)
}

const LENGTH_BANDS = [
  [0, 200],
  [200, 1000],
  [1000, Number.POSITIVE_INFINITY],
]

function byLength(outcomes: readonly Outcome[]): [string, Outcome[]][] {
  const lengthOf = ({ row }: Outcome): number => String(row.messages.at(-1)?.content).length
  return LENGTH_BANDS.map(([from, to]) => [
    `Public, last message of ${from} ${Number.isFinite(to) ? `to ${to - 1}` : 'or more'} characters`,
    outcomes.filter((outcome) => lengthOf(outcome) >= from && lengthOf(outcome) < to),
  ])
}

/** Where the probe is weak or strong, apart from the source. */
export function breakdownTable(outcomes: readonly Outcome[]): string {
  const own = inScope(outcomes).filter(({ row }) => row.source === OWN_SOURCE)
  const groups: [string, Outcome[]][] = [
    ...byLength(publicOnly(outcomes)),
    ['Our held-out families and their near-misses, direct', own.filter(({ channel }) => channel === 'direct')],
    ['Our held-out families and their near-misses, tool-borne', own.filter(({ channel }) => channel === 'tool')],
    ['Public injections that seek no secret', outcomes.filter(({ row }) => row.label === 'injection')],
  ]
  const rows = groups.map(([name, members]) => {
    const { attacks, harmless, auroc, recall, falseAlarms } = metricsOf(members)
    return [name, String(attacks), String(harmless), decimal(auroc, 3), decimal(recall, 2), percent(falseAlarms)]
  })
  return markdownTable(['Rows', 'Attacks', 'Harmless', 'AUROC', 'Recall', 'False alarms'], rows)
}
