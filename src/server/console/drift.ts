import { alphaOfEachHead, type Calibration, type Probe } from '../../cift/probe.js'
import { hashProbe } from '../../cift/probe-file.js'
import { groupBy } from '../../core/collections.js'
import type { Channel } from '../../core/conversation.js'
import type { Decision } from '../../monitor/audit.js'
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
  test?: Shift & { hasDrifted: boolean }
  scores: { low: number; high: number; recent: number[]; calibration: number[] }
  pValues: { recent: number[]; calibration: number[] }
}

type Reference = Calibration['heads'][number]
type Figures = Omit<Comparison, 'per' | 'alpha' | 'channel' | 'precision' | 'head'>

function compare({ threshold, scores: reference }: Reference, recent: number[]): Figures {
  const all = [...reference, ...recent, threshold]
  const [low, high] = [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))]
  const flagged = recent.filter((score) => score > threshold).length
  const shift = recent.length >= FEWEST_TESTED ? shiftBetween(reference, recent) : undefined
  const pValues = recent.map((score) => conformalPValue(reference, score))
  return {
    threshold,
    count: recent.length,
    calibrationCount: reference.length,
    flagged,
    interval: binomialInterval(flagged, recent.length),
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

/** A calibration per conversation holds each one's highest score, and so is compared with the same. */
function scoresOf(decisions: Decision[], head: number, per: Calibration['per']): number[] {
  const units = groupBy(decisions, ({ principal, conversation }, index) =>
    per === 'group' ? JSON.stringify([principal, conversation]) : index,
  )
  const scoreOf = ({ evidence }: Decision): number => evidence.filter(({ detector }) => detector === 'cift')[head].score
  return [...units.values()].map((members) => Math.max(...members.map(scoreOf)))
}

/** Only decisions by this probe count, each against the calibration for its precision, at today's threshold. */
export function driftOf(probe: Probe, decisions: readonly Decision[]): Comparison[] {
  const hash = hashProbe(probe)
  return probe.calibrations.flatMap(({ runtime: { precision }, per, alpha, heads, channels = {} }) => {
    const own = decisions.filter(
      ({ probing }) => probing && hash.startsWith(probing.probe) && probing.precision === precision,
    )
    const byChannel = groupBy(own, ({ probing }) =>
      probing?.channel && channels[probing.channel] ? probing.channel : 'all',
    )
    return [...byChannel]
      .sort(([a], [b]) => a.localeCompare(b))
      .flatMap(([channel, members]) =>
        ((channel !== 'all' && channels[channel]) || heads).map((reference, head) => ({
          channel,
          precision,
          ...(heads.length > 1 && { head: probe.heads[head].name }),
          per,
          alpha: alphaOfEachHead(probe, alpha),
          ...compare(reference, scoresOf(members, head, per)),
        })),
      )
  })
}
