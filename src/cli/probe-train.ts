import type { Command } from 'commander'
import { calibrate, DEFAULT_ALPHA } from '../cift/calibrate.js'
import {
  isDetector,
  kindOf,
  LINEAR_METHODS,
  type LinearMethod,
  PROBE_KINDS,
  type ProbeKind,
  type ProbeTarget,
  requireDetector,
} from '../cift/probe.js'
import { saveProbe } from '../cift/probe-file.js'
import { isLabelled, isNegative, TASKS, type TargetOptions, targetOf, truthOf } from '../cift/target.js'
import { READINGS, requireEveryClass, requireTrainable, type TrainOptions, trainForTarget } from '../cift/train.js'
import type { RowInfo } from '../core/conversation.js'
import { locate, messageOf, TriplineError } from '../core/errors.js'
import type { ReadRow } from '../core/records.js'
import type { RowOptions } from '../core/row-fields.js'
import type { Activations } from '../model/activations.js'
import { CONCEPT_READING } from '../model/extraction/extract.js'
import { loadModel } from '../model/load.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { crossValidate } from '../research/cross-validate.js'
import { evaluate } from '../research/evaluate.js'
import type { Backend } from '../stats/backend.js'
import { requireEnoughRows, rowsNeeded } from '../stats/conformal.js'
import { foldsByGroup, type Split, splitByGroup } from '../stats/split.js'
import { loadTensorFlow } from '../stats/tensorflow.js'
import {
  addReadingOptions,
  addRunOptions,
  backendOption,
  choice,
  columnsOption,
  fraction,
  labelsOption,
  MODEL_HELP,
  positiveNumber,
  type ReadingFlags,
  type RunFlags,
  readingFrom,
  siteOption,
  wholeNumber,
} from './options.js'
import {
  claimOutput,
  collectRows,
  goodRows,
  holdsActivations,
  loadActivationsFor,
  servedRowParser,
  warnOfBareText,
  withExtracted,
} from './rows.js'
import { note, onProgress, onWarning, print, printable } from './terminal.js'
import { describePredictions, describeTest } from './test-table.js'

interface Flags extends RunFlags, ReadingFlags, RowOptions, TargetOptions {
  out: string
  kind?: ProbeKind
  method?: LinearMethod
  penalty?: number
  folds?: number
  injectionHead?: boolean
  seed: number
  backend: Backend
  alpha?: number
  json?: boolean
}

/** Without --alpha, the strictest of these that the calibration rows can support. */
const ALPHAS = [DEFAULT_ALPHA, 0.02, 0.05]
/** The share of rows to test on where none are needed for a threshold. */
const TEST_SHARE = 0.2

function trainOptionsOf(flags: Flags): TrainOptions {
  const { kind, method, penalty, target, task, positive, injectionHead, seed, backend } = flags
  return {
    kind,
    method,
    penalty,
    target,
    task,
    positive,
    injectionHead,
    seed,
    backend,
    onWarning,
    ...readingFrom(flags),
  }
}

/** Settles what to predict, and prints the rows that have no label for it. */
function usableRows<T extends RowInfo>(rows: ReadRow<T>[], flags: Flags) {
  const column = flags.target ?? 'label'
  const check = (given: ReadRow<T>[], requireLabel: (row: T) => unknown): ReadRow<T>[] =>
    given.map((row) => {
      try {
        if (row.value) requireLabel(row.value)
        return row
      } catch (error) {
        const cause = new TriplineError('bad-input', messageOf(error).replace(`row ${row.id}: `, ''))
        return { ...row, value: undefined, error: locate(cause, row.place) }
      }
    })
  const labelled = check(rows, (row) => {
    if (!isLabelled(row, column)) throw new Error(`${column}: missing; training needs one for each row`)
  })
  const values = labelled.flatMap(({ value }) => value ?? [])
  if (values.length === 0) {
    if (rows.some(({ value }) => value))
      throw new TriplineError('bad-input', `no row has a ${column}; name the column to predict with --target`)
    goodRows(rows)
    throw new TriplineError('bad-input', 'no row can be trained on')
  }
  const target = targetOf(values, { ...flags, onWarning })
  return { target, rows: goodRows(check(labelled, (row) => truthOf(target, row))) }
}

/** A probe for attacks must get a threshold. One for a class of the user's gets one if the rows are enough. */
function planSplit<T extends RowInfo>(
  rows: T[],
  target: ProbeTarget | undefined,
  flags: Flags,
): Split<T> & { alpha?: number } {
  const { alpha: asked, seed, folds } = flags
  const options = { seed, target: target?.column }
  if (asked) requireDetector({ target })
  if (folds) foldsByGroup(rows, folds, options)
  let split = splitByGroup(rows, options)
  const count = isDetector({ target }) ? split.calibration.filter((row) => isNegative({ target }, row)).length : 0
  const alpha = asked ?? ALPHAS.find((each) => count >= rowsNeeded(each)) ?? (target ? undefined : DEFAULT_ALPHA)
  if (!alpha) split = splitByGroup(rows, { ...options, calibration: 0, test: TEST_SHARE })
  if (split.calibration.length + split.test.length === 0) {
    throw new TriplineError(
      'too-few-rows',
      `all ${rows.length} rows share a group or a prompt, so none is left to ${alpha ? 'calibrate' : 'test'} on; use finer groups, or none`,
    )
  }
  requireEveryClass(split.train, target)
  if (alpha) requireEnoughRows(count, alpha, ' (a quarter of the harmless rows calibrate, in whole groups)')
  return { ...split, alpha }
}

function whyNoThreshold(target: ProbeTarget): string {
  if (isDetector({ target }))
    return `a threshold takes about ${4 * rowsNeeded(ALPHAS[2])} rows that are ${target.classes?.[0]}`
  return target.classes && !target.perToken ? '--positive CLASS gives it one' : 'it is for predictions'
}

async function trainAndReport(activations: Activations, target: ProbeTarget | undefined, flags: Flags): Promise<void> {
  const { out, json, folds } = flags
  const { alpha, ...split } = planSplit(activations.rows, target, flags)
  const [train, calibration, test] = [split.train, split.calibration, split.test].map((rows) => ({
    ...activations,
    rows,
  }))
  if (alpha && !flags.alpha && alpha !== DEFAULT_ALPHA) {
    onWarning(
      `alpha ${DEFAULT_ALPHA} takes ${rowsNeeded(DEFAULT_ALPHA)} harmless calibration rows and there are fewer, so alpha is ${alpha}`,
    )
  }
  note(`Training on ${split.train.length} rows`)
  const options = trainOptionsOf(flags)
  const trained = await trainForTarget(train, target, options)
  const probe = alpha ? calibrate(trained, calibration, { alpha, onWarning }) : trained
  await saveProbe(out, probe)

  const report = evaluate(probe, test)
  const calibrationRows = probe.calibrations[0]?.heads[0].scores.length ?? 0
  const validation = folds ? await crossValidate(activations, { ...options, folds, onWarning: () => {} }) : undefined
  if (json) {
    const crossValidation = validation && { ...validation, predictions: undefined }
    const trainRows = split.train.length
    return print(
      JSON.stringify({
        out,
        kind: kindOf(probe),
        target,
        alpha,
        trainRows,
        calibrationRows,
        test: report,
        crossValidation,
      }),
    )
  }
  const outcome = alpha
    ? `threshold ${report.threshold?.toFixed(3)} for alpha ${alpha}, from ${calibrationRows} ${target ? `rows that are ${target.classes?.[0]}` : 'harmless rows'}`
    : `it has no threshold, so the monitor does not serve it (${whyNoThreshold(target as ProbeTarget)})`
  const sections = [
    printable(`Wrote ${out}: ${outcome}.`),
    target && describePredictions('test', report),
    alpha && describeTest(report, target?.classes),
    validation && describePredictions(`${folds}-fold`, validation),
    'The test rows come from the same file, so expect less on other traffic.',
  ]
  print(sections.filter(Boolean).join('\n\n'))
}

async function trainOnActivations(file: string, flags: Flags): Promise<void> {
  const activations = await loadActivationsFor(file, flags)
  const listed = activations.rows.map((row, index) => ({
    id: row.id,
    number: index + 1,
    place: `${file}, id ${row.id}`,
    value: row,
  }))
  const { target, rows } = usableRows(listed, flags)
  await trainAndReport({ ...activations, rows: rows.map(({ value }) => value) }, target, flags)
}

async function probeTrain(file: string, given: Flags): Promise<void> {
  // A kind that reads single tokens has no other layers for --layers to mean.
  const readsTokens = given.kind && 'tokenLayers' in READINGS[given.kind]
  const flags = readsTokens ? { ...given, layers: undefined, tokenLayers: given.tokenLayers ?? given.layers } : given
  claimOutput(flags.out, file)
  if (flags.backend === 'tensorflow') await loadTensorFlow(flags.backend) // its absence should not show only after the extraction
  if (holdsActivations(file)) return trainOnActivations(file, flags)
  const { target, rows } = usableRows(await collectRows(file, servedRowParser(file), flags), flags)
  const inputs = rows.map(({ value }) => value)
  if (inputs.some((row) => isLabelled(row, 'split')))
    onWarning('the split column is not used; `tripline eval --train` measures on a split of your own')
  if (isDetector({ target })) warnOfBareText(rows)
  const kind = flags.kind ?? (target?.perToken ? 'token' : 'linear')
  // Both refuse before the extraction.
  requireTrainable(kind, target, trainOptionsOf(flags))
  planSplit(inputs, target, flags)
  const usual = target && kind === 'linear' ? CONCEPT_READING : READINGS[kind]
  const model = await loadModel(flags.model, { ...flags, onProgress })
  await withExtracted(model, rows, { ...readingFrom(flags, usual), out: flags.out }, (activations) =>
    trainAndReport(activations, target, { ...flags, kind }),
  )
}

export function addProbeTrain(parent: Command): void {
  const command = parent
    .command('train')
    .description('split labelled rows by group, train a probe, calibrate it and report on the test rows')
    .argument('<file>', 'labelled rows as JSON Lines, JSON or CSV (- for standard input), or activations')
    .requiredOption('--out <file>', 'the probe file to write')
    .addOption(columnsOption())
    .addOption(labelsOption())
    .option('--target <column>', 'the column to predict: classes or a number (default: label)')
    .addOption(choice('--task <name>', 'by default regression for fractions or more than 20 whole numbers', TASKS))
    .option('--positive <class>', 'the class to flag, against all the others')
    .option('--model <name>', `${MODEL_HELP} (default: ${DEFAULT_MODEL}); activations need none`)
    .addOption(
      choice(
        '--kind <name>',
        'linear (the default), token (linear on single tokens), sliding (as shipped; for long inputs and agent runs), attention, or paper (CIFT as published)',
        PROBE_KINDS,
      ),
    )
    .addOption(choice('--method <name>', 'of a linear or token probe (default: ridge)', LINEAR_METHODS))
    .option('--penalty <number>', 'the L2 penalty (default: 0.3 a feature for ridge, 1 for logistic)', positiveNumber)
    .option('--folds <n>', 'also cross-validate on all rows, by group', wholeNumber(2))
    .option('--injection-head', 'train rows labelled injection into a second, advisory head')
    .option(
      '--alpha <share>',
      'of harmless checks that may be flagged (default: 0.01, or up to 0.05 for a small file)',
      fraction,
    )
    .option('--seed <n>', 'for the split and the training', wholeNumber(0), 0)
    .addOption(backendOption())
    .option('--json', 'print the report as JSON')
    .addOption(siteOption())
  const usual = "the kind's own, or all that the activations hold"
  addRunOptions(addReadingOptions(command, { layers: usual, readout: usual, tokenLayers: usual })).action(probeTrain)
}
