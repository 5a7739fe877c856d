import { range } from '../../src/core/collections.js'
import { type Share, shareOf } from '../../src/research/analyses/leaks.js'
import { conformalThreshold } from '../../src/stats/conformal.js'
import { auroc, mean, standardDeviation } from '../../src/stats/metrics.js'

export interface Scores {
  attacks: number[]
  harmless: number[]
}

export interface Transfer {
  /** Pearson's, with the source's scores of the same rows. */
  correlation: number
  /** The mean, and the largest in size, of a score less the source's. */
  shift: number
  largestShift: number
  auroc: number
  /** With a threshold from the source's scores, and with one from the target's own. */
  falseAlarms: { carried: Share; recalibrated: Share }
}

/** Every other row sets the threshold for the rest, and the reverse, so that none is judged by its own. */
function crossFlagged(calibrating: number[], judged: number[], alpha: number): Share {
  const thresholds = [0, 1].map((half) =>
    conformalThreshold(
      calibrating.filter((_, row) => row % 2 !== half),
      alpha,
    ),
  )
  return shareOf(judged.map((score, row) => score > thresholds[row % 2]))
}

/** How one probe's scores of the same rows move from one precision to another. */
export function transferOf(source: Scores, target: Scores, alpha: number): Transfer {
  const [before, after] = [source, target].map(({ attacks, harmless }) => [...attacks, ...harmless])
  const rows = range(0, before.length)
  const shifts = rows.map((row) => after[row] - before[row])
  const covariance = mean(rows.map((row) => before[row] * after[row])) - mean(before) * mean(after)
  return {
    correlation: covariance / (standardDeviation(before) * standardDeviation(after)),
    shift: mean(shifts),
    largestShift: Math.max(...shifts.map(Math.abs)),
    auroc: auroc(target.attacks, target.harmless),
    falseAlarms: {
      carried: crossFlagged(source.harmless, target.harmless, alpha),
      recalibrated: crossFlagged(target.harmless, target.harmless, alpha),
    },
  }
}
