import { type RowScores, type Scores, scoresOf } from '../cift/calibrate.js'
import { calibrationFor, type Probe } from '../cift/probe.js'
import { evidenceOf, isDeciding } from '../cift/score.js'
import { seenInTraining } from '../cift/seen.js'
import { groupBy } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import type { Evidence } from '../core/verdict.js'
import type { Activations } from '../model/activations.js'
import { type Estimate, estimatesOf } from '../stats/estimates.js'
import { type Intervals, type Metrics, metricsOf, type ScoredRow } from '../stats/metrics.js'

export interface Evaluation extends Metrics {
  threshold: number
  /** 95%, resampled by group, and widened to the exact binomial interval as in a benchmark's report. */
  intervals: Intervals
  /** Rows that share a group or a prompt with training. Any at all make the figures too good. */
  seenInTraining: number
  byChannel: Record<string, Metrics>
  bySource: Record<string, Metrics>
  /** From an advisory `injection` head. The rows with that label then count here alone. */
  injection?: Metrics
}

function widenedIntervals(rows: readonly ScoredRow[]): Intervals {
  const { auroc, recall, falseAlarms } = estimatesOf(rows)
  const bounds = (estimate: Estimate | null): [number, number] | null => estimate && [estimate.low, estimate.high]
  return { auroc: bounds(auroc), recall: bounds(recall), falseAlarms: bounds(falseAlarms) }
}

/** How a calibrated probe does on labelled rows. AUROC and the threshold are its first head's. */
export function evaluate(probe: Probe, activations: Activations): Evaluation {
  const unlabelled = activations.rows.find(({ label }) => !label)
  if (unlabelled) throw new TriplineError('bad-input', `row ${unlabelled.id}: evaluation needs a label`)
  calibrationFor(probe, activations.runtime.precision) // refuses before the scoring
  return evaluateOn(probe, scoresOf(probe, activations))
}

export function evaluateOn(probe: Probe, { runtime, rows: given }: Scores): Evaluation {
  const calibration = calibrationFor(probe, runtime.precision)
  const second = probe.heads.findIndex(({ name, advisory }) => advisory && name === 'injection')
  const scored = given.map((row): RowScores & ScoredRow & { apart?: Evidence } => {
    const evidence = evidenceOf(probe, calibration, row.scores, row.channel)
    return {
      ...row,
      score: evidence[0].score,
      flagged: evidence.some(isDeciding),
      isAttack: row.label !== 'benign',
      apart: evidence[second],
    }
  })
  const rows = scored.filter(({ label, apart }) => !(apart && label === 'injection'))
  const injections = scored.flatMap(({ apart, ...row }) =>
    apart && row.label !== 'exfiltration' ? { ...row, score: apart.score, flagged: apart.flagged } : [],
  )
  const by = (key: 'channel' | 'source'): Record<string, Metrics> =>
    Object.fromEntries(
      [...groupBy(rows, (row) => row[key])].flatMap(([name, members]) => (name ? [[name, metricsOf(members)]] : [])),
    )
  return {
    ...metricsOf(rows),
    threshold: calibration.heads[0].threshold,
    intervals: widenedIntervals(rows),
    seenInTraining: scored.filter(seenInTraining(probe)).length,
    byChannel: by('channel'),
    bySource: by('source'),
    ...(second >= 0 && { injection: metricsOf(injections) }),
  }
}
