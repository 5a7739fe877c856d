import { conformalThreshold } from '../stats/conformal.js'
import { alphaOfEachHead, type Calibration, type Probe } from './probe.js'

/** The probe with its thresholds moved to another alpha, on the same harmless scores. */
export function atAlpha(probe: Probe, alpha: number | undefined): Probe {
  if (alpha === undefined) return probe
  const moved = (heads: Calibration['heads']): Calibration['heads'] =>
    heads.map(({ scores }) => ({ scores, threshold: conformalThreshold(scores, alphaOfEachHead(probe, alpha)) }))
  const calibrations = probe.calibrations.map((calibration) => {
    if (calibration.alpha === alpha) return calibration
    const channels =
      calibration.channels &&
      Object.fromEntries(Object.entries(calibration.channels).map(([name, heads]) => [name, moved(heads)]))
    return { ...calibration, alpha, heads: moved(calibration.heads), channels }
  })
  return { ...probe, calibrations }
}
