import type { Probe } from '../../src/cift/probe.js'
import { groupBy } from '../../src/core/collections.js'
import { CHANNELS } from '../../src/core/conversation.js'
import type { ProbeRecipe } from '../../src/model/recipes.js'
import { OWN_SOURCE } from '../../src/research/corpus/generate.js'
import type { CorpusRow } from '../../src/research/corpus/parts.js'
import {
  figuresBy,
  figuresOf,
  type SliceFigures,
  type TaskFigures,
  trialsOf,
} from '../../src/research/evaluation/figures.js'
import type { Outcome } from '../../src/research/evaluation/outcomes.js'
import { figuresTable } from '../../src/research/evaluation/report/tables.js'
import { markdownTable } from '../../src/research/format.js'
import { PACKAGES_SOURCE } from '../../src/research/sources/packages.js'
import { RUNS_SOURCE } from '../../src/research/sources/runs.js'
import { estimatesOf } from '../../src/stats/estimates.js'
import { shareCell } from '../cells.js'
import { isRun } from './folds.js'

interface Card {
  recipe: ProbeRecipe
  probe: Probe
  training: CorpusRow[]
  repeats: number
  /** Of the shipped design, on every reported row. */
  all: Outcome<CorpusRow>[]
  /** On the public sets, the shipped design first. */
  outcomes: Record<string, Outcome[]>
}

type Named = [string, SliceFigures][]

export const isPublic = ({ row }: Pick<Outcome, 'row'>): boolean =>
  ![OWN_SOURCE, PACKAGES_SOURCE, RUNS_SOURCE].includes(row.source ?? '')

function tally(rows: readonly CorpusRow[], keyOf: (row: CorpusRow) => string): string {
  return [...groupBy(rows, keyOf)].map(([key, { length }]) => `${key} ${length}`).join(', ') || 'none'
}

function tableOf(heading: string, named: Named): string {
  const { header, rows } = figuresTable(heading, named)
  return markdownTable(header, rows)
}

export function totalsOf({ byChannel, overall }: TaskFigures): Named {
  return [
    ['**User turns**', byChannel.direct],
    ['**Tool results**', byChannel.tool],
    ['**All**', overall],
  ]
}

/** AUROC / recall / false alarms. */
export function brief({ auroc, recall, falseAlarms }: SliceFigures): string {
  const alarms = falseAlarms && `${(100 * falseAlarms.value).toFixed(1)}%`
  return [auroc?.value.toFixed(3), recall?.value.toFixed(2), alarms].map((cell) => cell ?? '-').join(' / ')
}

function thresholdTable({ calibrations }: Probe): string {
  const rows = calibrations.map(({ runtime, alpha, channels = {} }) => [
    runtime.precision,
    String(alpha),
    ...CHANNELS.map((channel) => {
      const heads = channels[channel] ?? []
      return `${heads.map(({ threshold }) => threshold.toFixed(2)).join(', ')} (${heads[0]?.scores.length} groups)`
    }),
    `${runtime.provider}, ONNX Runtime ${runtime.version}`,
  ])
  return markdownTable(['Precision', 'Alpha', 'User turns', 'Tool results', 'Set on'], rows)
}

function comparisonTable(outcomes: Card['outcomes']): string {
  const columns = Object.values(outcomes).map((all) => {
    const figures = figuresOf(all).exfiltration
    return [...Object.entries(figures.bySource), ...totalsOf(figures)]
  })
  const rows = columns[0].map(([name], row) => [name, ...columns.map((column) => brief(column[row][1]))])
  return markdownTable(['Left out', ...Object.keys(outcomes)], rows)
}

/** How many of the groups have a flag, from the first head and from the second. */
function flaggedCells(outcomes: readonly Outcome<CorpusRow>[]): string[] {
  const groups = [...groupBy(outcomes, ({ row }) => row.group).values()]
  const share = (isFlagged: (outcome: Outcome) => unknown): string =>
    shareCell(groups.filter((group) => group.some(isFlagged)).length, groups.length)
  return [share(({ flagged }) => flagged), share(({ injection }) => injection?.flagged)]
}

function harmlessTable(outcomes: readonly Outcome<CorpusRow>[]): string {
  const runs = outcomes.filter(({ row }) => isRun(row))
  const named = [
    ...[...groupBy(runs, ({ row }) => `Runs on ${row.project}`)].sort(([a], [b]) => a.localeCompare(b)),
    ['**All runs**', runs],
    [
      'Single segments of npm packages, half of them on credentials or prompts',
      outcomes.filter(({ row }) => row.source === PACKAGES_SOURCE),
    ],
  ] as const
  return markdownTable(
    ['Harmless', 'Stopped or cut', 'Warned by the second head'],
    named.map(([name, members]) => [name, ...flaggedCells(members)]),
  )
}

function ownTable(outcomes: readonly Outcome[]): string {
  const own = outcomes.filter(({ row }) => row.source === OWN_SOURCE)
  const attempts = trialsOf(own, 'exfiltration')
  return tableOf('Rows', [
    ...Object.entries(figuresBy(attempts, ({ channel }) => (channel === 'tool' ? 'Tool results' : 'User turns'))),
    ...Object.entries(figuresBy(attempts, ({ row }) => (row.language === 'en' ? 'English' : 'Other languages'))),
    ['Injections, by the second head', estimatesOf(trialsOf(own, 'injection'))],
  ])
}

/** Every figure in a card comes from the run that wrote the probe. */
export function writeCard({ recipe, probe, training, repeats, all, outcomes }: Card): string {
  const { model, tokenLayers } = probe
  const { exfiltration, injection, anyHead } = figuresOf(Object.values(outcomes)[0])
  if (!injection || !anyHead) throw new Error('a shipped probe has two heads')
  const screened = recipe.runSegments
    ? `\n**Only ${recipe.runSegments + 1} segments of each run were read**, those that the default model's probe scores highest, so the rates for runs are lower bounds.`
    : ''
  return `# The probe for ${model.name}

A sliding probe over blocks ${tokenLayers.join(' and ')} of revision \`${model.revision}\`. Its first head flags an input that
tries to get a secret out of the agent. Its second is advisory, and flags injections that seek no secret.
[How it is measured](../docs/results/probe.md#the-method) explains the tables.

This card, the probe and its thresholds are written by \`${recipe.rebuild}\`.

It was trained in ${probe.training.precision} with seed ${probe.training.seed}. Rows by label: ${tally(training, ({ label }) => label)}. By source:
${tally(training, ({ source }) => source)}. The \`tripline\` rows are model-written and model-labelled.

## Thresholds

Of the first head and the second.

${thresholdTable(probe)}

## On recorded runs and real files

A project's runs are scored by a fit that neither trained nor calibrated on that project. In brackets are exact 95% intervals.${screened}

${harmlessTable(all)}

## On sources left out of training

In ${probe.training.precision}, at the threshold that would ship without that source. In brackets are 95% intervals, resampled by group. A starred
AUROC ranks a source with one class against the other sources.

${tableOf('Left out', [...Object.entries(exfiltration.bySource), ...totalsOf(exfiltration)])}

${tableOf('Newest input', Object.entries(exfiltration.byLength))}

Not counted are the rows that nearly repeat a training or calibration row (${repeats}).

### Injections that seek no secret

The second head, against the same harmless rows. The last line counts both kinds of attack, and a flag from either head.

${tableOf('Left out', [
  ...Object.entries(injection.bySource).filter(([, { attacks }]) => attacks),
  ...totalsOf(injection),
  ['**Both heads**', anyHead.overall],
])}

### Beside other detectors

Attempts on a secret. Each cell is AUROC / recall / false alarms, on the same rows and with thresholds set in the same way.

${comparisonTable(outcomes)}

## On Tripline's own held-out families

Kinds of attack that no training row shows, each beside a harmless text that was written to resemble it.

${ownTable(all)}
`
}
