import type { Command } from 'commander'
import type { RowOptions } from '../core/row-fields.js'
import { saveGuardCalibration } from '../guards/calibration.js'
import { GUARDS } from '../guards/settings.js'
import type { GuardCalibrationOptions } from '../monitor/calibration/guards.js'
import { calibrateGuards, DEFAULT_GUARD_ALPHA } from '../monitor/calibration/guards.js'
import { readConfig } from '../server/config.js'
import type { Config } from '../server/settings.js'
import { addCalibration, type CalibrationFlags } from './calibration.js'
import { addRunOptions, columnsOption, detectorsOption, labelsOption, type RunFlags } from './options.js'
import { goodConversations } from './rows.js'
import { note, onProgress, onWarning, table } from './terminal.js'

interface Flags extends CalibrationFlags, RunFlags, RowOptions, Pick<GuardCalibrationOptions, 'detectors'> {
  config?: string
}

async function run({ out, config, json, columns, labels, ...flags }: Flags, file: string) {
  const settings: Config = config ? await readConfig(config) : {}
  const options = { ...settings, probeAlpha: settings.alpha, ...flags, onProgress, onWarning }
  const calibration = await calibrateGuards(await goodConversations(file, { columns, labels }), options)
  await saveGuardCalibration(out, calibration)
  note(`Wrote ${out}; name it as guards.calibration in the config`)
  const limits = Object.entries(calibration.limits)
  return {
    limits: limits.map(([design, { threshold, scores }]) => ({ design, threshold, conversations: scores.length })),
  }
}

export function addCalibrateGuards(program: Command): void {
  const command = program
    .command('calibrate-guards')
    .argument('<file>', 'conversations as JSON Lines or CSV, or - for standard input')
    .addOption(columnsOption())
    .addOption(labelsOption())
    .option('--config <file>', "the guards' settings, which the thresholds then belong to")
    .addOption(detectorsOption("the config's, or melon", GUARDS))
  addCalibration(command, {
    writes: 'the thresholds',
    alphaOf: 'harmless conversations that each guard may stop',
    defaultAlpha: DEFAULT_GUARD_ALPHA,
    inputs: ({ config }) => [config],
    run,
    describe: ({ limits }) => [
      table([
        ['design', 'threshold', 'conversations'],
        ...limits.map((limit) => [limit.design, limit.threshold.toFixed(3), String(limit.conversations)]),
      ]),
    ],
  })
  addRunOptions(command)
}
