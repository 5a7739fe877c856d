// What calibrate, recalibrate, calibrate-scan and calibrate-guards share.

import type { Command } from 'commander'
import { fraction } from './options.js'
import { claimOutput } from './rows.js'
import { print, printable } from './terminal.js'

export interface CalibrationFlags {
  out: string
  alpha: number
  json?: boolean
}

export interface CalibrationCommand<Flags, Result> {
  /** For the help: what `--out` gets, and what alpha is a share of. */
  writes: string
  alphaOf: string
  defaultAlpha: number
  /** The files that `--out` must not overwrite, besides the command's argument. */
  inputs?(flags: Flags): (string | undefined)[]
  /** Sets the thresholds and saves them. `--json` prints the result. */
  run(flags: Flags, file: string): Promise<Result>
  describe(result: Result & CalibrationFlags, flags: Flags): string[]
}

export function addCalibration<Flags extends CalibrationFlags, Result extends object>(
  command: Command,
  { writes, alphaOf, defaultAlpha, inputs, run, describe }: CalibrationCommand<Flags, Result>,
): Command {
  return command
    .requiredOption('--out <file>', `${writes} to write`)
    .option('--alpha <share>', `of ${alphaOf}`, fraction, defaultAlpha)
    .option('--json', 'print the result as JSON')
    .action(async () => {
      const [flags, [file]] = [command.opts() as Flags, command.args]
      claimOutput(flags.out, file, ...(inputs?.(flags) ?? []))
      const result = { out: flags.out, alpha: flags.alpha, ...(await run(flags, file)) }
      print(flags.json ? JSON.stringify(result) : describe(result, flags).join('\n'))
    })
}

/** The first line of a result that has one threshold. */
export function wroteThreshold(
  {
    out,
    alpha,
    threshold,
    precision,
    rows,
  }: CalibrationFlags & { threshold: number; precision?: string; rows: number },
  units: string,
): string {
  const where = precision ? ` in ${precision}` : ''
  return printable(`Wrote ${out}: threshold ${threshold.toFixed(3)} for alpha ${alpha}${where}, from ${rows} ${units}.`)
}
