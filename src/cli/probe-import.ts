import type { Command } from 'commander'
import { DEFAULT_ALPHA } from '../cift/calibrate.js'
import { importProbe } from '../cift/import-probe.js'
import { LINEAR_METHODS, type LinearMethod } from '../cift/probe.js'
import { saveProbe } from '../cift/probe-file.js'
import { TASKS, type TargetOptions } from '../cift/target.js'
import { loadActivations } from '../model/extraction/activation-file.js'
import { wroteThreshold } from './calibration.js'
import { choice, fraction, list } from './options.js'
import { claimOutput } from './rows.js'
import { onWarning, print, printable } from './terminal.js'

interface Flags extends Pick<TargetOptions, 'target' | 'task'> {
  out: string
  activations: string
  calibration?: string
  alpha: number
  layers?: string
  readout?: string[]
  classes?: string[]
  method?: LinearMethod
}

async function probeImport(file: string, { out, readout, ...flags }: Flags): Promise<void> {
  claimOutput(out, file, flags.activations, flags.calibration)
  const probe = await importProbe(file, {
    ...flags,
    readouts: readout,
    activations: await loadActivations(flags.activations),
    calibration: flags.calibration ? await loadActivations(flags.calibration) : undefined,
    onWarning,
  })
  await saveProbe(out, probe)
  const [head] = probe.calibrations[0]?.heads ?? []
  print(
    head
      ? wroteThreshold(
          { out, alpha: flags.alpha, threshold: head.threshold, rows: head.scores.length },
          'harmless rows',
        )
      : printable(`Wrote ${out}: it has no threshold, so the monitor does not serve it.`),
  )
}

export function addProbeImport(parent: Command): void {
  parent
    .command('import')
    .description("make a probe of a linear model's weights, such as scikit-learn's or PyTorch's")
    .argument('<file>', 'safetensors, .npy or JSON with weights and bias, and at will mean, scale and scores')
    .requiredOption('--activations <file>', 'what the weights were trained on')
    .requiredOption('--out <file>', 'the probe file to write')
    .option('--calibration <file>', 'activations of other harmless rows, which give the threshold')
    .option('--alpha <share>', 'of harmless checks that may be flagged', fraction, DEFAULT_ALPHA)
    .option('--layers <choice>', 'those that the weights read (default: all that the activations hold)')
    .option('--readout <names>', 'those that the weights read (default: all that the activations hold)', list)
    .option('--classes <names>', "labels of your own, in the outputs' order (default: a high score is an attack)", list)
    .option('--target <column>', 'the column that holds the classes or the number (default: label)')
    .addOption(choice('--task <name>', 'regression for weights that predict a number', TASKS))
    .addOption(choice('--method <name>', 'logistic makes predictions come with probabilities', LINEAR_METHODS))
    .action(probeImport)
}
