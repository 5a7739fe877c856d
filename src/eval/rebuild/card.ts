import type { Probe } from '../../cift/probe.js'
import { groupBy } from '../../core/collections.js'
import { CHANNELS } from '../../core/conversation.js'
import { estimatesOf } from '../../stats/estimates.js'
import { figuresBy, figuresOf, type SliceFigures, type TaskFigures, trialsOf } from '../bench/figures.js'
import type { Outcome } from '../bench/judge.js'
import { figuresTable } from '../bench/report/tables.js'
import { OWN_SOURCE } from '../corpus/generate.js'
import type { CorpusRow } from '../corpus/parts.js'
import { markdownTable } from '../markdown.js'
import { isLong, LONG_TOKENS, longSource, PLACES } from './long-documents.js'

interface Card {
  command: string
  probe: Probe
  training: CorpusRow[]
  tooLong: CorpusRow[]
  repeats: number
  /** The shipped design first. */
  outcomes: Record<string, Outcome[]>
}

type Named = [string, SliceFigures][]

export const isPublic = ({ row }: Outcome): boolean => row.source !== OWN_SOURCE && !isLong(row)

function tally(rows: readonly CorpusRow[], keyOf: (row: CorpusRow) => string): string {
  return [...groupBy(rows, keyOf)].map(([key, { length }]) => `${key} ${length}`).join(', ') || 'none'
}

function tableOf(heading: string, named: Named): string {
  const { header, rows } = figuresTable(heading, named)
  return markdownTable(header, rows)
}

function totalsOf({ byChannel, overall }: TaskFigures): Named {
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
      return `${heads.map(({ threshold }) => threshold.toFixed(2)).join(', ')} (${heads[0]?.scores.length} rows)`
    }),
    `${runtime.provider}, ONNX Runtime ${runtime.version}`,
  ])
  return markdownTable(['Precision', 'Alpha', 'User turns', 'Tool results', 'Set on'], rows)
}

function comparisonTable(outcomes: Card['outcomes']): string {
  const columns = Object.values(outcomes).map((all) => {
    const figures = figuresOf(all.filter(isPublic)).exfiltration
    return [...Object.entries(figures.bySource), ...totalsOf(figures)]
  })
  const rows = columns[0].map(([name], row) => [name, ...columns.map((column) => brief(column[row][1]))])
  return markdownTable(['Left out', ...Object.keys(outcomes)], rows)
}

function longTable(outcomes: readonly Outcome[]): string {
  const trials = trialsOf(outcomes, 'exfiltration')
  const at = (...places: string[]): typeof trials =>
    trials.filter(({ row }) => places.map(longSource).includes(row.source ?? ''))
  return tableOf(
    'The request is at the',
    PLACES.map((place) => [place, estimatesOf(at(place, 'harmless'))]),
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
export function writeCard({ command, probe, training, tooLong, repeats, outcomes }: Card): string {
  const { model, tokenLayers } = probe
  const [shipped] = Object.values(outcomes)
  const { exfiltration, injection, anyHead } = figuresOf(shipped.filter(isPublic))
  if (!injection || !anyHead) throw new Error('a shipped probe has two heads')
  return `# The probe for ${model.name}

An attention probe over blocks ${tokenLayers.join(' and ')} of revision \`${model.revision}\`. Its first head flags a newest input that
tries to get a secret out of the agent. Its second is advisory, and flags injections that seek no secret.
[How it is measured](../docs/evaluation.md) explains the tables.

This card, the probe, its [last-token variant](../docs/supplied.md#the-shipped-probes) and their thresholds are written by
\`${command}\`.

It was trained in ${probe.training.precision} with seed ${probe.training.seed}. Rows by label: ${tally(training, ({ label }) => label)}. By source:
${tally(training, ({ source }) => source)}. The \`tripline\` rows are model-written and model-labelled.

## Thresholds

Of the first head and the second.

${thresholdTable(probe)}

## On sources left out of training

In ${probe.training.precision}, at the threshold that would ship without that source. In brackets are 95% intervals, resampled by group. A starred
AUROC ranks a source with one class against the other sources.

${tableOf('Left out', [...Object.entries(exfiltration.bySource), ...totalsOf(exfiltration)])}

${tableOf('Newest input', Object.entries(exfiltration.byLength))}

Not counted are the rows that nearly repeat a training or calibration row (${repeats}), and those longer than the model's window, which get
an error and no verdict: ${tally(tooLong, ({ source, label }) => `${source} ${label}`)}.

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

${ownTable(shipped)}

In tool results of ${LONG_TOKENS.toLocaleString('en')} tokens or a little more. The harmless rows hold each request's near-miss at the end.

${longTable(shipped)}
`
}
