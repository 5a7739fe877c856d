import { existsSync } from 'node:fs'
import { type Command, InvalidArgumentError } from 'commander'
import { DEFAULT_ALPHA } from '../cift/calibrate.js'
import type { Probe } from '../cift/probe.js'
import { saveProbe } from '../cift/probe-file.js'
import { loadProbe, shippedProbePath } from '../cift/shipped.js'
import { TriplineError } from '../core/errors.js'
import { PRECISIONS, type Precision } from '../model/precision.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { AuditLog } from '../monitor/audit.js'
import {
  type Outlier,
  type RecalibrateOptions,
  type Recalibration,
  recalibrate,
} from '../monitor/calibration/recalibrate.js'
import { DEFAULT_TENANT } from '../monitor/scope.js'
import { discoverSecrets } from '../secrets/discover.js'
import { REDACTED } from '../secrets/scan/redact.js'
import { defaultStorePath, openVault, type Vault } from '../store/vault.js'
import { choice, fraction } from './options.js'
import { claimOutput } from './rows.js'
import { onWarning, print, printable, table } from './terminal.js'

interface Flags extends Omit<RecalibrateOptions, 'onWarning'> {
  store?: string
  out: string
  probe?: string
  model?: string
  json?: boolean
}

/** What --json prints. Thresholds are the main head's. */
interface Summary extends Pick<Recalibration, 'leftOut' | 'conversations'> {
  out: string
  precision: Precision
  alpha: number
  per: 'check' | 'conversation'
  threshold: number
  rows: number
  channels: Record<string, number>
  outliers: (Omit<Outlier, 'time'> & { time: string })[]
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

/**
 * Redacts a principal or conversation name that holds a secret. Only the service knows the secrets, so it marks such
 * names in the store.
 */
async function withSafeNames(outlier: Outlier, vault: Vault, tenant: string): Promise<Outlier> {
  const safe = async (name: string): Promise<string> =>
    discoverSecrets(name).length > 0 || (await vault.get(['secret name', tenant, name])) ? REDACTED : name
  return { ...outlier, principal: await safe(outlier.principal), conversation: await safe(outlier.conversation) }
}

async function recalibrateFrom(store: string, probe: Probe, options: RecalibrateOptions): Promise<Recalibration> {
  const vault = await openVault({ store })
  try {
    const result = await recalibrate(probe, new AuditLog(vault), options)
    const outliers = await Promise.all(result.outliers.map((each) => withSafeNames(each, vault, options.tenant)))
    return { ...result, outliers }
  } finally {
    await vault.close()
  }
}

function summaryOf(out: string, { calibration, leftOut, outliers, conversations }: Recalibration): Summary {
  const { runtime, alpha, per, heads, channels = {} } = calibration
  return {
    out,
    precision: runtime.precision,
    alpha,
    per: per === 'check' ? 'check' : 'conversation',
    threshold: heads[0].threshold,
    rows: heads[0].scores.length,
    channels: Object.fromEntries(Object.entries(channels).map(([channel, [head]]) => [channel, head.threshold])),
    conversations,
    leftOut,
    outliers: outliers.map(({ time, ...rest }) => ({ time: new Date(time).toISOString(), ...rest })),
  }
}

function printOutliers({ outliers, leftOut, per }: Summary): void {
  const dropped = outliers.filter((each) => each.leftOut)
  const shown = [...dropped.slice(0, MOST_PRINTED), ...outliers.filter((each) => !each.leftOut)]
  const rows = shown.map(({ score, head, channel = '', leftOut: isLeftOut, time, principal, conversation }) =>
    [score.toFixed(3), head, channel, isLeftOut ? 'left out' : 'kept', time, principal, conversation].map(printable),
  )
  print('\nThe top outliers:')
  print(table([['Score', 'Head', 'Channel', 'Taken', 'Time', 'Principal', 'Conversation'], ...rows]))
  if (dropped.length > MOST_PRINTED) print(`--json lists ${dropped.length - MOST_PRINTED} more that were left out.`)
  if (leftOut)
    print(
      `Left out as likely attacks: ${leftOut} ${per}${leftOut > 1 ? 's' : ''}. --keep-outliers takes them as harmless.`,
    )
  print('If one that was kept is an attack, run this again with --exclude and its conversation.\n')
}

function printSummary(summary: Summary): void {
  const { out, threshold, alpha, precision, rows, per, channels, conversations } = summary
  print(
    printable(
      `Wrote ${out}: threshold ${threshold.toFixed(3)} for alpha ${alpha} in ${precision}, from ${rows} ${per}s.`,
    ),
  )
  for (const [channel, own] of Object.entries(channels)) print(`The ${channel} channel has its own: ${own.toFixed(3)}.`)
  if (conversations.count)
    print(
      `Of the recorded conversations taken as harmless, it flags ${conversations.flagged} of ${conversations.count}.`,
    )
  printOutliers(summary)
  print(printable(`Serve it with --probe ${out}. It blocks, where a shipped threshold only warns.`))
}

async function run({ store = defaultStorePath(), out, probe: path, model, json, ...options }: Flags): Promise<void> {
  // Opening a mistyped path would make an empty store there. It is not quoted, as a mistyped URL may hold a password.
  if (!/^rediss?:\/\//i.test(store) && !existsSync(store))
    throw new TriplineError(
      'io',
      '--store: no such file; name the SQLite file or the redis:// URL that the service uses',
    )
  claimOutput(out, store)
  const given = await loadProbe(path ?? shippedProbePath(model ?? DEFAULT_MODEL))
  const result = await recalibrateFrom(store, given, { ...options, onWarning })
  await saveProbe(out, result.probe)
  const assumed = result.leftOut ? 'all of this traffic but its outliers' : 'all of this traffic'
  onWarning(`${assumed} was assumed harmless; attacks in it raise the threshold, and then more of them pass`)
  const summary = summaryOf(out, result)
  if (json) print(JSON.stringify(summary))
  else printSummary(summary)
}

export function addRecalibrate(program: Command): void {
  program
    .command('recalibrate')
    .description("set a probe's threshold from the scores that a service has recorded")
    .requiredOption('--out <file>', 'the recalibrated probe to write')
    .option('--store <place>', "the service's SQLite file or redis:// URL (default: as for serve)")
    .option('--probe <file>', 'the probe that the service ran (default: the one that ships for the model)')
    .option('--model <name>', 'the hub id of the model whose shipped probe the service ran')
    .option('--alpha <share>', 'of harmless checks or conversations that may be flagged', fraction, DEFAULT_ALPHA)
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
    .option('--json', 'print the result as JSON')
    .action(run)
}
