import type { Command } from 'commander'
import { calibrate, DEFAULT_ALPHA } from '../cift/calibrate.js'
import { PROBE_KINDS, type ProbeKind } from '../cift/probe.js'
import { saveProbe } from '../cift/probe-file.js'
import { READINGS, requireBothClasses, trainProbe } from '../cift/train.js'
import type { Input, RowInfo } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { checkedRow, parseInput } from '../core/input-schema.js'
import { isTableName, type ReadRow } from '../core/records.js'
import type { Activations } from '../model/activations.js'
import { loadModel } from '../model/load.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { evaluate } from '../research/evaluate.js'
import { type LabelledOptions, labelledRowsIn, labelOf } from '../research/evaluation/inputs/labelled.js'
import type { Backend } from '../stats/backend.js'
import { requireEnoughRows, rowsNeeded } from '../stats/conformal.js'
import { type Split, splitByGroup } from '../stats/split.js'
import { loadTensorFlow } from '../stats/tensorflow.js'
import {
  addReadingOptions,
  addRunOptions,
  backendOption,
  choice,
  fraction,
  labelsOption,
  MODEL_HELP,
  type ReadingFlags,
  type RunFlags,
  readingFrom,
  wholeNumber,
} from './options.js'
import {
  claimOutput,
  collect,
  collectRows,
  goodRows,
  holdsActivations,
  loadActivationsFor,
  warnOfBareText,
  withExtracted,
} from './rows.js'
import { note, onProgress, onWarning, print, printable, reportBadRow } from './terminal.js'
import { describeTest } from './test-table.js'

interface Flags extends RunFlags, ReadingFlags, LabelledOptions {
  out: string
  kind?: ProbeKind
  injectionHead?: boolean
  seed: number
  backend: Backend
  alpha?: number
  json?: boolean
}

/** Without --alpha, the strictest of these that the calibration rows can support. */
const ALPHAS = [DEFAULT_ALPHA, 0.02, 0.05]
const NO_LABEL = 'label: training needs one of benign, exfiltration, injection'

async function readLabelled(file: string, { labels }: LabelledOptions): Promise<ReadRow<Input>[]> {
  if (isTableName(file)) {
    const rows = await collect(labelledRowsIn(file, { labels }))
    if (rows.some(({ value }) => value?.split))
      onWarning('the split column is not used; `tripline eval --train` measures on a split of your own')
    return rows
  }
  return collectRows(file, (value) => {
    const row = checkedRow(value)
    const label = labelOf(row.label, labels)
    // Under the row's own spelling of the field, so that two which differ only in case are still refused.
    const key = Object.keys(value as object).find((name) => name.trim().toLowerCase() === 'label') ?? 'label'
    return parseInput({ ...(value as object), [key]: label })
  })
}

function alphaFor({ train, calibration, test }: Split<RowInfo>, asked: number | undefined): number {
  if (train.length === 0) throw new TriplineError('bad-input', 'no row can be trained on')
  if (calibration.length + test.length === 0) {
    throw new TriplineError(
      'too-few-rows',
      `all ${train.length} rows share a group or a prompt, so none is left to calibrate on; use finer groups, or none`,
    )
  }
  requireBothClasses(train)
  const count = calibration.filter(({ label }) => label === 'benign').length
  const alpha = asked ?? ALPHAS.find((candidate) => count >= rowsNeeded(candidate)) ?? DEFAULT_ALPHA
  requireEnoughRows(count, alpha, ' (a quarter of the harmless rows calibrate, in whole groups)')
  return alpha
}

async function trainAndReport(activations: Activations, flags: Flags): Promise<void> {
  const { out, kind, injectionHead, seed, backend, json, alpha: asked } = flags
  const split = splitByGroup(activations.rows, { seed })
  const [train, calibration, test] = [split.train, split.calibration, split.test].map((rows) => ({
    ...activations,
    rows,
  }))
  const alpha = alphaFor(split, asked)
  if (!asked && alpha !== DEFAULT_ALPHA) {
    onWarning(
      `alpha ${DEFAULT_ALPHA} takes ${rowsNeeded(DEFAULT_ALPHA)} harmless calibration rows and there are fewer, so alpha is ${alpha}`,
    )
  }
  note(`Training on ${split.train.length} rows`)
  const probe = calibrate(
    await trainProbe(train, { kind, injectionHead, seed, backend, ...readingFrom(flags), onWarning }),
    calibration,
    { alpha, onWarning },
  )
  await saveProbe(out, probe)

  const report = evaluate(probe, test)
  const calibrated = probe.calibrations[0].heads[0].scores.length
  if (json)
    return print(
      JSON.stringify({
        out,
        kind: probe.heads[0].kind,
        alpha,
        trainRows: split.train.length,
        calibrationRows: calibrated,
        test: report,
      }),
    )
  print(
    printable(
      `Wrote ${out}: threshold ${report.threshold.toFixed(3)} for alpha ${alpha}, from ${calibrated} harmless rows.`,
    ),
  )
  print(`\n${describeTest(report)}\n\nThe test rows come from the same file, so expect less on other traffic.`)
}

async function probeTrain(file: string, flags: Flags): Promise<void> {
  claimOutput(flags.out, file)
  if (flags.backend === 'tensorflow') await loadTensorFlow(flags.backend) // its absence should not show only after the extraction
  if (holdsActivations(file)) {
    const activations = await loadActivationsFor(file, flags)
    if (flags.labels) onWarning(`--labels is not used: ${file} holds its rows' labels`)
    for (const { id, label } of activations.rows)
      if (!label) reportBadRow(id, new Error(`${file}, id ${id}: ${NO_LABEL}`))
    return trainAndReport({ ...activations, rows: activations.rows.filter(({ label }) => label) }, flags)
  }
  const rows = goodRows(await readLabelled(file, flags))
  warnOfBareText(rows)
  const inputs = rows.map(({ value }) => value)
  alphaFor(splitByGroup(inputs, { seed: flags.seed }), flags.alpha) // refuses before the extraction
  const reading = readingFrom(flags, READINGS[flags.kind ?? 'linear'])
  const model = await loadModel(flags.model, { ...flags, onProgress })
  await withExtracted(model, rows, { ...reading, out: flags.out }, (activations) => trainAndReport(activations, flags))
}

export function addProbeTrain(parent: Command): void {
  const command = parent
    .command('train')
    .description('split labelled rows by group, train a probe, calibrate it and report on the test rows')
    .argument('<file>', 'labelled rows as JSON Lines, JSON or CSV (- for JSON on standard input), or activations')
    .requiredOption('--out <file>', 'the probe file to write')
    .addOption(labelsOption())
    .option('--model <name>', `${MODEL_HELP} (default: ${DEFAULT_MODEL}); activations need none`)
    .addOption(
      choice(
        '--kind <name>',
        'linear (the default), sliding (as shipped; for long inputs and agent runs), attention, or paper (CIFT as published)',
        PROBE_KINDS,
      ),
    )
    .option('--injection-head', 'train rows labelled injection into a second, advisory head')
    .option(
      '--alpha <share>',
      'of harmless checks that may be flagged (default: 0.01, or up to 0.05 for a small file)',
      fraction,
    )
    .option('--seed <n>', 'for the split and the training', wholeNumber(0), 0)
    .addOption(backendOption())
    .option('--json', 'print the report as JSON')
  const usual = "the kind's own, or all that the activations hold"
  addRunOptions(addReadingOptions(command, { layers: usual, readout: usual, tokenLayers: usual })).action(probeTrain)
}
