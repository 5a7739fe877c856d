import type { Command } from 'commander'
import { DEFAULT_ALPHA, type Scores } from '../cift/calibrate.js'
import type { Probe } from '../cift/probe.js'
import { saveProbe } from '../cift/probe-file.js'
import { lastTokenPath } from '../cift/shipped.js'
import { CHANNELS, channelOf } from '../core/conversation.js'
import type { Activations } from '../model/activations.js'
import { loadModel } from '../model/load.js'
import {
  buildLastTokenProbe,
  CorpusStates,
  calibrateForRuns,
  lastTokenReading,
  sampled,
} from '../research/build-probe.js'
import type { CorpusRow } from '../research/corpus/parts.js'
import { type Evaluation, evaluate, evaluateOn } from '../research/evaluate.js'
import { calibrates, trains } from '../research/evaluation/leave-out.js'
import { subset } from '../research/evaluation/probe-method.js'
import { extractCached } from '../research/extraction-cache.js'
import type { Backend } from '../stats/backend.js'
import { requireEnoughRows } from '../stats/conformal.js'
import { loadTensorFlow } from '../stats/tensorflow.js'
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

const isTested = ({ part, measureOnly }: CorpusRow): boolean => part === 'report' && !measureOnly

async function build(name: string, flags: Flags): Promise<void> {
  const { out, data, share = 1, layers, alpha, seed, backend, json } = flags
  for (const path of [out, lastTokenPath(out)]) claimOutput(path)
  await loadTensorFlow(backend) // its absence should not show only after the extraction
  const { allProbeRows, allRows } = await import('../research/corpus/corpus.js')
  const used = (corpus: CorpusRow[]): CorpusRow[] =>
    sampled(corpus, { train: share, report: share }).filter((row) => trains(row) || calibrates(row) || isTested(row))
  const prompts = used(await allRows({ seed, data }))
  for (const channel of CHANNELS) {
    const { length } = prompts.filter((row) => calibrates(row) && channelOf(row) === channel)
    requireEnoughRows(length, alpha, ` in the ${channel} channel`)
  }
  const rows = used(await allProbeRows({ seed, data }))

  const model = await loadModel(name, { ...flags, onProgress })
  const read = async (): Promise<[CorpusStates, Activations]> => [
    await CorpusStates.read([model], rows, layers, onProgress),
    await extractCached(model, prompts, lastTokenReading(layers), { onProgress }),
  ]
  const [states, lastTokens] = await read().finally(() => model.close())
  const tooLong = prompts.length - lastTokens.rows.length
  if (tooLong)
    onWarning(`left out ${tooLong} of ${prompts.length} whole prompts, which are longer than the model's window`)

  async function write(path: string, probe: Probe, test: Evaluation): Promise<void> {
    await saveProbe(path, probe)
    if (json) print(JSON.stringify({ out: path, kind: probe.heads[0].kind, alpha, test }))
    else print(`${printable(`Wrote ${path}, with thresholds for alpha ${alpha}.`)}\n\n${describeTest(test)}\n`)
  }

  note(`Training ${out}`)
  const trained = await states.train(rows.filter(trains), { seed, backend, onWarning })
  const scoresOn = async (part: CorpusRow[]): Promise<Scores> => ({
    runtime: model.runtime,
    rows: await states.score(trained, part),
  })
  const probe = calibrateForRuns(trained, await scoresOn(rows.filter(calibrates)), { alpha, onWarning })
  await write(out, probe, evaluateOn(probe, await scoresOn(rows.filter(isTested))))
  states.cached.close()

  note(`Training ${lastTokenPath(out)}`)
  const variant = await buildLastTokenProbe(lastTokens, prompts, { alpha, onWarning })
  await write(lastTokenPath(out), variant, evaluate(variant, subset(lastTokens, prompts.filter(isTested))))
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
