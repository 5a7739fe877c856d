import { groupBy } from '../core/collections.js'
import { CHANNELS, isHarmless } from '../core/conversation.js'
import { emitWarning, TriplineError, type Warn } from '../core/errors.js'
import type { ActivationRow, Activations } from '../model/activations.js'
import { conformalThreshold, requireAlpha, requireEnoughRows, rowsNeeded } from '../stats/conformal.js'
import { alphaOfEachHead, type Calibration, calibrationFor, type Probe } from './probe.js'
import { evidenceOf, isDeciding, scorer } from './score.js'
import { hashRows, seenInTraining } from './seen.js'

export const DEFAULT_ALPHA = 0.01

export interface CalibrateOptions {
  /** The share of harmless checks that may be flagged. 0.01 by default. */
  alpha?: number
  /** With `group`, alpha is the share of harmless groups, such as whole conversations, in which any check is flagged. */
  per?: 'check' | 'group'
  /** Gives user turns and tool results a threshold each, so that alpha holds for any mix of the two. */
  perChannel?: boolean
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

/** What alpha is a share of: one check, or a group with its worst score for each head. */
interface Unit extends Pick<ActivationRow, 'source' | 'channel'> {
  scores: number[]
}

function thresholdsOf(units: Unit[], probe: Probe, alpha: number, everySource: boolean): Calibration['heads'] {
  const sources = everySource ? [...groupBy(units, ({ source }) => source).values()] : []
  const strata = [units, ...sources.filter(({ length }) => length >= rowsNeeded(alpha))]
  return probe.heads.map((_, head) => {
    const scoresIn = (stratum: Unit[]): number[] => stratum.map(({ scores }) => scores[head])
    const threshold = Math.max(...strata.map((stratum) => conformalThreshold(scoresIn(stratum), alpha)))
    return { threshold, scores: scoresIn(units).sort((a, b) => a - b) }
  })
}

/** A copy of the probe with a split conformal threshold for the precision that the activations were made in. */
export function calibrate(probe: Probe, activations: Activations, options: CalibrateOptions = {}): Probe {
  const { alpha = DEFAULT_ALPHA, per = 'check', perChannel, everySource = false, onWarning = emitWarning } = options
  requireAlpha(alpha)
  if (perChannel && per === 'group')
    throw new TriplineError(
      'bad-input',
      'a conversation spans both channels, so calibrate per channel or per conversation',
    )
  const scoresOf = scorer(probe, activations)
  const rows = calibrationRows(probe, activations.rows, onWarning)
  const groups = groupBy(rows, ({ group }, index) => (per === 'group' ? (group ?? index) : index))
  const units = [...groups.values()].map((members): Unit => {
    const scores = members.map(scoresOf).reduce((worst, row) => worst.map((score, head) => Math.max(score, row[head])))
    return { source: members[0].source, channel: members[0].channel, scores }
  })

  const { runtime } = activations
  const headAlpha = alphaOfEachHead(probe, alpha)
  const calibration: Calibration = {
    runtime,
    alpha,
    per,
    dataHash: hashRows(rows),
    heads: thresholdsOf(units, probe, headAlpha, everySource),
  }
  for (const [channel, members] of perChannel ? groupBy(units, (unit) => unit.channel) : []) {
    if (!channel) continue
    requireEnoughRows(members.length, headAlpha, ` in the ${channel} channel`)
    calibration.channels = { ...calibration.channels, [channel]: thresholdsOf(members, probe, headAlpha, everySource) }
  }
  const unseen = perChannel && CHANNELS.find((channel) => !calibration.channels?.[channel])
  if (unseen) onWarning(`no row is in the ${unseen} channel, so its prompts will get the overall threshold`)
  // Shipped thresholds go, so that a change of precision cannot quietly bring one back.
  const kept = probe.calibrations.filter((other) => !other.shipped && other.runtime.precision !== runtime.precision)
  return { ...probe, calibrations: [...kept, calibration] }
}

/** How many of the harmless rows, and of their groups, a calibrated probe flags. */
export function flaggedShares(probe: Probe, activations: Activations): { checks: number; groups: number } {
  const calibration = calibrationFor(probe, activations.runtime.precision)
  const scoresOf = scorer(probe, activations)
  const rows = calibrationRows(probe, activations.rows, () => {})
  const flagged = new Set(
    rows.filter((row) => evidenceOf(probe, calibration, scoresOf(row), row.channel).some(isDeciding)),
  )
  const groups = [...groupBy(rows, ({ group }, index) => group ?? index).values()]
  return {
    checks: flagged.size / rows.length,
    groups: groups.filter((members) => members.some((row) => flagged.has(row))).length / groups.length,
  }
}
