import { calibrate } from '../../src/cift/calibrate.js'
import { lastTokenPath } from '../../src/cift/shipped.js'
import { allRows } from '../../src/research/corpus/corpus.js'
import { OWN_SOURCE } from '../../src/research/corpus/generate.js'
import { figuresOf } from '../../src/research/evaluation/figures.js'
import { calibrates, trains } from '../../src/research/evaluation/leave-out.js'
import type { Outcome } from '../../src/research/evaluation/outcomes.js'
import { probeOutcomes } from '../../src/research/evaluation/probe-method.js'
import { markdownTable } from '../../src/research/format.js'
import { buildLastTokenProbe, lastTokenReading, sampled } from '../../src/research/probe-design.js'
import { brief, isPublic, totalsOf } from './card.js'
import { extractFor, type ShippingRecipe } from './extraction.js'
import { rebuildFolds } from './folds.js'
import { ship } from './ship.js'

/** Writes the variant that reads a whole prompt's last token, and gives its figures on the public sets. */
export async function rebuildLastToken(recipe: ShippingRecipe, data: string): Promise<string> {
  const { name, tokenLayers, lastToken } = recipe.probe
  const { precisions, shares, ownRowsOnly } = lastToken
  const reading = lastTokenReading(tokenLayers)
  const wanted = sampled(await allRows({ data }), shares).filter((row) =>
    row.part === 'report'
      ? isPublic({ row })
      : (trains(row) || calibrates(row)) && (!ownRowsOnly || row.source === OWN_SOURCE),
  )
  const activations = await extractFor(recipe, wanted, reading)
  const extracted = new Set(activations.rows.map(({ id }) => id))
  const { folds } = rebuildFolds(wanted.filter(({ id }) => extracted.has(id)))
  const outcomes: Outcome[] = []
  for (const [index, { train, calibration, scored }] of folds.entries()) {
    let probe = await buildLastTokenProbe(activations, [...train, ...calibration])
    outcomes.push(...(await probeOutcomes(probe, activations, scored)))
    if (index < folds.length - 1) continue
    const fewer = sampled(calibration, { calibration: shares?.laterPrecisions })
    for (const precision of precisions.slice(1))
      probe = calibrate(probe, await extractFor(recipe, fewer, reading, precision), { perChannel: true })
    await ship(lastTokenPath(`${name}.json`), probe)
  }
  const totals = totalsOf(figuresOf(outcomes).exfiltration)
  return markdownTable(
    ['Left out', 'AUROC / recall / false alarms'],
    totals.map(([rows, figures]) => [rows, brief(figures)]),
  )
}
