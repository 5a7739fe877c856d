import { TriplineError } from '../core/errors.js'
import type { Precision } from '../model/precision.js'
import { movedThreshold, requireAlpha, rowsNeeded } from '../stats/conformal.js'
import { alphaOfEachHead, type Calibration, calibrationFor, type Probe } from './probe.js'

/** Why a calibration cannot be moved to `alpha`, if it cannot. */
export function shortfallAt(probe: Probe, calibration: Calibration, alpha: number): TriplineError | undefined {
  if (calibration.alpha === alpha) return undefined
  const { runtime, per, heads, channels = {} } = calibration
  const needed = rowsNeeded(alphaOfEachHead(probe, alpha))
  const strata = [['', heads] as const, ...Object.entries(channels)]
  const short = strata.find(([, [{ scores }]]) => scores.length < needed)
  if (!short) return undefined
  const [channel, [{ scores }]] = short
  return new TriplineError(
    'too-few-rows',
    `alpha ${alpha} takes at least ${needed} harmless calibration ${per === 'group' ? 'conversations' : 'rows'}, but the probe's ${runtime.precision} threshold has ${scores.length}${channel && ` in the ${channel} channel`}; raise alpha, or calibrate on more`,
  )
}

function moved(probe: Probe, calibration: Calibration, alpha: number): Calibration {
  const [from, to] = [calibration.alpha, alpha].map((each) => alphaOfEachHead(probe, each))
  const move = (heads: Calibration['heads']): Calibration['heads'] =>
    heads.map(({ scores, threshold }) => ({ scores, threshold: movedThreshold(scores, threshold, from, to) }))
  const channels =
    calibration.channels &&
    Object.fromEntries(Object.entries(calibration.channels).map(([name, heads]) => [name, move(heads)]))
  return { ...calibration, alpha, heads: move(calibration.heads), channels }
}

/**
 * The probe with its thresholds moved to another alpha, on the same harmless scores. It throws if `precision`, or else
 * every precision, has too few of them. Any other with too few keeps its own alpha, so ask `shortfallAt` before using it.
 */
export function atAlpha(probe: Probe, alpha: number | undefined, precision?: Precision): Probe {
  if (alpha === undefined) return probe
  requireAlpha(alpha)
  const candidates = precision ? [calibrationFor(probe, precision)] : probe.calibrations
  const shortfalls = candidates.map((calibration) => shortfallAt(probe, calibration, alpha))
  if (shortfalls.length > 0 && shortfalls.every(Boolean)) throw shortfalls[0]
  const calibrations = probe.calibrations.map((calibration) =>
    calibration.alpha === alpha || shortfallAt(probe, calibration, alpha)
      ? calibration
      : moved(probe, calibration, alpha),
  )
  return { ...probe, calibrations }
}
