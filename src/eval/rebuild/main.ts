// `npm run probe:rebuild`: trains, calibrates and measures a model's shipped probes, and writes them with their card.

import { parseArgs } from 'node:util'
import { DEFAULT_ALPHA } from '../../cift/calibrate.js'
import type { Probe } from '../../cift/probe.js'
import type { TrainOptions } from '../../cift/train.js'
import { packagePath, triplineCachePath, writeAtomically } from '../../core/files.js'
import type { Activations } from '../../model/activations.js'
import { DEFAULT_MODEL, recipeFor } from '../../model/recipes.js'
import { bagOfWordsBaseline, lastRoleBaseline, lengthBaseline } from '../bench/baselines/simple.js'
import { detectLanguages } from '../bench/inputs/language.js'
import type { Outcome } from '../bench/judge.js'
import { calibrates, type Fold, runFolds, trains } from '../bench/leave-out.js'
import { judgeProbe } from '../bench/probe-contender.js'
import { saveReport } from '../bench/report/page.js'
import { buildReport } from '../bench/report/report.js'
import { buildProbe, designsAt, sampled } from '../build.js'
import { allRows } from '../corpus/corpus.js'
import { OWN_SOURCE } from '../corpus/generate.js'
import { isPublic, writeCard } from './card.js'
import { extractFor, openModel, type ShippingRecipe } from './extraction.js'
import { rebuildFolds } from './folds.js'
import { longDocumentRows } from './long-documents.js'
import { selectionTable } from './selection.js'
import { ship } from './ship.js'

const USAGE =
  'usage: npm run probe:rebuild -- --data FOLDER [--model ID] [--select]; the model needs a recipe with a probe'

/** Each fold's rows at the thresholds that would ship from that fold, and the last fold's probe. */
async function measure(
  activations: Activations,
  folds: readonly Fold[],
  design: TrainOptions,
): Promise<{ probe: Probe; outcomes: Outcome[] }> {
  const fits: { probe: Probe; outcomes: Outcome[] }[] = []
  for (const { name, train, calibration, scored } of folds) {
    console.error(`${design.kind} probe, ${name}`)
    const probe = await buildProbe(activations, [...train, ...calibration], { ...design, backend: 'wasm' })
    fits.push({ probe, outcomes: await judgeProbe(probe, activations, scored) })
  }
  return { probe: fits[fits.length - 1].probe, outcomes: fits.flatMap(({ outcomes }) => outcomes) }
}

async function rebuild(recipe: ShippingRecipe, data: string): Promise<void> {
  const { name, shares, ownRowsOnly, longRequests, tokenLayers, rebuild: command } = recipe.probe
  const model = await openModel(recipe)
  const long = await longDocumentRows(longRequests, model).finally(() => model.close())
  const wanted = [...sampled(await allRows({ data }), shares), ...long].filter(
    (row) => row.part === 'report' || ((trains(row) || calibrates(row)) && (!ownRowsOnly || row.source === OWN_SOURCE)),
  )
  const activations = await extractFor(recipe, wanted)
  const extracted = new Set(activations.rows.map(({ id }) => id))
  const { folds, repeats } = rebuildFolds(wanted.filter(({ id }) => extracted.has(id)))
  await detectLanguages(folds.flatMap(({ scored }) => scored))

  const designs = designsAt(tokenLayers)
  const attention = await measure(activations, folds, designs.attention)
  const lastToken = await measure(activations, folds, designs.lastToken)
  const outcomes: Record<string, Outcome[]> = { shipped: attention.outcomes, 'last token': lastToken.outcomes }
  for (const baseline of [bagOfWordsBaseline, lengthBaseline, lastRoleBaseline])
    outcomes[baseline.name] = await runFolds(baseline, folds, { alpha: DEFAULT_ALPHA })

  const { train: training, calibration } = folds[folds.length - 1]
  const probe = await ship(recipe, [attention.probe, lastToken.probe], calibration)
  const tooLong = wanted.filter(({ id }) => !extracted.has(id))
  await writeAtomically(
    packagePath('probes', `${name}.md`),
    writeCard({ command, probe, training, tooLong, repeats, outcomes }),
  )
  // It quotes the public sets, so it stays out of the package.
  const onPublic = Object.entries(outcomes).map(([each, all]) => [each, all.filter(isPublic)])
  const report = buildReport({ title: `The probe for ${recipe.model}`, outcomes: Object.fromEntries(onPublic) })
  const { html } = await saveReport(triplineCachePath('eval', name), report)
  console.log(`Wrote probes/${name}.md. The plots and the worst mistakes are in ${html}.`)
}

const { values } = parseArgs({
  options: { data: { type: 'string' }, model: { type: 'string' }, select: { type: 'boolean' } },
})
const found = recipeFor(values.model ?? DEFAULT_MODEL)
if (values.data && found?.probe) {
  const recipe = { ...found, probe: found.probe }
  if (values.select) console.log(await selectionTable(recipe, values.data))
  else await rebuild(recipe, values.data)
} else {
  console.error(USAGE)
  process.exitCode = 2
}
