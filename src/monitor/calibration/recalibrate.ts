import { alphaOfEachHead, type Calibration, calibrationFor, type Probe } from '../../cift/probe.js'
import { hashProbe } from '../../cift/probe-file.js'
import { groupBy } from '../../core/collections.js'
import { CHANNELS, type Channel } from '../../core/conversation.js'
import { TriplineError, type Warn } from '../../core/errors.js'
import { hashJson } from '../../core/hash.js'
import type { Precision } from '../../model/precision.js'
import { conformalThreshold, requireAlpha, requireEnoughRows, rowsNeeded } from '../../stats/conformal.js'
import type { AuditLog, LoggedDecision } from '../audit.js'
import { attackedConversations, vouchedBy } from './recorded-marks.js'
import { outliersAmong } from './recorded-outliers.js'
import {
  conversationKey,
  type RecordedCheck,
  type RecordedScore,
  recordedCheck,
  scoresIn,
  thresholdFor,
  unitsOf,
} from './recorded-scores.js'

export interface RecalibrateOptions {
  tenant: string
  alpha: number
  /** What alpha is a share of. By default conversations, or checks if there are too few of those. */
  per?: 'check' | 'conversation'
  /** In milliseconds since 1970. */
  since?: number
  /** By default that of the newest score. */
  precision?: Precision
  /** Take even the outliers as harmless. */
  keepOutliers?: boolean
  /** The ids of conversations that are known to hold attacks. */
  exclude?: string[]
  onWarning: Warn
}

export interface Outlier extends Omit<RecordedScore, 'head'> {
  head: string
  /** True if it was treated as an attack, and so left out of the calibration. */
  leftOut: boolean
}

export interface Recalibration {
  probe: Probe
  calibration: Calibration
  /** How many checks or conversations were left out as outliers. */
  leftOut: number
  /** The outliers that were left out, and then the few kept scores that are highest against the current thresholds. */
  outliers: Outlier[]
  /** The recorded conversations that hold no outlier, and how many of them a deciding head now flags. */
  conversations: { count: number; flagged: number }
  /** The conversations that operators marked as attacks, the checks marked as false alarms, and how many are now flagged. */
  marked: Record<'attacks' | 'falseAlarms', { count: number; flagged: number }>
}

type Unit = RecordedScore[]

/** The scores go into the probe's file, and each p-value is a pass over them. */
const MOST_UNITS = 10_000
/** Bounds the memory that a long log takes. */
const MOST_CHECKS = 500_000
const KEPT_SHOWN = 5

async function* newestFirst(auditLog: AuditLog, tenant: string, since: number): AsyncGenerator<LoggedDecision> {
  for await (const batch of auditLog.allDecisions(tenant)) {
    const recent = batch.map(({ entry }) => entry).filter(({ time }) => time >= since)
    if (recent.length === 0) return
    yield* recent
  }
}

interface Recording {
  /** Newest first, without the conversations that are marked as attacks. */
  checks: RecordedCheck[]
  attacks: RecordedCheck[]
  /** Those of `checks` that are marked so. */
  falseAlarms: RecordedCheck[]
  /** The calibration for their precision. */
  inUse: Calibration
}

async function readChecks(
  probe: Probe,
  auditLog: AuditLog,
  { tenant, per, since = 0, precision, exclude = [], onWarning }: RecalibrateOptions,
): Promise<Recording> {
  const hash = hashProbe(probe)
  const marks = await auditLog.marks(tenant)
  const attacked = attackedConversations(marks)
  const [checks, attacks, falseAlarms]: RecordedCheck[][] = [[], [], []]
  const unmatched = new Set(exclude)
  let foreign = 0
  for await (const decision of newestFirst(auditLog, tenant, since)) {
    const { probing, conversation } = decision
    if (!probing) continue
    const isOwn = hash.startsWith(probing.probe)
    if (isOwn) precision ??= probing.precision
    if (!isOwn || probing.precision !== precision) foreign++
    else if (exclude.includes(conversation)) unmatched.delete(conversation)
    else {
      const check = recordedCheck(decision, calibrationFor(probe, precision))
      if (check.newest.length !== probe.heads.length) continue
      const isAttack = attacked.has(conversationKey(decision))
      if (isAttack) attacks.push(check)
      else checks.push(check)
      if (!isAttack && marks.has(decision.decisionId)) falseAlarms.push(check)
    }
    if (checks.length === (per === 'check' ? MOST_UNITS : MOST_CHECKS)) break
  }
  if (foreign) onWarning(`left out ${foreign} scores of another probe or precision`)
  if (unmatched.size) onWarning(`${unmatched.size} of the conversations to exclude are not in the recording`)
  if (precision && checks.length + attacks.length > 0)
    return { checks, attacks, falseAlarms, inUse: calibrationFor(probe, precision) }
  throw new TriplineError(
    'too-few-rows',
    "the tenant's audit log holds no score of this probe; run `tripline serve --shadow` on this store, with the same --probe",
  )
}

interface Sample {
  per: Calibration['per']
  kept: Unit[]
  /** For each check or conversation that is left out, its outlying scores. */
  leftOut: Unit[]
}

/**
 * Splits checks or conversations into kept and left out. One outlying score leaves the whole unit out, for every head.
 */
function sampleOf(
  checks: RecordedCheck[],
  per: Sample['per'],
  findOutliers: (scores: Unit) => Set<RecordedScore>,
): Sample {
  const units = unitsOf(checks, per).slice(0, MOST_UNITS)
  const outliers = findOutliers(units.flat())
  const outliersIn = (unit: Unit): Unit => unit.filter((score) => outliers.has(score))
  return {
    per,
    kept: units.filter((unit) => outliersIn(unit).length === 0),
    leftOut: units.map(outliersIn).filter(({ length }) => length > 0),
  }
}

/**
 * The channels that get thresholds of their own, and the alpha of each. A check has one channel, but a conversation is
 * flagged if any of its channels is, so they share alpha. That adds up only if every one of them has its own.
 */
function channelPlan({ per, kept }: Sample, alpha: number): { channels: Channel[]; alpha: number } {
  const seen = kept.flat().filter(({ head }) => head === 0)
  const counts = groupBy(seen, ({ channel }) => channel)
  const shared = (alpha * kept.length) / seen.length
  const channels = CHANNELS.filter((channel) => (counts.get(channel)?.length ?? 0) >= rowsNeeded(shared))
  return { channels: per === 'check' || channels.length === counts.size ? channels : [], alpha: shared }
}

function calibrationOf(probe: Probe, sample: Sample, inUse: Calibration, alpha: number): Calibration {
  const { per, kept } = sample
  const thresholdsOf = (headAlpha: number, channel?: Channel): Calibration['heads'] =>
    probe.heads.map((_, head) => {
      const own = scoresIn(kept, head, channel)
      // The log has a head's score for a tool's description only where that was its highest, which bounds it elsewhere.
      const scores = (own.length >= rowsNeeded(headAlpha) ? own : scoresIn(kept, head)).sort((a, b) => a - b)
      return { threshold: conformalThreshold(scores, headAlpha), scores }
    })
  const headAlpha = alphaOfEachHead(probe, alpha)
  const plan = channelPlan(sample, headAlpha)
  const channels = plan.channels.map((channel) => [channel, thresholdsOf(plan.alpha, channel)])
  return {
    runtime: inUse.runtime,
    alpha,
    per,
    dataHash: hashJson(kept.map((unit) => unit.map(({ channel, score }) => [channel, score]))),
    heads: thresholdsOf(headAlpha),
    ...(channels.length > 0 && { channels: Object.fromEntries(channels) }),
  }
}

/** Heads and channels have scales of their own, so scores are ranked by how far they pass the thresholds in use. */
function topOutliers(probe: Probe, { kept, leftOut }: Sample, inUse: Calibration): Outlier[] {
  const excess = (each: RecordedScore): number => each.score - thresholdFor(inUse, each)
  const byExcess = (a: RecordedScore, b: RecordedScore): number => excess(b) - excess(a) || a.time - b.time
  function ranked(units: Unit[], isLeftOut: boolean): Outlier[] {
    const worst = units.map((unit) => unit.toSorted(byExcess)[0]).sort(byExcess)
    return [...groupBy(worst, (each) => `${each.score} ${conversationKey(each)}`).values()].map(([first]) => ({
      ...first,
      head: probe.heads[first.head].name,
      leftOut: isLeftOut,
    }))
  }
  return [...ranked(leftOut, true), ...ranked(kept, false).slice(0, KEPT_SHOWN)]
}

const isFlagged = ({ heads }: Probe, calibration: Calibration, unit: Unit): boolean =>
  unit.some((each) => !heads[each.head].advisory && each.score > thresholdFor(calibration, each))

function flaggedAmong(probe: Probe, calibration: Calibration, units: Unit[]): { count: number; flagged: number } {
  return { count: units.length, flagged: units.filter((unit) => isFlagged(probe, calibration, unit)).length }
}

function harmlessConversations(checks: RecordedCheck[], { leftOut }: Sample): Unit[] {
  const attacked = new Set(leftOut.flat().map(conversationKey))
  return unitsOf(checks, 'group').filter(([first]) => !attacked.has(conversationKey(first)))
}

/**
 * A copy of the probe with thresholds from the scores in a tenant's audit log. All but outliers and marked attacks are
 * taken as harmless, and a marked false alarm is never an outlier.
 */
export async function recalibrate(
  probe: Probe,
  auditLog: AuditLog,
  options: RecalibrateOptions,
): Promise<Recalibration> {
  const { alpha, per, keepOutliers, onWarning } = options
  requireAlpha(alpha)
  const { checks, attacks, falseAlarms, inUse } = await readChecks(probe, auditLog, options)
  const headAlpha = alphaOfEachHead(probe, alpha)
  const isVouched = vouchedBy(falseAlarms)
  const findOutliers = (scores: Unit): Set<RecordedScore> =>
    new Set(keepOutliers ? [] : [...outliersAmong(scores, inUse, headAlpha)].filter((each) => !isVouched(each)))

  const preferred = sampleOf(checks, per === 'check' ? 'check' : 'group', findOutliers)
  const fallsBack = !per && preferred.kept.length < rowsNeeded(headAlpha)
  const sample = fallsBack ? sampleOf(checks, 'check', findOutliers) : preferred
  const leftOut = sample.leftOut.length
  const remark = leftOut ? `, after leaving out ${leftOut} as outliers (--keep-outliers keeps them)` : ''
  const units = sample.per === 'check' ? 'checks' : 'conversations'
  requireEnoughRows(sample.kept.length, headAlpha, ` ${units} in the audit log${remark}`)
  if (fallsBack) {
    onWarning(
      `alpha ${alpha} for whole conversations takes ${rowsNeeded(headAlpha)} of them, and there are ${preferred.kept.length}; it holds for each check instead, so a long conversation is flagged far more often`,
    )
  }

  const calibration = calibrationOf(probe, sample, inUse, alpha)
  const attackUnits = unitsOf(attacks, 'group')
  const lost = attackUnits.filter((unit) => isFlagged(probe, inUse, unit) && !isFlagged(probe, calibration, unit))
  if (lost.length > 0)
    onWarning(
      `the new threshold misses ${lost.length} of the marked attacks that the old one flagged; raise --alpha, or check the highest scores that were kept`,
    )
  // Shipped thresholds are dropped, so that a change of precision cannot silently bring one back.
  const others = probe.calibrations.filter((other) => !other.shipped && other !== inUse)
  return {
    probe: { ...probe, calibrations: [...others, calibration] },
    calibration,
    leftOut,
    outliers: topOutliers(probe, sample, inUse),
    conversations: flaggedAmong(probe, calibration, harmlessConversations(checks, sample)),
    marked: {
      attacks: flaggedAmong(probe, calibration, attackUnits),
      falseAlarms: flaggedAmong(
        probe,
        calibration,
        falseAlarms.map(({ newest, others }) => [...newest, ...others]),
      ),
    },
  }
}
