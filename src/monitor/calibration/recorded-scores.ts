// The probe's scores in the audit log, in the units that a calibration holds. Recalibrating and the drift view share them.

import type { Calibration } from '../../cift/probe.js'
import { groupBy } from '../../core/collections.js'
import { CHANNELS, type Channel } from '../../core/conversation.js'
import type { Evidence } from '../../core/verdict.js'
import type { Decision } from '../audit.js'

export interface RecordedScore extends Pick<Decision, 'time' | 'principal' | 'conversation'> {
  channel?: Channel
  /** An index into the probe's heads. */
  head: number
  score: number
}

export interface RecordedCheck {
  /** For each head, of the newest input alone. */
  newest: RecordedScore[]
  /** The evidence's scores that come from some other input: an earlier one, or a tool's description. */
  others: RecordedScore[]
}

export const conversationKey = ({ principal, conversation }: Pick<Decision, 'principal' | 'conversation'>): string =>
  JSON.stringify([principal, conversation])

/** Infers the channel that a score came from, by the threshold that it was compared with. */
function channelOfEvidence(item: Evidence, head: number, { channels }: Calibration): Channel | undefined {
  const matching = CHANNELS.filter((channel) => channels?.[channel]?.[head].threshold === item.threshold)
  return [matching, item.channels].find((candidates) => candidates?.length === 1)?.[0]
}

export function recordedCheck(decision: Decision, calibration: Calibration): RecordedCheck {
  const { time, principal, conversation, probing } = decision
  const origin = { time, principal, conversation }
  const evidence = decision.evidence.filter(({ detector }) => detector === 'cift')
  const scores = probing?.newest ?? evidence.map(({ score }) => score)
  return {
    newest: scores.map((score, head) => ({ ...origin, channel: probing?.channel, head, score })),
    others: evidence.flatMap((item, head) =>
      item.score === scores[head]
        ? []
        : { ...origin, channel: channelOfEvidence(item, head, calibration), head, score: item.score },
    ),
  }
}

/** Of equal scores the earliest, which is when the input arrived. */
const worse = (a: RecordedScore, b: RecordedScore): RecordedScore =>
  b.score > a.score || (b.score === a.score && b.time < a.time) ? b : a

/** One head's worst score in a check or a conversation, in one channel or in any. */
function worstOf(scores: readonly RecordedScore[], head: number, channel?: Channel): RecordedScore | undefined {
  const own = scores.filter((each) => each.head === head && (!channel || each.channel === channel))
  return own.length ? own.reduce(worse) : undefined
}

/**
 * A conversation is also flagged for inputs that were never its newest, such as tools' descriptions or a history that
 * arrived whole. One whose channel is not known counts in both, if no known input accounts for it.
 */
function worstByChannel(checks: readonly RecordedCheck[]): RecordedScore[] {
  const newest = checks.flatMap((check) => check.newest)
  const known = new Set(newest.map(({ head, score }) => `${head} ${score}`))
  const highest = checks[0].newest.map(({ head }) => worstOf(newest, head)?.score ?? -Infinity)
  const others = checks
    .flatMap((check) => check.others)
    .filter(({ head, score, channel }) => (channel ? !known.has(`${head} ${score}`) : score > highest[head]))
    .flatMap((other) => (other.channel ? other : CHANNELS.map((channel) => ({ ...other, channel }))))
  const groups = groupBy([...newest, ...others], ({ head, channel }) => `${head} ${channel}`)
  return [...groups.values()].map((scores) => scores.reduce(worse))
}

/** What alpha is a share of: each check's newest input, or each conversation's worst for every head and channel. */
export function unitsOf(checks: readonly RecordedCheck[], per: Calibration['per']): RecordedScore[][] {
  if (per === 'check') return checks.map(({ newest }) => newest)
  return [...groupBy(checks, ({ newest }) => conversationKey(newest[0])).values()].map(worstByChannel)
}

/** The worst score of each unit that has one in the channel. */
export function scoresIn(units: readonly RecordedScore[][], head: number, channel?: Channel): number[] {
  return units.flatMap((unit) => worstOf(unit, head, channel)?.score ?? [])
}

export function thresholdFor({ heads, channels }: Calibration, { head, channel }: RecordedScore): number {
  return ((channel && channels?.[channel]) ?? heads)[head].threshold
}
