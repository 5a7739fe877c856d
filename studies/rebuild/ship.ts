import { type Calibration, calibrationFor, type Probe } from '../../src/cift/probe.js'
import { hashProbe, saveCalibration, saveProbe } from '../../src/cift/probe-file.js'
import { thresholdsFor } from '../../src/cift/score.js'
import { packagePath } from '../../src/core/files.js'
import type { CorpusRow } from '../../src/research/corpus/parts.js'
import { calibrateForRuns, type ScoredRows } from '../../src/research/probe-design.js'
import { type ShippingRecipe, statesFor } from './extraction.js'

/** Several times the gap between a row's scores at two precisions. */
const NEAR_THRESHOLD = 0.5

/**
 * Thresholds for the recipe's other precisions. A threshold rests on the highest scores alone, so only the rows that
 * come near one are read again.
 */
export async function atEveryPrecision(
  recipe: ShippingRecipe,
  probe: Probe,
  rows: readonly CorpusRow[],
  scored: ScoredRows,
): Promise<Probe> {
  const [first, ...others] = recipe.probe.precisions
  const calibration = calibrationFor(probe, first)
  const isNear = ({ scores, channel }: ScoredRows[number]): boolean =>
    thresholdsFor(calibration, channel).some(({ threshold }, head) => scores[head] > threshold - NEAR_THRESHOLD)
  const near = new Set(scored.filter(isNear).map(({ id }) => id))
  const again = rows.filter(({ id }) => near.has(id))
  let calibrated = probe
  for (const precision of others) {
    const states = await statesFor(recipe, again, precision)
    const fresh = await states.score(probe, again).finally(states.cached.close)
    const all = [...scored.filter(({ id }) => !near.has(id)), ...fresh]
    calibrated = calibrateForRuns(calibrated, { runtime: states.cached.runtime, rows: all })
  }
  return calibrated
}

/** Writes a probe and its thresholds. Those of the probe before it stay, so that a copy which a user has kept works on. */
export async function ship(file: string, probe: Probe): Promise<void> {
  const nameOf = ({ runtime }: Calibration): string =>
    file.replace(/json$/, `${runtime.precision}.${hashProbe(probe).slice(0, 8)}.json`)
  for (const calibration of probe.calibrations)
    await saveCalibration(packagePath('calibration', nameOf(calibration)), probe, { ...calibration, shipped: true })
  await saveProbe(packagePath('probes', file), { ...probe, calibrations: [] })
}
