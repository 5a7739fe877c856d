import { type Command, InvalidArgumentError } from 'commander'
import { DEFAULT_ALPHA } from '../cift/calibrate.js'
import { saveProbe } from '../cift/probe-file.js'
import { loadProbe, shippedProbePath } from '../cift/shipped.js'
import { PRECISIONS } from '../model/precision.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import type { RecalibrateOptions } from '../monitor/calibration/recalibrate.js'
import { recalibrateFromStore } from '../monitor/calibration/recalibrate-store.js'
import { DEFAULT_TENANT } from '../monitor/scope.js'
import { defaultStorePath } from '../store/vault.js'
import { addCalibration, type CalibrationFlags, wroteThreshold } from './calibration.js'
import { choice } from './options.js'
import { onWarning, printable, table } from './terminal.js'

interface Flags extends CalibrationFlags, Omit<RecalibrateOptions, 'onWarning'> {
  store?: string
  probe?: string
  model?: string
}

const MOST_PRINTED = 20
const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 }

function moment(text: string): number {
  const [, count, unit] = /^(\d+)([mhd])$/.exec(text.toLowerCase()) ?? []
  const time = unit
    ? Date.now() - Number(count) * UNIT_MS[unit]
    : /^\d{4}-\d\d-\d\d/.test(text)
      ? Date.parse(text)
      : NaN
  if (Number.isFinite(time)) return time
  throw new InvalidArgumentError('Expected an age such as 30m, 12h or 7d, or a time such as 2026-01-31T09:00Z.')
}

/** The thresholds in the result are the main head's. */
async function run({ store = defaultStorePath(), out, probe: path, model, json, ...options }: Flags) {
  const given = await loadProbe(path ?? shippedProbePath(model ?? DEFAULT_MODEL))
  const { probe, calibration, leftOut, outliers, conversations, marked } = await recalibrateFromStore(store, given, {
    ...options,
    onWarning,
  })
  await saveProbe(out, probe)
  const assumed = leftOut + marked.attacks.count ? 'all of this traffic that was not left out' : 'all of this traffic'
  onWarning(`${assumed} was assumed harmless; attacks in it raise the threshold, and then more of them pass`)
  const { runtime, per, heads, channels = {} } = calibration
  return {
    precision: runtime.precision,
    per: per === 'check' ? 'check' : 'conversation',
    threshold: heads[0].threshold,
    rows: heads[0].scores.length,
    channels: Object.fromEntries(Object.entries(channels).map(([channel, [head]]) => [channel, head.threshold])),
    conversations,
    marked,
    leftOut,
    outliers: outliers.map(({ time, ...rest }) => ({ time: new Date(time).toISOString(), ...rest })),
  }
}

function describe(result: Awaited<ReturnType<typeof run>> & CalibrationFlags): string[] {
  const { out, per, channels, conversations, marked, outliers, leftOut } = result
  const dropped = outliers.filter((each) => each.leftOut)
  const shown = [...dropped.slice(0, MOST_PRINTED), ...outliers.filter((each) => !each.leftOut)]
  const rows = shown.map(({ score, head, channel = '', leftOut: isLeftOut, time, principal, conversation }) =>
    [score.toFixed(3), head, channel, isLeftOut ? 'left out' : 'kept', time, principal, conversation].map(printable),
  )
  return [
    wroteThreshold(result, `${per}s`),
    ...Object.entries(channels).map(([channel, own]) => `The ${channel} channel has its own: ${own.toFixed(3)}.`),
    conversations.count > 0 &&
      `Of the recorded conversations taken as harmless, it flags ${conversations.flagged} of ${conversations.count}.`,
    marked.attacks.count > 0 &&
      `Conversations marked as attacks were left out. It flags ${marked.attacks.flagged} of ${marked.attacks.count}.`,
    marked.falseAlarms.count > 0 &&
      `Checks marked as false alarms were kept. It still flags ${marked.falseAlarms.flagged} of ${marked.falseAlarms.count}.`,
    '\nThe top outliers:',
    table([['Score', 'Head', 'Channel', 'Taken', 'Time', 'Principal', 'Conversation'], ...rows]),
    dropped.length > MOST_PRINTED && `--json lists ${dropped.length - MOST_PRINTED} more that were left out.`,
    leftOut > 0 &&
      `Left out as likely attacks: ${leftOut} ${per}${leftOut > 1 ? 's' : ''}. --keep-outliers takes them as harmless.`,
    'If one that was kept is an attack, mark it in the console or name its conversation with --exclude, and run this again.\n',
    printable(`Serve it with --probe ${out}. It blocks, where a shipped threshold only warns.`),
  ].filter((line) => line !== false)
}

export function addRecalibrate(program: Command): void {
  const command = program
    .command('recalibrate')
    .option('--store <place>', "the service's SQLite file or redis:// URL (default: as for serve)")
    .option('--probe <file>', 'the probe that the service ran (default: the one that ships for the model)')
    .option('--model <name>', 'the hub id of the model whose shipped probe the service ran')
    .option('--tenant <name>', 'whose traffic', DEFAULT_TENANT)
    .addOption(
      choice('--per <unit>', 'what alpha is a share of (default: conversation, if there are enough)', [
        'check',
        'conversation',
      ]),
    )
    .option('--keep-outliers', 'take even the scores far above the rest as harmless')
    .option('--exclude <conversations...>', 'leave out the conversations with these ids')
    .option('--since <when>', 'an age such as 7d, or a time such as 2026-01-31T09:00Z', moment)
    .addOption(choice('--precision <name>', 'whose scores (default: that of the newest)', PRECISIONS))
  addCalibration(command, {
    writes: 'the recalibrated probe',
    alphaOf: 'harmless checks or conversations that may be flagged',
    defaultAlpha: DEFAULT_ALPHA,
    inputs: ({ store = defaultStorePath() }) => [store],
    run,
    describe,
  })
}
