import { createRequire } from 'node:module'
import { Command, CommanderError } from 'commander'
import { messageOf } from '../core/errors.js'
import { packagePath } from '../core/files.js'
import { addCalibrate } from './calibrate.js'
import { addCalibrateGuards } from './calibrate-guards.js'
import { addCheck } from './check.js'
import { addCorpus } from './corpus.js'
import { addDemo } from './demo.js'
import { addDoctor } from './doctor.js'
import { addEval } from './eval.js'
import { addEvalGuards } from './eval-guards.js'
import { addExport } from './export.js'
import { addExtract } from './extract.js'
import { addHoney } from './honey.js'
import { addImport } from './import.js'
import { addMerge } from './merge.js'
import { addNimbus } from './nimbus.js'
import { addProbeBuild } from './probe-build.js'
import { addProbeTrain } from './probe-train.js'
import { addRecalibrate } from './recalibrate.js'
import { addReplay } from './replay.js'
import { addScan } from './scan.js'
import { addScanCalibrate } from './scan-calibrate.js'
import { addServe } from './serve.js'
import { addSimulatorSets } from './simulator-sets.js'
import { EXIT, exitCode, note } from './terminal.js'

/** Node's own exit code for a crash is 1, which here would mean "blocked". */
function exitProperlyOnTrouble(): void {
  process.on('uncaughtException', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') note(`tripline: ${messageOf(error)}`)
    process.exit(EXIT.failed)
  })
  // Exiting, where the default is to die, lets an unfinished export remove its draft.
  process.on('SIGINT', () => process.exit(130))
  process.on('SIGTERM', () => process.exit(143))
}

function addProbe(program: Command): void {
  const probe = program.command('probe').description('train probes')
  addProbeTrain(probe)
  addProbeBuild(probe)
}

export async function main(argv: string[]): Promise<number> {
  exitProperlyOnTrouble()
  const program = new Command('tripline')
    .description('Catches attempts on the credentials that an LLM agent holds, before it decodes a token.')
    .version(createRequire(import.meta.url)(packagePath('package.json')).version)
    .addHelpText(
      'after',
      '\nExit codes: 0 nothing worse than warn, 1 something was blocked, 2 could not run or a row was bad.',
    )
    .exitOverride()
  for (const add of [
    addCheck,
    addDemo,
    addDoctor,
    addServe,
    addCalibrate,
    addRecalibrate,
    addProbe,
    addEval,
    addExtract,
    addImport,
    addMerge,
    addExport,
    addCorpus,
    addHoney,
    addScan,
    addScanCalibrate,
    addReplay,
    addNimbus,
    addCalibrateGuards,
    addEvalGuards,
    addSimulatorSets,
  ])
    add(program)
  try {
    await program.parseAsync(argv)
    return exitCode()
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.clean : EXIT.failed
    note(`tripline: ${messageOf(error)}`)
    return EXIT.failed
  }
}
