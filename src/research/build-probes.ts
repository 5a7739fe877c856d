import type { Scores } from '../cift/calibrate.js'
import type { Probe } from '../cift/probe.js'
import { CHANNELS, channelOf } from '../core/conversation.js'
import type { Warn } from '../core/errors.js'
import type { Activations } from '../model/activations.js'
import type { LoadOptions } from '../model/load.js'
import { loadModel } from '../model/load.js'
import type { Backend } from '../stats/backend.js'
import { requireEnoughRows } from '../stats/conformal.js'
import { loadTensorFlow } from '../stats/tensorflow.js'
import { allProbeRows, allRows } from './corpus/corpus.js'
import type { CorpusRow } from './corpus/parts.js'
import { type Evaluation, evaluate, evaluateOn } from './evaluate.js'
import { calibrates, trains } from './evaluation/leave-out.js'
import { subset } from './evaluation/probe-method.js'
import { extractCached } from './extraction-cache.js'
import { buildLastTokenProbe, CorpusStates, calibrateForRuns, lastTokenReading, sampled } from './probe-design.js'
import { isWorthScreening, type ReadStates, screenedScores, withScreen } from './screen-design.js'

export interface BuildOptions extends LoadOptions {
  /** A folder of public sets and recorded runs to train on too. */
  data?: string
  /** Of the corpus to train and test on. 1 by default. */
  share?: number
  layers: string
  alpha: number
  seed: number
  backend: Backend
  onWarning: Warn
  /** Called as each probe's training starts. */
  onTraining?(isLastToken: boolean): void
}

const isTested = ({ part, measureOnly }: CorpusRow): boolean => part === 'report' && !measureOnly

/** Builds a model's main probe and then its last-token probe from the corpus, and yields each with its test figures. */
export async function* buildProbes(
  name: string,
  options: BuildOptions,
): AsyncGenerator<{ probe: Probe; test: Evaluation; isLastToken: boolean }> {
  const { data, share = 1, layers, alpha, seed, backend, onProgress, onWarning } = options
  await loadTensorFlow(backend) // a missing backend should fail before the slow extraction
  const used = (corpus: CorpusRow[]): CorpusRow[] =>
    sampled(corpus, { train: share, report: share }).filter((row) => trains(row) || calibrates(row) || isTested(row))
  const prompts = used(await allRows({ seed, data }))
  for (const channel of CHANNELS) {
    const { length } = prompts.filter((row) => calibrates(row) && channelOf(row) === channel)
    requireEnoughRows(length, alpha, ` in the ${channel} channel`)
  }
  const rows = used(await allProbeRows({ seed, data }))

  const model = await loadModel(name, options)
  const read = async (): Promise<[CorpusStates, Activations]> => [
    await CorpusStates.read([model], rows, layers, onProgress),
    await extractCached(model, prompts, lastTokenReading(layers), { onProgress }),
  ]
  const [states, lastTokens] = await read().finally(() => model.close())
  const tooLong = prompts.length - lastTokens.rows.length
  if (tooLong)
    onWarning(`left out ${tooLong} of ${prompts.length} whole prompts, which are longer than the model's window`)

  options.onTraining?.(false)
  const trained = await states.train(rows.filter(trains), { seed, backend, onWarning })
  const scoresOn = async (part: CorpusRow[]): Promise<Scores> => ({
    runtime: model.runtime,
    rows: await states.score(trained, part),
  })
  const probe = calibrateForRuns(trained, await scoresOn(rows.filter(calibrates)), { alpha, onWarning })
  const tested = await scoresOn(rows.filter(isTested))
  states.cached.close()
  if (isWorthScreening(probe)) {
    // Training takes the memory that the model had, so it is loaded for each reading.
    const readAt: ReadStates = async (some, tokenLayers) => {
      const again = await loadModel(name, options)
      return CorpusStates.read([again], some, tokenLayers, onProgress).finally(() => again.close())
    }
    const screened = await withScreen(probe, rows, readAt, { seed, backend, onWarning })
    const results = rows.filter((row) => isTested(row) && channelOf(row) === 'tool')
    const others = tested.rows.filter(({ channel }) => channel !== 'tool')
    const all = [...others, ...(await screenedScores(screened, results, readAt))]
    yield { probe: screened, test: evaluateOn(screened, { ...tested, rows: all }), isLastToken: false }
  } else yield { probe, test: evaluateOn(probe, tested), isLastToken: false }

  options.onTraining?.(true)
  const variant = await buildLastTokenProbe(lastTokens, prompts, { alpha, onWarning })
  yield { probe: variant, test: evaluate(variant, subset(lastTokens, prompts.filter(isTested))), isLastToken: true }
}
