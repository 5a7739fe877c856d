import type { Command } from 'commander'
import type { Conversation } from '../core/conversation.js'
import { parseConversation } from '../core/input-schema.js'
import { readRows } from '../core/records.js'
import { saveGuardCalibration } from '../guards/calibration.js'
import { GUARDS } from '../guards/settings.js'
import { calibrateGuards, DEFAULT_GUARD_ALPHA } from '../monitor/calibration/guards.js'
import { readConfig } from '../server/config.js'
import type { Config } from '../server/settings.js'
import { addRunOptions, detectorsOption, fraction, type RunFlags } from './options.js'
import { claimOutput } from './rows.js'
import { note, onProgress, onWarning, print, reportBadRow, table } from './terminal.js'

type Flags = Pick<NonNullable<Parameters<typeof calibrateGuards>[1]>, 'detectors' | 'alpha'> &
  RunFlags & {
    out: string
    config?: string
    json?: boolean
  }

async function run(file: string, { out, config, json, ...flags }: Flags): Promise<void> {
  claimOutput(out, file, config)
  const settings: Config = config ? await readConfig(config) : {}
  const conversations: Conversation[] = []
  for await (const { id, value, error } of readRows(file, parseConversation)) {
    if (error) reportBadRow(id, error)
    else conversations.push(value)
  }
  const calibration = await calibrateGuards(conversations, {
    ...settings,
    probeAlpha: settings.alpha,
    ...flags,
    onProgress,
    onWarning,
  })
  await saveGuardCalibration(out, calibration)
  const limits = Object.entries(calibration.limits).map(([design, { threshold, scores }]) => ({
    design,
    threshold,
    conversations: scores.length,
  }))
  if (json) print(JSON.stringify({ out, alpha: calibration.alpha, limits }))
  else
    print(
      table([
        ['design', 'threshold', 'conversations'],
        ...limits.map((limit) => [limit.design, limit.threshold.toFixed(3), String(limit.conversations)]),
      ]),
    )
  note(`Wrote ${out}; name it as guards.calibration in the config`)
}

export function addCalibrateGuards(program: Command): void {
  const command = program
    .command('calibrate-guards')
    .description('set the thresholds of MELON and speculation from whole harmless conversations')
    .argument('<file>', 'conversations as JSON Lines, or - for standard input')
    .requiredOption('--out <file>', 'where to write the thresholds')
    .option('--config <file>', "the guards' settings, which the thresholds then belong to")
    .addOption(detectorsOption("the config's, or melon", GUARDS))
    .option('--alpha <share>', 'of harmless conversations that each guard may stop', fraction, DEFAULT_GUARD_ALPHA)
    .option('--json', 'print the result as JSON')
  addRunOptions(command).action(run)
}
