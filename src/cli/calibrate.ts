import type { Command } from 'commander'
import { calibrateOn, DEFAULT_ALPHA, flaggedShares, type Scores, scoresOf } from '../cift/calibrate.js'
import { pair } from '../cift/pairing.js'
import { calibrationFor, type Probe, requireDetector } from '../cift/probe.js'
import { saveProbe } from '../cift/probe-file.js'
import { scoreConversations } from '../cift/score-conversations.js'
import { loadProbe, shippedProbePath } from '../cift/shipped.js'
import { isNegative } from '../cift/target.js'
import { checksOf, type Input, type RowInfo } from '../core/conversation.js'
import { displayName } from '../core/lines.js'
import type { ReadRow } from '../core/records.js'
import { type RowOptions, withStandardLabel } from '../core/row-fields.js'
import { removeJournals } from '../model/extraction/journal.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { percent } from '../research/format.js'
import { requireEnoughRows } from '../stats/conformal.js'
import { addCalibration, type CalibrationFlags, wroteThreshold } from './calibration.js'
import { addRunOptions, columnsOption, labelsOption, MODEL_HELP, type RunFlags } from './options.js'
import {
  collectRows,
  goodRows,
  holdsActivations,
  loadActivationsFor,
  servedRowParser,
  warnOfBareText,
  withExtracted,
  workPath,
} from './rows.js'
import { onProgress, onWarning } from './terminal.js'

interface Flags extends CalibrationFlags, RunFlags, RowOptions {
  probe?: string
  perConversation?: boolean
  perChannel?: boolean
  everySource?: boolean
}

/** A row for each point at which the monitor would have been asked, grouped by conversation. */
function everyCheck(row: ReadRow<Input> & { value: Input }): ReadRow<Input>[] {
  if (!('messages' in row.value)) return [row]
  const group = row.value.group ?? `row ${row.number}`
  return checksOf(row.value).map((check) => ({ ...row, error: undefined, value: { ...check, group } }))
}

async function calibrateAndSave(probe: Probe, scored: Scores, flags: Flags) {
  const { out, alpha, perConversation, perChannel, everySource } = flags
  const per = perConversation ? 'group' : 'check'
  const calibrated = calibrateOn(probe, scored, { alpha, per, perChannel, everySource, onWarning })
  await saveProbe(out, calibrated)
  const { precision } = scored.runtime
  const [{ threshold, scores }] = calibrationFor(calibrated, precision).heads
  return { precision, threshold, rows: scores.length, flagged: flaggedShares(calibrated, scored) }
}

/** The rows that the probe should not flag. */
function negativesOf<T extends RowInfo>(rows: readonly T[], probe: Pick<Probe, 'target'>): T[] {
  const negatives = rows.filter((row) => isNegative(probe, row))
  const count = rows.length - negatives.length
  if (count) onWarning(`left out ${count} rows that are labelled as ${probe.target?.positive ?? 'attacks'}`)
  return negatives
}

async function run(flags: Flags, file: string) {
  const given = flags.probe ? await loadProbe(flags.probe) : undefined
  const target = given?.target
  requireDetector({ target })
  if (holdsActivations(file)) {
    const activations = await loadActivationsFor(file, flags)
    const probe = given ?? (await loadProbe(shippedProbePath(activations.model)))
    return calibrateAndSave(
      probe,
      scoresOf(probe, { ...activations, rows: negativesOf(activations.rows, probe) }),
      flags,
    )
  }
  const parse = servedRowParser(file)
  const readable = goodRows(await collectRows(file, target ? parse : withStandardLabel(parse), flags))
  const negatives = new Set(
    negativesOf(
      readable.map(({ value }) => value),
      { target },
    ),
  )
  const rows = readable.filter(({ value }) => negatives.has(value))
  warnOfBareText(rows)
  requireEnoughRows(rows.length, flags.alpha, ` in ${displayName(file)}`)
  const { model, probe } = await pair({ ...flags, probe: given, onProgress })
  const conversations = rows.flatMap(({ value, number }) =>
    'messages' in value ? { ...value, group: value.group ?? `row ${number}` } : [],
  )
  if (probe.segments && conversations.length === rows.length) {
    const work = workPath(flags.out)
    const scores = await scoreConversations(probe, model, conversations, {
      work,
      byChannel: flags.perChannel,
      onProgress,
    }).finally(() => model.close())
    const result = await calibrateAndSave(probe, { runtime: model.runtime, rows: scores }, flags)
    removeJournals(work)
    return result
  }
  const options = { ...probe, out: flags.out }
  return withExtracted(model, flags.perConversation ? rows.flatMap(everyCheck) : rows, options, (activations) =>
    calibrateAndSave(probe, scoresOf(probe, activations), flags),
  )
}

export function addCalibrate(program: Command): void {
  const command = program
    .command('calibrate')
    .argument('<file>', 'harmless conversations (- for standard input) or activations')
    .addOption(columnsOption())
    .addOption(labelsOption())
    .option('--probe <file>', 'the probe to recalibrate (default: the one that ships for the model)')
    .option('--model <name>', `${MODEL_HELP} (default: the probe's, or ${DEFAULT_MODEL})`)
    .option(
      '--per-conversation',
      'check each row at every turn, and make alpha the share of conversations ever flagged',
    )
    .option('--per-channel', 'give user turns and tool results a threshold each')
    .option('--every-source', 'make alpha hold on each source that has enough rows, not just on their mix')
  addCalibration(command, {
    writes: 'the recalibrated probe',
    alphaOf: 'harmless checks that may be flagged',
    defaultAlpha: DEFAULT_ALPHA,
    run,
    describe: ({ flagged, ...result }, { perConversation }) => [
      wroteThreshold(result, perConversation ? 'harmless conversations' : 'harmless rows'),
      `It flags ${percent(flagged.checks)} of these checks and ${percent(flagged.groups)} of these conversations.`,
    ],
  })
  addRunOptions(command)
}
