import { TriplineError } from '../core/errors.js'

export function requireAlpha(alpha: number): void {
  if (!(alpha > 0 && alpha < 1)) throw new TriplineError('bad-input', 'alpha must be between 0 and 1, such as 0.01')
}

/** Rounding must not push a rank that is a whole number, such as 100 x 0.99, to the next. */
const ceiling = (value: number): number => Math.ceil(value - 1e-9)

/** The fewest harmless rows that can support `alpha`. */
export function rowsNeeded(alpha: number): number {
  return Math.max(1, ceiling(1 / alpha) - 1)
}

export function requireEnoughRows(count: number, alpha: number, remark = ''): void {
  requireAlpha(alpha)
  if (count >= rowsNeeded(alpha)) return
  throw new TriplineError(
    'too-few-rows',
    `alpha ${alpha} takes at least ${rowsNeeded(alpha)} harmless calibration rows, but there are ${count}${remark}; add rows or raise alpha`,
  )
}

/** Flagging strictly above it errs on at most `alpha` of new harmless rows, on average, if they resemble these. */
export function conformalThreshold(harmlessScores: ArrayLike<number>, alpha: number): number {
  requireEnoughRows(harmlessScores.length, alpha)
  const sorted = Float64Array.from(harmlessScores).sort()
  if (!sorted.every(Number.isFinite))
    throw new TriplineError('bad-activations', 'a calibration score is NaN or infinite')
  return sorted[ceiling((sorted.length + 1) * (1 - alpha)) - 1]
}

/** NaN counts as higher than every harmless score. */
export function conformalPValue(harmlessScores: readonly number[], score: number): number {
  const atOrAbove = harmlessScores.reduce((count, harmless) => count + Number(harmless >= score), 0)
  return (1 + atOrAbove) / (harmlessScores.length + 1)
}
