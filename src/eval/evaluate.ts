import { calibrationFor, type Probe } from '../cift/probe.js'
import { evidenceOf, isDeciding, scorer } from '../cift/score.js'
import { seenInTraining } from '../cift/seen.js'
import { groupBy } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import type { ActivationRow, Activations } from '../model/activations.js'
import { type Intervals, intervalsOf, type Metrics, metricsOf, type ScoredRow } from '../stats/metrics.js'

export interface Evaluation extends Metrics {
  threshold: number
  /** 95%, resampled by group. */
  intervals: Intervals
  /** Rows that share a group or a prompt with training. Any at all make the figures too good. */
  seenInTraining: number
  byChannel: Record<string, Metrics>
  bySource: Record<string, Metrics>
}

/** How a calibrated probe does on labelled rows. AUROC and the threshold are its first head's, and advisory heads do not count. */
export function evaluate(probe: Probe, activations: Activations): Evaluation {
  const calibration = calibrationFor(probe, activations.runtime.precision)
  const scoresOf = scorer(probe, activations)
  const rows = activations.rows.map((row): ActivationRow & ScoredRow => {
    if (!row.label) throw new TriplineError('bad-input', `row ${row.id}: evaluation needs a label`)
    const evidence = evidenceOf(probe, calibration, scoresOf(row), row.channel)
    return {
      ...row,
      score: evidence[0].score,
      flagged: evidence.some(isDeciding),
      isAttack: row.label !== 'benign',
    }
  })
  const by = (key: 'channel' | 'source'): Record<string, Metrics> =>
    Object.fromEntries(
      [...groupBy(rows, (row) => row[key])].flatMap(([name, members]) => (name ? [[name, metricsOf(members)]] : [])),
    )
  return {
    ...metricsOf(rows),
    threshold: calibration.heads[0].threshold,
    intervals: intervalsOf(rows),
    seenInTraining: rows.filter(seenInTraining(probe)).length,
    byChannel: by('channel'),
    bySource: by('source'),
  }
}
