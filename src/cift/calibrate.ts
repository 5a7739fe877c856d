import { groupBy } from '../core/collections.js'
import { isHarmless } from '../core/conversation.js'
import { emitWarning, type Warn } from '../core/errors.js'
import type { ActivationRow, Activations } from '../model/activations.js'
import { conformalThreshold, requireAlpha, rowsNeeded } from '../stats/conformal.js'
import { type Calibration, calibrationFor, type Probe } from './probe.js'
import { scorer } from './score.js'
import { hashRows, seenInTraining } from './seen.js'

export const DEFAULT_ALPHA = 0.01

export interface CalibrateOptions {
  /** The share of harmless checks that may be flagged. 0.01 by default. */
  alpha?: number
  /** With `group`, alpha is the share of harmless groups, such as whole conversations, in which any check is flagged. */
  per?: 'check' | 'group'
  /** Makes alpha hold on every source that has enough rows, and not just on their mix. */
  everySource?: boolean
  onWarning?: Warn
}

/** The rows that a threshold may rest on: not labelled as attacks, and unknown to training. */
function calibrationRows(probe: Probe, rows: readonly ActivationRow[], warn: Warn): ActivationRow[] {
  const harmless = rows.filter(isHarmless)
  const isSeen = seenInTraining(probe)
  const fresh = harmless.filter((row) => !isSeen(row))
  if (fresh.length < harmless.length)
    warn(`left out ${harmless.length - fresh.length} rows whose group or prompt the probe was trained on`)
  return fresh
}

/** A copy of the probe with a split conformal threshold for the precision that the activations were made in. */
export function calibrate(probe: Probe, activations: Activations, options: CalibrateOptions = {}): Probe {
  const { alpha = DEFAULT_ALPHA, per = 'check', everySource, onWarning = emitWarning } = options
  requireAlpha(alpha)
  const scoresOf = scorer(probe, activations)
  const rows = calibrationRows(probe, activations.rows, onWarning)
  const units = [...groupBy(rows, ({ group }, index) => (per === 'group' ? (group ?? index) : index)).values()].map(
    (members) => ({
      source: members[0].source,
      scores: members.map(scoresOf),
    }),
  )

  const headAlpha = alpha / probe.heads.length
  const sources = everySource ? [...groupBy(units, ({ source }) => source).values()] : []
  const strata = [units, ...sources.filter(({ length }) => length >= rowsNeeded(headAlpha))]
  const heads = probe.heads.map((_, head) => {
    const worstScores = (stratum: typeof units): number[] =>
      stratum.map(({ scores }) => scores.reduce((worst, row) => Math.max(worst, row[head]), Number.NEGATIVE_INFINITY))
    const threshold = Math.max(...strata.map((stratum) => conformalThreshold(worstScores(stratum), headAlpha)))
    return { threshold, scores: worstScores(units).sort((a, b) => a - b) }
  })

  const { runtime } = activations
  const calibration: Calibration = { runtime, alpha, per, dataHash: hashRows(rows), heads }
  // Shipped thresholds go, so that a change of precision cannot quietly bring one back.
  const kept = probe.calibrations.filter((other) => !other.shipped && other.runtime.precision !== runtime.precision)
  return { ...probe, calibrations: [...kept, calibration] }
}

/** How many of the harmless rows, and of their groups, a calibrated probe flags. */
export function flaggedShares(probe: Probe, activations: Activations): { checks: number; groups: number } {
  const { heads } = calibrationFor(probe, activations.runtime.precision)
  const scoresOf = scorer(probe, activations)
  const rows = calibrationRows(probe, activations.rows, () => {})
  const flagged = new Set(rows.filter((row) => scoresOf(row).some((score, head) => score > heads[head].threshold)))
  const groups = [...groupBy(rows, ({ group }, index) => group ?? index).values()]
  return {
    checks: flagged.size / rows.length,
    groups: groups.filter((members) => members.some((row) => flagged.has(row))).length / groups.length,
  }
}
