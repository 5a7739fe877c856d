import { calibrate } from '../../cift/calibrate.js'
import { calibrationFor, type Probe } from '../../cift/probe.js'
import { saveCalibration, saveProbe } from '../../cift/probe-file.js'
import { lastTokenPath } from '../../cift/shipped.js'
import { packagePath } from '../../core/files.js'
import { sampled } from '../build.js'
import type { CorpusRow } from '../corpus/parts.js'
import { extractFor, type ShippingRecipe } from './extraction.js'

/** Writes both probes, and a threshold for each precision beside them. Returns the first with all of its own. */
export async function ship(recipe: ShippingRecipe, probes: [Probe, Probe], harmless: CorpusRow[]): Promise<Probe> {
  const { name, precisions, shares } = recipe.probe
  const namesOf = (file: string): string[] => [file, lastTokenPath(file)]
  const calibrated = [...probes]
  for (const precision of precisions) {
    const rows = precision === precisions[0] ? harmless : sampled(harmless, { calibration: shares?.laterPrecisions })
    const activations = await extractFor(recipe, rows, precision)
    for (const [i, probe] of calibrated.entries()) calibrated[i] = calibrate(probe, activations, { perChannel: true })
  }
  // Only now, so that an interrupted run does not leave a probe without its thresholds.
  for (const [i, probe] of calibrated.entries()) {
    await saveProbe(packagePath('probes', namesOf(`${name}.json`)[i]), { ...probe, calibrations: [] })
    for (const precision of precisions) {
      const path = packagePath('calibration', namesOf(`${name}.${precision}.json`)[i])
      await saveCalibration(path, probe, { ...calibrationFor(probe, precision), shipped: true })
    }
  }
  return calibrated[0]
}
