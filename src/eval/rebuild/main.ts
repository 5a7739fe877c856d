// `npm run probe:rebuild`: trains, calibrates and measures a shipped probe, and writes it with its card.

import { parseArgs } from 'node:util'
import { calibrate } from '../../cift/calibrate.js'
import { calibrationFor, type Probe } from '../../cift/probe.js'
import { saveCalibration, saveProbe } from '../../cift/probe-file.js'
import { score } from '../../cift/score.js'
import { packagePath, writeAtomically } from '../../core/files.js'
import type { OnProgress } from '../../core/progress.js'
import type { Activations } from '../../model/activations.js'
import { DEFAULT_MODEL, type ProbeRecipe, type Recipe, recipeFor } from '../../model/recipes.js'
import { allRows } from '../corpus/corpus.js'
import { OWN_SOURCE } from '../corpus/generate.js'
import type { CorpusRow } from '../corpus/parts.js'
import { writeCard } from './card.js'
import { bagOfWords, type Contender, fitProbe, joined, probeContender, subset } from './contenders.js'
import { extractCached } from './extraction.js'
import { comparisonTable } from './figures.js'
import { judge, leaveEachOut, type Outcome, SHIPPED_ALPHA, setsThreshold, trainsShippedProbe } from './leave-out.js'
import { isReadDeeply, sharedReadings } from './readings.js'

type ShippingRecipe = Recipe & { probe: ProbeRecipe }

const USAGE =
  'usage: npm run probe:rebuild -- --data FOLDER [--model ID] [--select]; the model needs a recipe with a probe'

const onProgress: OnProgress = ({ task, done, total, unit }) => {
  if (unit === 'rows' && (done % 200 === 0 || done === total)) console.error(`${task}: ${done} of ${total} rows`)
}

async function calibrateAt(
  probe: Probe,
  recipe: ShippingRecipe,
  rows: CorpusRow[],
  known: Activations,
): Promise<Probe> {
  let calibrated = probe
  for (const precision of recipe.probe.precisions) {
    const activations =
      precision === known.runtime.precision
        ? subset(known, rows)
        : await extractCached(rows, { model: recipe.model, precision, reading: probe, onProgress })
    calibrated = calibrate(calibrated, activations, { alpha: SHIPPED_ALPHA, perChannel: true })
    const calibration = { ...calibrationFor(calibrated, precision), shipped: true }
    await saveCalibration(packagePath('calibration', `${recipe.probe.name}.${precision}.json`), probe, calibration)
  }
  return calibrated
}

/** Sources that are only measured are scored by a fit on all else, and our own held-out families by one without them. */
async function measure(
  contender: Contender,
  rows: CorpusRow[],
  final: Awaited<ReturnType<Contender>>,
): Promise<Outcome[]> {
  const outcomes = await leaveEachOut(contender, rows, false)
  const covered = new Set([OWN_SOURCE, ...outcomes.map(({ row }) => row.source)])
  return [
    ...outcomes,
    ...judge(
      final,
      rows.filter(setsThreshold),
      rows.filter(({ source }) => !covered.has(source)),
    ),
  ]
}

async function rebuild(recipe: ShippingRecipe, data: string, selecting: boolean): Promise<void> {
  const wanted = (await allRows({ data })).filter(({ part }) => !selecting || part !== 'report')
  const job = { model: recipe.model, precision: recipe.probe.precisions[0], onProgress }
  const readings = sharedReadings(recipe.blocks, recipe.probe.tokenLayers)
  const shallow = await extractCached(
    wanted.filter((row) => !isReadDeeply(row)),
    { ...job, reading: readings.shallow },
  )
  const deep = await extractCached(wanted.filter(isReadDeeply), { ...job, reading: readings.deep })
  const activations = joined(shallow, deep)
  const extracted = new Set(activations.rows.map(({ id }) => id))
  const rows = wanted.filter(({ id }) => extracted.has(id))

  const attention = probeContender('attention', activations)
  const baselines = {
    Linear: probeContender('linear', activations),
    "The paper's": probeContender('paper', deep),
    'Bag of words': bagOfWords,
  }
  const outcomes: Record<string, Outcome[]> = {}
  if (selecting) {
    for (const [name, contender] of Object.entries({ Attention: attention, ...baselines }))
      outcomes[name] = await leaveEachOut(contender, rows, true)
    return console.log(comparisonTable(outcomes))
  }

  const training = rows.filter(trainsShippedProbe)
  const probe = await fitProbe('attention', activations, training)
  await saveProbe(packagePath('probes', `${recipe.probe.name}.json`), probe)

  console.error('measuring the attention probe')
  const ownHeldOut = rows.filter(({ source, part }) => source === OWN_SOURCE && part === 'report')
  outcomes['Attention (shipped)'] = [
    ...(await measure(attention, rows, (others) => score(probe, subset(activations, others)))),
    ...judge(await attention(rows.filter(({ part }) => part === 'train')), rows.filter(setsThreshold), ownHeldOut),
  ]
  for (const [name, contender] of Object.entries(baselines)) {
    console.error(`measuring: ${name}`)
    outcomes[name] = await measure(contender, rows, await contender(training))
  }
  const calibrated = await calibrateAt(probe, recipe, rows.filter(setsThreshold), activations)
  const card = writeCard({
    command: recipe.probe.rebuild,
    probe: calibrated,
    training,
    tooLong: wanted.filter(({ id }) => !extracted.has(id)),
    outcomes,
  })
  await writeAtomically(packagePath('probes', `${recipe.probe.name}.md`), card)
  console.log(card)
}

const { values } = parseArgs({
  options: { data: { type: 'string' }, model: { type: 'string' }, select: { type: 'boolean' } },
})
const recipe = recipeFor(values.model ?? DEFAULT_MODEL)
if (values.data && recipe?.probe) {
  await rebuild({ ...recipe, probe: recipe.probe }, values.data, Boolean(values.select))
} else {
  console.error(USAGE)
  process.exitCode = 2
}
