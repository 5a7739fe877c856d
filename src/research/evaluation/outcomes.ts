import { CHANNELS, type Channel, type Conversation, channelOf, isHarmless } from '../../core/conversation.js'
import { conformalThreshold, rowsNeeded } from '../../stats/conformal.js'
import { mean, standardDeviation } from '../../stats/metrics.js'
import { type Heads, memoized, type ScoreRows } from './method.js'

/** One head's score for one row, against its threshold. */
export interface HeadOutcome {
  /** As the detector gave it. NaN if it could not score the row. */
  raw: number
  threshold: number
  flagged: boolean
  /** In standard deviations from the mean calibration score, so that folds and channels can be pooled. */
  score: number
  /** How far above the threshold, in the same units. */
  margin: number
}

export interface Outcome<Row extends Conversation = Conversation> extends HeadOutcome {
  row: Row
  channel: Channel
  /** From the second head, if there is one. */
  injection?: HeadOutcome
}

/** A threshold, with the harmless scores that it was set on. */
export interface Threshold {
  threshold: number
  scores: readonly number[]
}

export type ChannelThresholds = Record<Channel, Threshold>

export function byChannel<T>(itemOf: (channel: Channel) => T): Record<Channel, T> {
  return { direct: itemOf('direct'), tool: itemOf('tool') }
}

/** Scores that do not vary among the harmless rows, as a yes-or-no detector's, have no such units and stay as they are. */
function standardizer(thresholds: ChannelThresholds): (raw: number, channel: Channel) => HeadOutcome {
  const varies = CHANNELS.every((channel) => new Set(thresholds[channel].scores).size > 1)
  const units = byChannel((channel) => {
    const { scores } = thresholds[channel]
    return varies ? { centre: mean(scores), spread: standardDeviation(scores) } : { centre: 0, spread: 1 }
  })
  return (raw, channel) => {
    const [{ threshold }, { centre, spread }] = [thresholds[channel], units[channel]]
    const flagged = !(raw <= threshold)
    return { raw, threshold, flagged, score: (raw - centre) / spread, margin: (raw - threshold) / spread }
  }
}

/** Outcomes at thresholds that are set already, such as a probe's stored ones. */
export async function outcomesAt<Row extends Conversation>(
  heads: Heads,
  thresholds: { first: ChannelThresholds; injection?: ChannelThresholds },
  rows: readonly Row[],
): Promise<Outcome<Row>[]> {
  const channels = rows.map(channelOf)
  async function headOutcomes(head: ScoreRows, ofHead: ChannelThresholds): Promise<HeadOutcome[]> {
    const outcomeOf = standardizer(ofHead)
    return (await memoized(head)(rows)).map((raw, i) => outcomeOf(raw, channels[i]))
  }
  const first = await headOutcomes(heads, thresholds.first)
  const second = heads.injection && thresholds.injection && (await headOutcomes(heads.injection, thresholds.injection))
  return rows.map((row, i) => ({ row, channel: channels[i], ...first[i], ...(second && { injection: second[i] }) }))
}

async function calibrateHead(
  head: ScoreRows,
  harmless: readonly Conversation[],
  alpha: number,
): Promise<ChannelThresholds> {
  const scores = await memoized(head)(harmless)
  const all = scores.filter(Number.isFinite)
  return byChannel((channel) => {
    const own = scores.filter((score, i) => Number.isFinite(score) && channelOf(harmless[i]) === channel)
    const used = own.length >= rowsNeeded(alpha) ? own : all
    return { threshold: conformalThreshold(used, alpha), scores: used }
  })
}

/**
 * Sets split conformal thresholds on the harmless `calibration` rows, then judges `rows`. A channel with too few rows of
 * its own gets the threshold of all. The injection head is advisory, so each head gets the whole alpha, as in `calibrate`.
 */
export async function calibrateAndScore<Row extends Conversation>(
  heads: Heads,
  calibration: readonly Conversation[],
  rows: readonly Row[],
  alpha: number,
): Promise<Outcome<Row>[]> {
  const harmless = calibration.filter(isHarmless)
  const first = await calibrateHead(heads, harmless, alpha)
  const injection = heads.injection && (await calibrateHead(heads.injection, harmless, alpha))
  return outcomesAt(heads, { first, injection }, rows)
}

export function isScored({ raw, injection }: Outcome): boolean {
  return Number.isFinite(raw) && Number.isFinite(injection?.raw ?? 0)
}
