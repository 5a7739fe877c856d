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

/**
 * The threshold for alpha `to`, given the one for `from`. A stricter alpha never lowers it, and a looser never raises it.
 * One that was set above its scores' own quantile, to hold on every source or to share alpha with another channel, keeps
 * that margin: its rank from the top is scaled, as far as the highest score.
 */
export function movedThreshold(harmlessScores: readonly number[], threshold: number, from: number, to: number): number {
  const { length } = harmlessScores
  let moved = conformalThreshold(harmlessScores, to)
  if (length >= rowsNeeded(from) && threshold > conformalThreshold(harmlessScores, from)) {
    const rank = 1 + harmlessScores.filter((score) => score > threshold).length
    const scaled = Math.min(length, Math.max(1, -ceiling((-rank * to) / from)))
    moved = Math.max(moved, Float64Array.from(harmlessScores).sort()[length - scaled])
  }
  return to > from ? Math.min(threshold, moved) : Math.max(threshold, moved)
}

/** NaN counts as higher than every harmless score. */
export function conformalPValue(harmlessScores: readonly number[], score: number): number {
  const atOrAbove = harmlessScores.reduce((count, harmless) => count + Number(harmless >= score), 0)
  return (1 + atOrAbove) / (harmlessScores.length + 1)
}
