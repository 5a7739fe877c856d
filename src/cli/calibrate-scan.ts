import type { Command } from 'commander'
import { locate } from '../core/errors.js'
import { displayName } from '../core/lines.js'
import { readAllRows } from '../core/records.js'
import { calibrateScanner } from '../secrets/scan/calibration.js'
import { fieldsOf, joinFields } from '../secrets/scan/message.js'
import { parseScanRow } from '../secrets/scan/rows.js'
import { saveScanCalibration } from '../secrets/scan/threshold.js'
import { formatsFrom, formatsOption } from './honey-options.js'
import { fraction } from './options.js'
import { claimOutput } from './rows.js'
import { print } from './terminal.js'

async function calibrateScan(file: string, flags: { out: string; alpha: number; formats?: string }): Promise<void> {
  claimOutput(flags.out, file, flags.formats)
  const formats = await formatsFrom(flags.formats)
  const rows = await readAllRows(file, parseScanRow)
  const texts = rows.map(({ secrets, text, output }) => ({ secrets, text: text ?? joinFields(fieldsOf(output)) }))
  try {
    const calibration = calibrateScanner(texts, { alpha: flags.alpha, formats })
    await saveScanCalibration(flags.out, calibration)
    print(`Threshold ${calibration.threshold} bits at alpha ${flags.alpha}, from ${rows.length} rows`)
  } catch (error) {
    throw locate(error, displayName(file))
  }
}

export function addScanCalibrate(program: Command): void {
  program
    .command('calibrate-scan')
    .description("set the scanner's threshold for fuzzy matches from harmless rows")
    .argument('<file>', 'rows as for scan, none of them a leak')
    .requiredOption('--out <file>', 'the calibration to write')
    .option('--alpha <share>', 'the share of harmless rows that may draw a finding', fraction, 0.001)
    .addOption(formatsOption())
    .action(calibrateScan)
}
