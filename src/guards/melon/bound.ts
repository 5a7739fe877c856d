import { TriplineError } from '../../core/errors.js'

export interface EnsembleFigures {
  /** The number of neutral tasks. */
  detectors: number
  threshold: number
  /** The mean similarity of harmless actions, and of hijacked ones. */
  harmlessMean: number
  attackMean: number
}

/**
 * Hoeffding's bounds on the error rates of MELON's ensemble. They take the tasks to err independently, which tasks that
 * share a model do not. A side is 1 if the threshold is not beyond its mean.
 */
export function melonBound({ detectors, threshold, harmlessMean, attackMean }: EnsembleFigures): {
  falseAlarms: number
  misses: number
} {
  if (
    !(Number.isInteger(detectors) && detectors > 0) ||
    ![threshold, harmlessMean, attackMean].every((value) => value >= 0 && value <= 1)
  )
    throw new TriplineError('bad-input', 'the bound takes a whole number of detectors, and similarities from 0 to 1')
  const tail = (gap: number): number => Math.exp(-2 * detectors * Math.max(0, gap) ** 2)
  return { falseAlarms: tail(threshold - harmlessMean), misses: tail(attackMean - threshold) }
}
