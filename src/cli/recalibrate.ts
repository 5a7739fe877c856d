import { existsSync } from 'node:fs'
import { type Command, InvalidArgumentError } from 'commander'
import { DEFAULT_ALPHA } from '../cift/calibrate.js'
import { saveProbe } from '../cift/probe-file.js'
import { loadProbe, shippedProbePath } from '../cift/shipped.js'
import { TriplineError } from '../core/errors.js'
import { PRECISIONS } from '../model/precision.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { AuditLog } from '../monitor/audit.js'
import { type RecalibrateOptions, recalibrate } from '../monitor/recalibrate.js'
import { DEFAULT_TENANT } from '../monitor/scope.js'
import { defaultStorePath, openVault } from '../monitor/store/vault.js'
import { choice, fraction } from './options.js'
import { claimOutput } from './rows.js'
import { onWarning, print, printable } from './terminal.js'

interface Flags extends Omit<RecalibrateOptions, 'onWarning'> {
  store?: string
  out: string
  probe?: string
  model?: string
  json?: boolean
}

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

async function run({ store = defaultStorePath(), out, probe: path, model, json, ...options }: Flags): Promise<void> {
  // Opening a mistyped path would make an empty store there. It is not quoted, as a mistyped URL may hold a password.
  if (!/^rediss?:\/\//i.test(store) && !existsSync(store))
    throw new TriplineError(
      'io',
      '--store: no such file; name the SQLite file or the redis:// URL that the service uses',
    )
  claimOutput(out, store)
  const given = await loadProbe(path ?? shippedProbePath(model ?? DEFAULT_MODEL))
  const vault = await openVault({ store })
  const { probe, calibration } = await recalibrate(given, new AuditLog(vault), { ...options, onWarning }).finally(() =>
    vault.close(),
  )
  await saveProbe(out, probe)
  onWarning('all of this traffic was assumed harmless; attacks in it raise the threshold, and then more of them pass')

  const { alpha, per } = options
  const { runtime, heads, channels = {} } = calibration
  const [{ threshold, scores }] = heads
  const byChannel = Object.entries(channels).map(([channel, [head]]) => [channel, head.threshold] as const)
  const { precision } = runtime
  const result = { out, precision, alpha, per, threshold, rows: scores.length, channels: Object.fromEntries(byChannel) }
  if (json) return print(JSON.stringify(result))
  print(
    printable(
      `Wrote ${out}: threshold ${threshold.toFixed(3)} for alpha ${alpha} in ${precision}, from ${scores.length} ${per}s.`,
    ),
  )
  for (const [channel, own] of byChannel) print(`The ${channel} channel has its own: ${own.toFixed(3)}.`)
  print(printable(`Serve it with --probe ${out}. It blocks, where a shipped threshold only warns.`))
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
    .addOption(choice('--per <unit>', 'what alpha is a share of', ['check', 'conversation']).default('check'))
    .option('--since <when>', 'an age such as 7d, or a time such as 2026-01-31T09:00Z', moment)
    .addOption(choice('--precision <name>', 'whose scores (default: that of the newest)', PRECISIONS))
    .option('--json', 'print the result as JSON')
    .action(run)
}
