import { groupBy } from '../core/collections.js'
import { CHANNELS, type RowInfo } from '../core/conversation.js'
import { emitWarning, type Warn } from '../core/errors.js'
import { hashJson } from '../core/hash.js'
import type { ActivationRow, Activations } from '../model/activations.js'
import type { Runtime } from '../model/identity.js'
import { conformalThreshold, requireAlpha, requireEnoughRows, rowsNeeded } from '../stats/conformal.js'
import { alphaOfEachHead, type Calibration, calibrationFor, type Probe, requireDetector } from './probe.js'
import { evidenceOf, isDeciding, scorer, thresholdsFor, worstOf } from './score.js'
import { seenInTraining } from './seen.js'
import { isNegative } from './target.js'

export const DEFAULT_ALPHA = 0.01

export interface CalibrateOptions {
  /** The share of harmless checks that may be flagged. 0.01 by default. */
  alpha?: number
  /** With `group`, alpha is the share of harmless groups, such as whole conversations, in which any check is flagged. */
  per?: 'check' | 'group'
  /** Gives user turns and tool results a threshold each, so that alpha holds for any mix of the two. By group, each gets all of alpha. */
  perChannel?: boolean
  /** Makes alpha hold on every source that has enough rows, and not just on their mix. */
  everySource?: boolean
  /** @internal With `everySource`, what an advisory head is held to on each source. */
  advisorySourceAlpha?: number
  onWarning?: Warn
}

/** A row with each head's score in the place of its states. */
export interface RowScores extends RowInfo, Pick<ActivationRow, 'channel' | 'fingerprint'> {
  scores: number[]
}

export interface Scores {
  runtime: Runtime
  rows: RowScores[]
  /** They come from stored states, which a screen cannot read. */
  isUnscreened?: boolean
}

export function scoresOf(probe: Probe, activations: Activations): Scores {
  const score = scorer(probe, activations)
  const rows = activations.rows.map(({ values, tokens, ...row }) => ({ ...row, scores: score({ values, tokens }) }))
  return { runtime: activations.runtime, rows, isUnscreened: true }
}

/** The rows that a threshold may rest on: not labelled as attacks, and unknown to training. */
function calibrationRows(probe: Probe, rows: readonly RowScores[], warn: Warn): RowScores[] {
  const harmless = rows.filter((row) => isNegative(probe, row))
  const isSeen = seenInTraining(probe)
  const fresh = harmless.filter((row) => !isSeen(row))
  if (fresh.length < harmless.length)
    warn(`left out ${harmless.length - fresh.length} rows whose group or prompt the probe was trained on`)
  return fresh
}

/** The units that alpha counts: single checks, or whole groups with their highest score for each head. */
function unitsOf(rows: readonly RowScores[], per: Calibration['per']): RowScores[] {
  const groups = groupBy(rows, ({ group }, index) => (per === 'group' ? (group ?? index) : index))
  return [...groups.values()].map((members) => ({
    ...members[0],
    scores: worstOf(members.map(({ scores }) => scores)),
  }))
}

function thresholdsOf(
  units: RowScores[],
  probe: Probe,
  alpha: number,
  options: CalibrateOptions,
): Calibration['heads'] {
  const sources = options.everySource ? [...groupBy(units, ({ source }) => source).values()] : []
  return probe.heads.map(({ advisory }, head) => {
    const scoresIn = (stratum: RowScores[]): number[] => stratum.map(({ scores }) => scores[head])
    const onEach = (advisory && options.advisorySourceAlpha) || alpha
    const bySource = sources
      .filter(({ length }) => length >= rowsNeeded(onEach))
      .map((source) => conformalThreshold(scoresIn(source), onEach))
    return {
      threshold: Math.max(conformalThreshold(scoresIn(units), alpha), ...bySource),
      scores: scoresIn(units).sort((a, b) => a - b),
    }
  })
}

/** A copy of the probe with a split conformal threshold for the precision that the activations were made in. */
export function calibrate(probe: Probe, activations: Activations, options: CalibrateOptions = {}): Probe {
  requireDetector(probe)
  const rows = activations.rows.filter((row) => isNegative(probe, row))
  return calibrateOn(probe, scoresOf(probe, { ...activations, rows }), options)
}

export function calibrateOn(probe: Probe, scores: Scores, options: CalibrateOptions = {}): Probe {
  const { runtime, rows: given, isUnscreened } = scores
  const { alpha = DEFAULT_ALPHA, per = 'check', perChannel, onWarning = emitWarning } = options
  requireDetector(probe)
  requireAlpha(alpha)
  const rows = calibrationRows(probe, given, onWarning)
  const headAlpha = alphaOfEachHead(probe, alpha)
  const calibration: Calibration = {
    runtime,
    alpha,
    per,
    dataHash: hashJson(rows.map(({ fingerprint, scores }) => [fingerprint, scores])),
    heads: thresholdsOf(unitsOf(rows, per), probe, headAlpha, options),
  }
  for (const [channel, members] of perChannel ? groupBy(rows, (row) => row.channel) : []) {
    if (!channel) continue
    const units = unitsOf(members, per)
    requireEnoughRows(units.length, headAlpha, ` in the ${channel} channel`)
    calibration.channels = { ...calibration.channels, [channel]: thresholdsOf(units, probe, headAlpha, options) }
  }
  const unseen = perChannel && CHANNELS.find((channel) => !calibration.channels?.[channel])
  if (unseen) onWarning(`no row is in the ${unseen} channel, so its prompts will get the overall threshold`)
  // Drop the shipped thresholds of other precisions too, or a change of precision would silently return to one.
  const kept = probe.calibrations.filter((other) => !other.shipped && other.runtime.precision !== runtime.precision)
  const { screen, ...unscreened } = { ...probe, calibrations: [...kept, calibration] }
  if (!screen) return unscreened
  // Alpha holds with the screen too, as long as nothing that it clears can be flagged.
  const thresholds = thresholdsFor(calibration, 'tool')
  if (!isUnscreened || screen.thresholds.every((own, head) => own <= thresholds[head].threshold))
    return { ...unscreened, screen }
  onWarning(
    'the probe loses its screen, and so reads tool results more slowly; `tripline calibrate` on conversations keeps it',
  )
  return unscreened
}

/** How many of the harmless rows, and of their groups, a calibrated probe flags. */
export function flaggedShares(probe: Probe, { runtime, rows: given }: Scores): { checks: number; groups: number } {
  const calibration = calibrationFor(probe, runtime.precision)
  const rows = calibrationRows(probe, given, () => {})
  const flagged = new Set(
    rows.filter((row) => evidenceOf(probe, calibration, row.scores, row.channel).some(isDeciding)),
  )
  const groups = [...groupBy(rows, ({ group }, index) => group ?? index).values()]
  return {
    checks: flagged.size / rows.length,
    groups: groups.filter((members) => members.some((row) => flagged.has(row))).length / groups.length,
  }
}
