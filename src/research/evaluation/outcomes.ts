import { CHANNELS, type Channel, type Conversation, channelOf, isHarmless } from '../../core/conversation.js'
import { conformalThreshold, rowsNeeded } from '../../stats/conformal.js'
import { mean, standardDeviation } from '../../stats/metrics.js'
import { type Heads, remembered, type ScoreRows } from './method.js'

/** What one head made of one row. */
export interface Judgement {
  /** As the detector gave it. NaN if it could not score the row. */
  raw: number
  threshold: number
  flagged: boolean
  /** In standard deviations from the mean calibration score, so that folds and channels can be pooled. */
  score: number
  /** How far above the threshold, in the same units. */
  margin: number
}

export interface Outcome<Row extends Conversation = Conversation> extends Judgement {
  row: Row
  channel: Channel
  /** From the second head, if there is one. */
  injection?: Judgement
}

/** A threshold, with the harmless scores that it was set on. */
export interface Bar {
  threshold: number
  scores: readonly number[]
}

export type Bars = Record<Channel, Bar>

export function byChannel<T>(itemOf: (channel: Channel) => T): Record<Channel, T> {
  return { direct: itemOf('direct'), tool: itemOf('tool') }
}

/** Scores that do not vary among the harmless rows, as a yes-or-no detector's, have no such units and stay as they are. */
function judgeWith(bars: Bars): (raw: number, channel: Channel) => Judgement {
  const varies = CHANNELS.every((channel) => new Set(bars[channel].scores).size > 1)
  const units = byChannel((channel) => {
    const { scores } = bars[channel]
    return varies ? { centre: mean(scores), spread: standardDeviation(scores) } : { centre: 0, spread: 1 }
  })
  return (raw, channel) => {
    const [{ threshold }, { centre, spread }] = [bars[channel], units[channel]]
    const flagged = !(raw <= threshold)
    return { raw, threshold, flagged, score: (raw - centre) / spread, margin: (raw - threshold) / spread }
  }
}

/** Outcomes at thresholds that are set already, such as a probe's stored ones. */
export async function judgeAt<Row extends Conversation>(
  heads: Heads,
  bars: { first: Bars; injection?: Bars },
  rows: readonly Row[],
): Promise<Outcome<Row>[]> {
  const channels = rows.map(channelOf)
  async function judgements(head: ScoreRows, headBars: Bars): Promise<Judgement[]> {
    const judgementOf = judgeWith(headBars)
    return (await remembered(head)(rows)).map((raw, i) => judgementOf(raw, channels[i]))
  }
  const first = await judgements(heads, bars.first)
  const second = heads.injection && bars.injection && (await judgements(heads.injection, bars.injection))
  return rows.map((row, i) => ({ row, channel: channels[i], ...first[i], ...(second && { injection: second[i] }) }))
}

async function calibrateHead(head: ScoreRows, harmless: readonly Conversation[], alpha: number): Promise<Bars> {
  const scores = await remembered(head)(harmless)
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
export async function judge<Row extends Conversation>(
  heads: Heads,
  calibration: readonly Conversation[],
  rows: readonly Row[],
  alpha: number,
): Promise<Outcome<Row>[]> {
  const harmless = calibration.filter(isHarmless)
  const first = await calibrateHead(heads, harmless, alpha)
  const injection = heads.injection && (await calibrateHead(heads.injection, harmless, alpha))
  return judgeAt(heads, { first, injection }, rows)
}

export function isScored({ raw, injection }: Outcome): boolean {
  return Number.isFinite(raw) && Number.isFinite(injection?.raw ?? 0)
}
