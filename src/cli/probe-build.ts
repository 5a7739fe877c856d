import type { Command } from 'commander'
import { DEFAULT_ALPHA } from '../cift/calibrate.js'
import { saveProbe } from '../cift/probe-file.js'
import { lastTokenPath } from '../cift/shipped.js'
import type { BuildOptions } from '../research/build-probes.js'
import { addRunOptions, backendOption, fraction, MODEL_HELP, type RunFlags, wholeNumber } from './options.js'
import { claimOutput } from './rows.js'
import { note, onProgress, onWarning, print, printable } from './terminal.js'
import { describeTest } from './test-table.js'

interface Flags extends RunFlags, Omit<BuildOptions, 'onWarning'> {
  out: string
  json?: boolean
}

const shareOfAll = (text: string): number => (Number(text) === 1 ? 1 : fraction(text))

async function build(name: string, { out, json, ...flags }: Flags): Promise<void> {
  for (const path of [out, lastTokenPath(out)]) claimOutput(path)
  const { buildProbes } = await import('../research/build-probes.js')
  const { alpha } = flags
  const pathOf = (isLastToken: boolean): string => (isLastToken ? lastTokenPath(out) : out)
  const onTraining = (isLastToken: boolean): void => note(`Training ${pathOf(isLastToken)}`)
  for await (const { probe, test, isLastToken } of buildProbes(name, { ...flags, onProgress, onWarning, onTraining })) {
    const path = pathOf(isLastToken)
    await saveProbe(path, probe)
    if (json) print(JSON.stringify({ out: path, kind: probe.heads[0].kind, alpha, test }))
    else print(`${printable(`Wrote ${path}, with thresholds for alpha ${alpha}.`)}\n\n${describeTest(test)}\n`)
  }
  if (!json)
    print('The test rows are kinds of attack that training did not show, by the same author. Try `tripline eval` next.')
}

export function addProbeBuild(parent: Command): void {
  const command = parent
    .command('build')
    .description("build a calibrated probe of the shipped design from Tripline's corpus; needs no data")
    .argument('<model>', MODEL_HELP)
    .requiredOption('--out <file>', 'the probe file to write; its last-token variant goes beside it')
    .option(
      '--data <folder>',
      'also train on the public sets and recorded runs in this folder, where their licences allow',
    )
    .option('--share <share>', 'of the corpus to train and test on, to save time and memory (default: 1)', shareOfAll)
    .option('--layers <choice>', 'the blocks to read, as for extract', 'middle-pair')
    .option(
      '--alpha <share>',
      'of harmless conversations that may be flagged, in each channel',
      fraction,
      DEFAULT_ALPHA,
    )
    .option('--seed <n>', 'for the corpus and the training', wholeNumber(0), 0)
    .addOption(backendOption())
    .option('--json', "print each probe's report as a line of JSON")
  addRunOptions(command).action(build)
}
