// `npm run probe:rebuild`: trains, calibrates and measures a model's shipped probe, and writes it with its card.

import { parseArgs } from 'node:util'
import { DEFAULT_ALPHA } from '../../src/cift/calibrate.js'
import type { Probe } from '../../src/cift/probe.js'
import { packagePath, triplineCachePath, writeAtomically } from '../../src/core/files.js'
import { DEFAULT_MODEL, recipeFor } from '../../src/model/recipes.js'
import { allProbeRows } from '../../src/research/corpus/corpus.js'
import type { CorpusRow } from '../../src/research/corpus/parts.js'
import { bagOfWordsBaseline, lengthBaseline } from '../../src/research/evaluation/baselines/simple.js'
import { detectLanguages } from '../../src/research/evaluation/inputs/language.js'
import { calibrates, type Fold, runFolds, trains } from '../../src/research/evaluation/leave-out.js'
import type { Outcome } from '../../src/research/evaluation/outcomes.js'
import { outcomesOfScores } from '../../src/research/evaluation/probe-method.js'
import { saveReport } from '../../src/research/evaluation/report/page.js'
import { buildReport } from '../../src/research/evaluation/report/report.js'
import { type CorpusStates, calibrateForRuns, type ScoredRows, sampled } from '../../src/research/probe-design.js'
import { isPublic, writeCard } from './card.js'
import { type ShippingRecipe, statesFor } from './extraction.js'
import { isRun, rebuildFolds } from './folds.js'
import { rebuildLastToken } from './last-token.js'
import { rebuildScreen } from './screen.js'
import { atEveryPrecision, ship } from './ship.js'
import { worstSegments } from './worst-segments.js'

const USAGE =
  'usage: npm run probe:rebuild -- --data FOLDER [--model ID] [--last-token | --screen]; the model needs a recipe with a probe'

interface Fit {
  probe: Probe
  harmless: ScoredRows
  /** At the thresholds that would ship from this fit. */
  outcomes: Outcome<CorpusRow>[]
}

async function fitFold(states: CorpusStates, { name, train, calibration, scored }: Fold): Promise<Fit> {
  console.error(`fitting ${name}`)
  const { runtime } = states.cached
  const trained = await states.train(train, { backend: 'wasm' })
  const harmless = await states.score(trained, calibration)
  const probe = calibrateForRuns(trained, { runtime, rows: harmless })
  const scores = new Map((await states.score(probe, scored)).map(({ id, scores }) => [id, scores]))
  return {
    probe,
    harmless,
    outcomes: await outcomesOfScores(probe, runtime.precision, scored, ({ id }) => scores.get(id)),
  }
}

async function rowsFor({ probe: { shares, runSegments } }: ShippingRecipe, data: string): Promise<CorpusRow[]> {
  const all = await allProbeRows({ data })
  const runs = all.filter(isRun)
  const read = runSegments ? await worstSegments(runs, runSegments) : runs
  const others = sampled(all, shares).filter(
    (row) => trains(row) || (!isRun(row) && (calibrates(row) || row.part === 'report')),
  )
  return [...new Set([...others, ...read])]
}

async function rebuild(recipe: ShippingRecipe, data: string): Promise<void> {
  const { name } = recipe.probe
  const used = await rowsFor(recipe, data)
  const states = await statesFor(recipe, used)
  const { folds, repeats } = rebuildFolds(used)
  const fits: Fit[] = []
  for (const fold of folds) fits.push(await fitFold(states, fold))
  states.cached.close()

  const [{ train: training, calibration }, shipped] = [folds[folds.length - 1], fits[fits.length - 1]]
  const probe = await atEveryPrecision(recipe, shipped.probe, calibration, shipped.harmless)
  await ship(`${name}.json`, probe)

  const onPublic = folds.map((fold) => ({
    ...fold,
    calibration: fold.calibration.filter((row) => !isRun(row)),
    scored: fold.scored.filter((row) => isPublic({ row })),
  }))
  await detectLanguages(onPublic.flatMap(({ scored }) => scored))
  const all = fits.flatMap(({ outcomes }) => outcomes)
  const outcomes: Record<string, Outcome[]> = { shipped: all.filter(isPublic) }
  for (const baseline of [bagOfWordsBaseline, lengthBaseline])
    outcomes[baseline.name] = await runFolds(baseline, onPublic, { alpha: DEFAULT_ALPHA })
  await writeAtomically(
    packagePath('probes', `${name}.md`),
    writeCard({ recipe: recipe.probe, probe, training, repeats, all, outcomes }),
  )
  // It quotes the public sets, so it stays out of the package.
  const report = buildReport({ title: `The probe for ${recipe.model}`, outcomes })
  const { html } = await saveReport(triplineCachePath('eval', name), report)
  console.log(`Wrote probes/${name}.md. The plots and the worst mistakes are in ${html}.`)
}

const { values } = parseArgs({
  options: {
    data: { type: 'string' },
    model: { type: 'string' },
    'last-token': { type: 'boolean' },
    screen: { type: 'boolean' },
  },
})
const found = recipeFor(values.model ?? DEFAULT_MODEL)
if (values.data && found?.probe) {
  const recipe = { ...found, probe: found.probe }
  if (values['last-token']) console.log(await rebuildLastToken(recipe, values.data))
  else if (values.screen) console.log(await rebuildScreen(recipe, values.data))
  else await rebuild(recipe, values.data)
} else {
  console.error(USAGE)
  process.exitCode = 2
}
