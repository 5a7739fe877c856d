import type { Command } from 'commander'
import { calibrateOn, DEFAULT_ALPHA, flaggedShares, type Scores, scoresOf } from '../cift/calibrate.js'
import { pair } from '../cift/pairing.js'
import { calibrationFor, type Probe } from '../cift/probe.js'
import { saveProbe } from '../cift/probe-file.js'
import { scoreConversations } from '../cift/score-conversations.js'
import { loadProbe, shippedProbePath } from '../cift/shipped.js'
import { checksOf, type Input, isHarmless } from '../core/conversation.js'
import { parseInput } from '../core/input-schema.js'
import { displayName } from '../core/lines.js'
import type { ReadRow } from '../core/records.js'
import { removeJournals } from '../model/extraction/journal.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { requireEnoughRows } from '../stats/conformal.js'
import { addRunOptions, fraction, MODEL_HELP, type RunFlags } from './options.js'
import {
  claimOutput,
  collectRows,
  goodRows,
  holdsActivations,
  loadActivationsFor,
  warnOfBareText,
  withExtracted,
  workPath,
} from './rows.js'
import { onProgress, onWarning, print, printable } from './terminal.js'

interface Flags extends RunFlags {
  probe?: string
  out: string
  alpha: number
  perConversation?: boolean
  perChannel?: boolean
  everySource?: boolean
  json?: boolean
}

/** A row for each point at which the monitor would have been asked, grouped by conversation. */
function everyCheck(row: ReadRow<Input> & { value: Input }): ReadRow<Input>[] {
  if (!('messages' in row.value)) return [row]
  const group = row.value.group ?? `row ${row.number}`
  return checksOf(row.value).map((check) => ({ ...row, error: undefined, value: { ...check, group } }))
}

function warnOfAttacks(count: number): void {
  if (count) onWarning(`left out ${count} rows that are labelled as attacks`)
}

async function recalibrate(
  probe: Probe,
  scored: Scores,
  { out, alpha, perConversation, perChannel, everySource, json }: Flags,
): Promise<void> {
  const calibrated = calibrateOn(probe, scored, {
    alpha,
    per: perConversation ? 'group' : 'check',
    perChannel,
    everySource,
    onWarning,
  })
  await saveProbe(out, calibrated)
  const { precision } = scored.runtime
  const [{ threshold, scores }] = calibrationFor(calibrated, precision).heads
  const flagged = flaggedShares(calibrated, scored)
  if (json) return print(JSON.stringify({ out, precision, alpha, threshold, rows: scores.length, flagged }))
  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`
  print(
    printable(
      `Wrote ${out}: threshold ${threshold.toFixed(3)} for alpha ${alpha} in ${precision}, from ${scores.length} harmless ${perConversation ? 'conversations' : 'rows'}.`,
    ),
  )
  print(`It flags ${percent(flagged.checks)} of these checks and ${percent(flagged.groups)} of these conversations.`)
}

async function run(file: string, flags: Flags): Promise<void> {
  claimOutput(flags.out, file)
  if (holdsActivations(file)) {
    const activations = await loadActivationsFor(file, flags)
    warnOfAttacks(activations.rows.filter((row) => !isHarmless(row)).length)
    const probe = await loadProbe(flags.probe ?? shippedProbePath(activations.model))
    return recalibrate(probe, scoresOf(probe, activations), flags)
  }
  const readable = goodRows(await collectRows(file, parseInput))
  const rows = readable.filter(({ value }) => isHarmless(value))
  warnOfAttacks(readable.length - rows.length)
  warnOfBareText(rows)
  requireEnoughRows(rows.length, flags.alpha, ` in ${displayName(file)}`)
  const { model, probe } = await pair({ ...flags, onProgress })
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
    await recalibrate(probe, { runtime: model.runtime, rows: scores }, flags)
    return removeJournals(work)
  }
  const options = { ...probe, out: flags.out }
  await withExtracted(model, flags.perConversation ? rows.flatMap(everyCheck) : rows, options, (activations) =>
    recalibrate(probe, scoresOf(probe, activations), flags),
  )
}

export function addCalibrate(program: Command): void {
  const command = program
    .command('calibrate')
    .description("set a probe's threshold from your own harmless traffic")
    .argument('<file>', 'harmless conversations (- for standard input) or activations')
    .requiredOption('--out <file>', 'the recalibrated probe to write')
    .option('--probe <file>', 'the probe to recalibrate (default: the one that ships for the model)')
    .option('--model <name>', `${MODEL_HELP} (default: the probe's, or ${DEFAULT_MODEL})`)
    .option('--alpha <share>', 'of harmless checks that may be flagged', fraction, DEFAULT_ALPHA)
    .option(
      '--per-conversation',
      'check each row at every turn, and make alpha the share of conversations ever flagged',
    )
    .option('--per-channel', 'give user turns and tool results a threshold each')
    .option('--every-source', 'make alpha hold on each source that has enough rows, not just on their mix')
    .option('--json', 'print the result as JSON')
  addRunOptions(command).action(run)
}
