import type { Command } from 'commander'
import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import { locate } from '../core/errors.js'
import { readRows } from '../core/records.js'
import type { RowOptions } from '../core/row-fields.js'
import { shownId } from '../secrets/quotes.js'
import { type MessageFinding, redactMessage, scanMessage } from '../secrets/scan/message.js'
import { redact } from '../secrets/scan/redact.js'
import { parseScanRow, type ScanRow } from '../secrets/scan/rows.js'
import { createScanner, type Finding, type Scanner } from '../secrets/scan/scanner.js'
import { loadScanCalibration } from '../secrets/scan/threshold.js'
import { reportFailedRow } from './failed-rows.js'
import { formatsFrom, formatsOption } from './honey-options.js'
import { columnsOption } from './options.js'
import { EXIT, print, printable, raiseExit } from './terminal.js'

interface Flags extends RowOptions {
  json?: boolean
  redact?: boolean
  calibration?: string
  formats?: string
}

const KEPT_SCANNERS = 16

function scanRow(
  scanner: Scanner,
  { text, output }: ScanRow,
  flags: Flags,
): { findings: Finding[]; redacted?: unknown } {
  if (output) {
    const findings = scanMessage(scanner, output)
    return { findings, ...(flags.redact && { redacted: redactMessage(output, findings) }) }
  }
  const findings = scanner.scan(text)
  return { findings, ...(flags.redact && { redacted: redact(text, findings) }) }
}

function describe({ secretIndex, field, start, end, encodings }: Finding & Partial<MessageFinding>): string {
  return `  secret ${secretIndex} at ${field ? `${field} ` : ''}${start}-${end}: ${encodings.join(', ')}`
}

async function scan(file: string, flags: Flags): Promise<void> {
  const formats = await formatsFrom(flags.formats)
  const calibration = flags.calibration ? await loadScanCalibration(flags.calibration) : undefined
  const scanners = new LRUCache<string, Scanner>({ max: KEPT_SCANNERS })
  for await (const row of readRows(file, parseScanRow, flags)) {
    const { place, value, error } = row
    if (error) {
      await reportFailedRow(row, error)
      continue
    }
    try {
      const { secrets } = value
      const id = shownId(row.id, secrets)
      const scanner = cached(scanners, JSON.stringify(secrets), () => createScanner(secrets, { calibration, formats }))
      const { findings, redacted } = scanRow(scanner, value, flags)
      const leaked = findings.length > 0
      if (leaked) raiseExit(EXIT.found)
      if (flags.json) print(JSON.stringify({ id, leaked, findings, redacted }))
      else {
        const shown = flags.redact && leaked ? [`  ${printable(JSON.stringify(redacted))}`] : []
        print(
          [`${leaked ? 'leak ' : 'clean'}  ${printable(String(id))}`, ...findings.map(describe), ...shown].join('\n'),
        )
      }
    } catch (cause) {
      await reportFailedRow(row, locate(cause, place))
    }
  }
}

export function addScan(program: Command): void {
  program
    .command('scan')
    .argument('<file>', 'rows of {"secrets", "text"} or {"secrets", "output"}, or - for standard input')
    .addOption(columnsOption())
    .option('--json', 'print one JSON line a row')
    .option('--redact', 'also give each text with its findings taken out')
    .option('--calibration <file>', 'a threshold from calibrate-scan (default: the shipped one)')
    .addOption(formatsOption())
    .action(scan)
}
