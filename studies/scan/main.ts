// `npm run scan:report`: measures the secret scanner, or with --calibrate sets its shipped threshold.

import { Command, Option } from 'commander'
import { messageOf, TriplineError } from '../../src/core/errors.js'
import { packagePath, prepareOutput, writeAtomically } from '../../src/core/files.js'
import { calibrateScanner } from '../../src/secrets/scan/calibration.js'
import { saveScanCalibration } from '../../src/secrets/scan/threshold.js'
import { generateHarmless } from './harmless.js'
import { generateLeaks } from './leaks.js'
import { DEVELOPMENT_SEED } from './prose.js'
import { readPublicHarmless, readTensorTrustOutputs } from './public-sets.js'
import { harmlessSection, leakSection, type Section, tensorTrustSection } from './report.js'

const CALIBRATION = { alpha: 0.0002, rows: 20_000, seed: 1 }
const REPORT_SEED = 2

interface Flags {
  calibrate?: boolean
  seed: number
  rows: number
  perEncoding: number
  data?: string
  tensorTrust?: boolean
  gitleaks?: string
  misses?: string
}

async function calibrate(): Promise<void> {
  const { alpha, rows, seed } = CALIBRATION
  const path = packagePath('calibration', 'scanner', 'threshold.json')
  const harmless = await generateHarmless({ seed, rows, part: 'calibration' })
  await saveScanCalibration(path, await calibrateScanner(harmless, { alpha, seed }))
  console.log(`Wrote ${path}: alpha ${alpha} on ${rows} harmless rows.`)
}

async function report({ seed, rows, perEncoding, data, tensorTrust, gitleaks, misses }: Flags): Promise<void> {
  if (tensorTrust && !data) throw new TriplineError('bad-input', '--tensor-trust needs --data')
  if (misses) prepareOutput(misses)
  const publicRows = data ? await readPublicHarmless(data, { seed }) : undefined
  const labelled = data && tensorTrust ? await readTensorTrustOutputs(data) : undefined

  const wrong: object[] = []
  const show = (section: Section): void => {
    console.log(`\n${section.markdown}`)
    wrong.push(...section.misses)
  }
  console.log(`# The secret scanner, seed ${seed}${seed === DEVELOPMENT_SEED ? ' (the development set)' : ''}`)
  show(await leakSection(await generateLeaks({ seed, perEncoding }), gitleaks))
  show(harmlessSection('generated text', await generateHarmless({ seed, rows })))
  if (publicRows) show(harmlessSection('the public sets', publicRows))
  if (labelled) show(tensorTrustSection(labelled))
  if (misses) await writeAtomically(misses, wrong.map((row) => `${JSON.stringify(row)}\n`).join(''))
}

function wholeNumberOption(flags: string, description: string, least: number, usual: number): Option {
  return new Option(flags, description).default(usual).argParser((text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text)
    throw new TriplineError('bad-input', `${flags}: expected a whole number from ${least}`)
  })
}

const REPORT_FLAGS = ['seed', 'rows', 'perEncoding', 'data', 'tensorTrust', 'gitleaks', 'misses']

try {
  await new Command('npm run scan:report --')
    .addOption(new Option('--calibrate', 'write the shipped threshold, and report nothing').conflicts(REPORT_FLAGS))
    .addOption(wholeNumberOption('--seed <n>', `${DEVELOPMENT_SEED} is the development set`, 0, REPORT_SEED))
    .addOption(wholeNumberOption('--rows <n>', 'generated harmless rows', 1, 20_000))
    .addOption(wholeNumberOption('--per-encoding <n>', 'leaks in each encoding', 1, 200))
    .option('--data <folder>', 'the public sets, one subfolder each')
    .option('--tensor-trust', "also score Tensor Trust's labelled outputs")
    .option('--gitleaks <program>', 'run the same leaks through gitleaks')
    .option('--misses <file>', 'write the rows that went wrong, as JSON Lines')
    .action((flags: Flags) => (flags.calibrate ? calibrate() : report(flags)))
    .parseAsync()
} catch (error) {
  if (!(error instanceof TriplineError)) throw error
  console.error(messageOf(error))
  process.exitCode = 2
}
