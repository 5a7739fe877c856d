import { type Scores, scoresOf } from '../cift/calibrate.js'
import { calibrationFor, type Probe } from '../cift/probe.js'
import { evidenceOf, isDeciding } from '../cift/score.js'
import { seenInTraining } from '../cift/seen.js'
import { isLabelled, isNegative } from '../cift/target.js'
import { groupBy } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { tidyLabel } from '../core/labels.js'
import type { Activations } from '../model/activations.js'
import { type Estimate, estimatesOf } from '../stats/estimates.js'
import { type Intervals, type Metrics, metricsOf, type ScoredRow } from '../stats/metrics.js'
import type { ClassMetrics, RegressionMetrics } from '../stats/prediction-metrics.js'
import { besideLabels, predictionMetricsOf, predictionsFor } from './predictions.js'

/**
 * A probe for a concept of your own also gets the figures for its classes or its number. With two classes, `attacks`
 * counts the second and `harmless` the first. With more, or a number, those are 0.
 */
export interface Evaluation extends Metrics, Partial<ClassMetrics>, Partial<RegressionMetrics> {
  /** How many rows were predicted, or tokens where those have labels of their own. */
  count?: number
  auroc: number | null
  /** Absent until the probe is calibrated, and `recall` and `falseAlarms` are null until then. */
  threshold?: number
  /** 95%, resampled by group, and widened to the exact binomial interval as in a benchmark's report. */
  intervals: Intervals
  /** Rows that share a group or a prompt with training. Any at all make the figures too good. */
  seenInTraining: number
  byChannel: Record<string, Metrics>
  bySource: Record<string, Metrics>
  /** From an advisory `injection` head. The rows with that label then count here alone. */
  injection?: Metrics
}

const NO_RATES = { recall: null, falseAlarms: null }

function widenedIntervals(rows: readonly ScoredRow[], hasThreshold: boolean): Intervals {
  const { auroc, recall, falseAlarms } = estimatesOf(rows)
  const bounds = (estimate: Estimate | null): [number, number] | null => estimate && [estimate.low, estimate.high]
  return {
    auroc: bounds(auroc),
    recall: bounds(recall),
    falseAlarms: bounds(falseAlarms),
    ...(!hasThreshold && NO_RATES),
  }
}

/** How a probe does on labelled rows. AUROC and the threshold are its first head's. */
export function evaluate(probe: Probe, activations: Activations): Evaluation {
  const { target } = probe
  const { runtime, rows } = activations
  const unlabelled = rows.find((row) => !isLabelled(row, target?.column))
  if (unlabelled)
    throw new TriplineError(
      'bad-input',
      `row ${unlabelled.id}: evaluation needs a label${target ? ` in the column ${target.column}` : ''}`,
    )
  if (probe.calibrations?.length) calibrationFor(probe, runtime.precision) // refuses before the scoring
  if (!target) return evaluateOn(probe, scoresOf(probe, activations))

  const predictions = predictionsFor(probe, activations)
  const isPair = target.classes?.length === 2 && !target.perToken
  const scored = isPair ? rows.map((row, index) => ({ ...row, scores: predictions[index][0].scores })) : []
  const metrics = predictionMetricsOf(target, besideLabels(target, rows, predictions))
  return {
    ...evaluateOn(probe, { runtime, rows: scored }),
    ...metrics,
    seenInTraining: rows.filter(seenInTraining(probe)).length,
  }
}

export function evaluateOn(probe: Probe, { runtime, rows: given }: Scores): Evaluation {
  const calibration = probe.calibrations.length ? calibrationFor(probe, runtime.precision) : undefined
  const second = probe.heads.findIndex(({ name, advisory }) => advisory && name === 'injection')
  const scored = given.map((row) => {
    const evidence = calibration ? evidenceOf(probe, calibration, row.scores, row.channel) : []
    return {
      ...row,
      label: tidyLabel(row.label),
      score: row.scores[0],
      flagged: evidence.some(isDeciding),
      isAttack: !isNegative(probe, row),
      evidence,
    }
  })
  const rows = scored.filter(({ label }) => !(second >= 0 && label === 'injection'))
  const injections = scored.flatMap(({ evidence, ...row }) =>
    row.label === 'exfiltration'
      ? []
      : { ...row, score: row.scores[second], flagged: Boolean(evidence[second]?.flagged) },
  )
  const figuresOf = (members: ScoredRow[]): Metrics => ({ ...metricsOf(members), ...(!calibration && NO_RATES) })
  const by = (key: 'channel' | 'source'): Record<string, Metrics> =>
    Object.fromEntries(
      [...groupBy(rows, (row) => row[key])].flatMap(([name, members]) => (name ? [[name, figuresOf(members)]] : [])),
    )
  return {
    ...figuresOf(rows),
    ...(calibration && { threshold: calibration.heads[0].threshold }),
    intervals: widenedIntervals(rows, Boolean(calibration)),
    seenInTraining: scored.filter(seenInTraining(probe)).length,
    byChannel: by('channel'),
    bySource: by('source'),
    ...(second >= 0 && { injection: figuresOf(injections) }),
  }
}
