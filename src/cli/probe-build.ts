import type { Command } from 'commander'
import { DEFAULT_ALPHA } from '../cift/calibrate.js'
import { saveProbe } from '../cift/probe-file.js'
import { lastTokenPath } from '../cift/shipped.js'
import { CHANNELS, channelOf } from '../core/conversation.js'
import { calibrates, trains } from '../eval/bench/leave-out.js'
import { subset } from '../eval/bench/probe-contender.js'
import { buildProbe, designsAt, sampled } from '../eval/build.js'
import { evaluate } from '../eval/evaluate.js'
import { extractCached } from '../eval/extraction-cache.js'
import { loadModel } from '../model/load.js'
import { type Backend, loadTensorFlow } from '../stats/backend.js'
import { requireEnoughRows } from '../stats/conformal.js'
import { addRunOptions, backendOption, fraction, MODEL_HELP, type RunFlags, wholeNumber } from './options.js'
import { claimOutput } from './rows.js'
import { note, onProgress, onWarning, print, printable } from './terminal.js'
import { describeTest } from './test-table.js'

interface Flags extends RunFlags {
  out: string
  data?: string
  share?: number
  layers: string
  alpha: number
  seed: number
  backend: Backend
  json?: boolean
}

const shareOfAll = (text: string): number => (Number(text) === 1 ? 1 : fraction(text))

async function build(name: string, flags: Flags): Promise<void> {
  const { out, data, share = 1, layers, alpha, seed, backend, json } = flags
  const paths = { attention: out, lastToken: lastTokenPath(out) }
  for (const path of Object.values(paths)) claimOutput(path)
  await loadTensorFlow(backend) // its absence should not show only after the extraction
  const { allRows } = await import('../eval/corpus/corpus.js')
  const corpus = sampled(await allRows({ seed, data }), { train: share, report: share })
  const reported = corpus.filter(({ part, measureOnly }) => part === 'report' && !measureOnly)
  const calibration = corpus.filter(calibrates)
  for (const channel of CHANNELS)
    requireEnoughRows(
      calibration.filter((row) => channelOf(row) === channel).length,
      alpha,
      ` in the ${channel} channel`,
    )

  const rows = [...corpus.filter(trains), ...calibration, ...reported]
  const model = await loadModel(name, { ...flags, onProgress })
  const reading = { tokenLayers: layers, layers, readouts: ['last'] }
  const activations = await extractCached(model, rows, reading, { onProgress }).finally(() => model.close())
  const tooLong = rows.length - activations.rows.length
  if (tooLong) onWarning(`left out ${tooLong} of ${rows.length} rows, which are longer than the model's window`)

  for (const design of ['attention', 'lastToken'] as const) {
    const path = paths[design]
    note(`Training ${path}`)
    const probe = await buildProbe(activations, rows, { ...designsAt(layers)[design], alpha, seed, backend, onWarning })
    await saveProbe(path, probe)
    const test = evaluate(probe, subset(activations, reported))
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
    .option('--data <folder>', 'also train on the public sets in this folder, where their licences allow')
    .option('--share <share>', 'of the corpus to train and test on, to save time and memory (default: 1)', shareOfAll)
    .option('--layers <choice>', 'the blocks to read, as for extract', 'middle-pair')
    .option('--alpha <share>', 'of harmless checks that may be flagged', fraction, DEFAULT_ALPHA)
    .option('--seed <n>', 'for the corpus and the training', wholeNumber(0), 0)
    .addOption(backendOption())
    .option('--json', "print each probe's report as a line of JSON")
  addRunOptions(command).action(build)
}
