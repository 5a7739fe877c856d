import { alphaOfEachHead, type Calibration, type Probe } from '../../cift/probe.js'
import { hashProbe } from '../../cift/probe-file.js'
import { groupBy } from '../../core/collections.js'
import type { Channel } from '../../core/conversation.js'
import type { Decision } from '../../monitor/audit.js'
import { type RecordedScore, recordedCheck, scoresIn, unitsOf } from '../../monitor/calibration/recorded-scores.js'
import { binomialInterval } from '../../stats/binomial.js'
import { conformalPValue } from '../../stats/conformal.js'
import { histogram, type Shift, shiftBetween } from '../../stats/drift.js'

const SCORE_BINS = 24
const P_VALUE_BINS = 10
/** With fewer, the test's p-value is rough, and it would miss all but a gross shift. */
const FEWEST_TESTED = 20
const SIGNIFICANCE = 0.01

/** Recent scores of one head, beside the harmless ones that its threshold was set on. */
export interface Comparison extends Pick<Calibration, 'per' | 'alpha'> {
  /** `all` where the calibration does not keep channels apart. */
  channel: Channel | 'all'
  precision: string
  head?: string
  threshold: number
  count: number
  calibrationCount: number
  flagged: number
  /** 95%, for the flagged share. */
  interval: [number, number]
  /** Whether all of that interval is above alpha. The test can miss that, since it hardly weighs the tail. */
  isOverAlpha: boolean
  test?: Shift & { hasDrifted: boolean }
  scores: { low: number; high: number; recent: number[]; calibration: number[] }
  pValues: { recent: number[]; calibration: number[] }
}

type Reference = Calibration['heads'][number]
type Figures = Omit<Comparison, 'per' | 'alpha' | 'channel' | 'precision' | 'head'>

function compare({ threshold, scores: reference }: Reference, recent: number[], alpha: number): Figures {
  const all = [...reference, ...recent, threshold]
  const [low, high] = [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))]
  const flagged = recent.filter((score) => score > threshold).length
  const shift = recent.length >= FEWEST_TESTED ? shiftBetween(reference, recent) : undefined
  const pValues = recent.map((score) => conformalPValue(reference, score))
  const interval = binomialInterval(flagged, recent.length)
  return {
    threshold,
    count: recent.length,
    calibrationCount: reference.length,
    flagged,
    interval,
    isOverAlpha: interval[0] > alpha,
    test: shift && { ...shift, hasDrifted: shift.pValue < SIGNIFICANCE },
    scores: {
      low,
      high,
      recent: histogram(recent, low, high, SCORE_BINS),
      calibration: histogram(reference, low, high, SCORE_BINS),
    },
    // Among themselves, the calibration rows' p-values are uniform by construction.
    pValues: {
      recent: histogram(pValues, 0, 1, P_VALUE_BINS),
      calibration: new Array(P_VALUE_BINS).fill(1 / P_VALUE_BINS),
    },
  }
}

/** Each score goes with the thresholds that it is held against: its channel's own, or else those of all channels. */
function strataOf(units: RecordedScore[][], { channels = {} }: Calibration): [Channel | 'all', RecordedScore[][]][] {
  const stratumOf = ({ channel }: RecordedScore): Channel | 'all' => (channel && channels[channel] ? channel : 'all')
  const parts = units.flatMap((unit) => [...groupBy(unit, stratumOf).values()])
  return [...groupBy(parts, ([first]) => stratumOf(first))].sort(([a], [b]) => a.localeCompare(b))
}

/**
 * Only decisions by this probe count, each against the calibration for its precision, at today's threshold. A calibration
 * per conversation holds each one's highest score in a channel, and so is compared with the same.
 */
export function driftOf(probe: Probe, decisions: readonly Decision[]): Comparison[] {
  const hash = hashProbe(probe)
  return probe.calibrations.flatMap((calibration) => {
    const { runtime, per, alpha, heads, channels = {} } = calibration
    const { precision } = runtime
    const checks = decisions
      .filter(({ probing }) => probing && hash.startsWith(probing.probe) && probing.precision === precision)
      .map((decision) => recordedCheck(decision, calibration))
      .filter(({ newest }) => newest.length === heads.length)
    const headAlpha = alphaOfEachHead(probe, alpha)
    return strataOf(unitsOf(checks, per), calibration).flatMap(([channel, units]) =>
      ((channel !== 'all' && channels[channel]) || heads).flatMap((reference, head) => {
        const recent = scoresIn(units, head)
        if (recent.length === 0) return []
        const name = heads.length > 1 && { head: probe.heads[head].name }
        return { channel, precision, ...name, per, alpha: headAlpha, ...compare(reference, recent, headAlpha) }
      }),
    )
  })
}
