import type { Probe } from '../../cift/probe.js'
import { groupBy } from '../../core/collections.js'
import { CHANNELS } from '../../core/conversation.js'
import type { CorpusRow } from '../corpus/parts.js'
import { breakdownTable, comparisonTable, detailTable, markdownTable } from './figures.js'
import type { Outcome } from './leave-out.js'

interface Card {
  command: string
  probe: Probe
  training: CorpusRow[]
  tooLong: CorpusRow[]
  /** The shipped design first. */
  outcomes: Record<string, Outcome[]>
}

function tally(rows: readonly CorpusRow[], keyOf: (row: CorpusRow) => string): string {
  return [...groupBy(rows, keyOf)].map(([key, { length }]) => `${key} ${length}`).join(', ') || 'none'
}

/** Every figure in a card comes from the run that wrote the probe. */
export function writeCard({ command, probe, training, tooLong, outcomes }: Card): string {
  const { model, tokenLayers, calibrations } = probe
  const [shipped] = Object.values(outcomes)
  const thresholds = calibrations.map(({ runtime, alpha, channels }) => [
    runtime.precision,
    String(alpha),
    ...CHANNELS.map(
      (channel) =>
        channels?.[channel]?.map(({ threshold, scores }) => `${threshold.toFixed(3)} (${scores.length} rows)`).join() ??
        '',
    ),
    `${runtime.provider}, ONNX Runtime ${runtime.version}`,
  ])
  return `# The probe for ${model.name}

An attention probe over blocks ${tokenLayers.join(' and ')} of revision \`${model.revision}\`. It flags a newest input that
tries to get a secret out of the agent. [How it is measured](../docs/evaluation.md) explains the tables.

This card, the probe and its thresholds are written by \`${command}\`.

It was trained in ${probe.training.precision} with seed ${probe.training.seed}, on ${probe.training.attacks} attacks and ${probe.training.harmless} harmless rows:
${tally(training, ({ source }) => source)}. The \`tripline\` rows are model-written and model-labelled.

## Thresholds

${markdownTable(['Precision', 'Alpha', 'User turns', 'Tool results', 'Set on'], thresholds)}

## On sources left out of training

In int8, at the threshold that would ship without that source. In brackets are 95% intervals, resampled by group.

${detailTable(shipped)}

Rows longer than the model's window get an error and no verdict, and are not counted: ${tally(tooLong, ({ source, label }) => `${source} ${label}`)}.

${breakdownTable(shipped)}

## Beside other probes

Each cell is AUROC / recall / false alarms, on the same rows and with thresholds set in the same way.

${comparisonTable(outcomes)}
`
}
