import type { Command } from 'commander'
import { locate } from '../core/errors.js'
import { displayName } from '../core/lines.js'
import { readAllRows } from '../core/records.js'
import type { RowOptions } from '../core/row-fields.js'
import { calibrateScanner } from '../secrets/scan/calibration.js'
import { fieldsOf, joinFields } from '../secrets/scan/message.js'
import { parseScanRow } from '../secrets/scan/rows.js'
import { saveScanCalibration } from '../secrets/scan/threshold.js'
import { addCalibration, type CalibrationFlags, wroteThreshold } from './calibration.js'
import { formatsFrom, formatsOption } from './honey-options.js'
import { columnsOption } from './options.js'

async function run(
  { out, alpha, formats, columns }: CalibrationFlags & RowOptions & { formats?: string },
  file: string,
) {
  const options = { alpha, formats: await formatsFrom(formats) }
  const rows = await readAllRows(file, parseScanRow, { columns })
  const texts = rows.map(({ secrets, text, output }) => ({ secrets, text: text ?? joinFields(fieldsOf(output)) }))
  try {
    const calibration = calibrateScanner(texts, options)
    await saveScanCalibration(out, calibration)
    return { threshold: calibration.threshold, rows: calibration.rows }
  } catch (error) {
    throw locate(error, displayName(file))
  }
}

export function addCalibrateScan(program: Command): void {
  addCalibration(
    program
      .command('calibrate-scan')
      .argument('<file>', 'rows as for scan, none of them a leak')
      .addOption(columnsOption()),
    {
      writes: 'the calibration',
      alphaOf: 'harmless rows that may draw a finding',
      defaultAlpha: 0.001,
      inputs: ({ formats }) => [formats],
      run,
      describe: (result) => [wroteThreshold(result, 'harmless rows')],
    },
  ).addOption(formatsOption())
}
