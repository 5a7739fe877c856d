import { TriplineError } from '../core/errors.js'
import { requireAlpha } from './conformal.js'

/** The chance that a harmless score lies past the fence, as a share of alpha. Leaving those out adds as much to alpha. */
const FENCE_SHARE = 0.05
/** A lax alpha is no reason to call ordinary scores outliers. */
const LAXEST_ALPHA = 0.01
/** The highest scores are under suspicion, and take no part in the fit. */
const SUSPECTS = { least: 5, share: 0.05 }
/** The scores below those, to which the tail is fitted. */
const FITTED = { least: 20, share: 0.2 }
const FEWEST_GAPS = 4

const sizeOf = ({ least, share }: typeof FITTED, count: number): number => Math.max(least, Math.ceil(share * count))

/**
 * Where the upper tail of mostly harmless scores should end, or undefined if too few of them differ to tell. Scores
 * strictly above it are outliers. Those are at most 5%, or five: a larger group may be a kind of harmless traffic.
 *
 * An exponential tail is fitted to the scores just below the top 5%, which a few attacks cannot move. Gaps between
 * neighbours, times their rank, are then independent draws of its scale (Rényi), and a new score exceeds the highest
 * fitted one by t times the sum of m such gaps with chance (1 + t)^-m. That allows for the error of the fit, and needs
 * no symmetry: a fence from the median and MAD cuts into skewed scores.
 */
export function outlierFence(scores: readonly number[], alpha: number): number | undefined {
  requireAlpha(alpha)
  if (!scores.every(Number.isFinite))
    throw new TriplineError('bad-activations', 'a calibration score is NaN or infinite')
  const descending = Float64Array.from(scores).sort().reverse()
  // A repeated input repeats its score, and gaps of zero would make any other score look far away.
  const distinct = [...new Set(descending)]
  const first = Math.min(
    sizeOf(SUSPECTS, distinct.length),
    distinct.indexOf(descending[sizeOf(SUSPECTS, scores.length)]),
  )
  const gaps = Math.min(distinct.length - first - 1, sizeOf(FITTED, distinct.length))
  if (first < 0 || gaps < FEWEST_GAPS) return undefined

  let sum = 0
  for (let rank = first + 1; rank <= first + gaps; rank++) sum += rank * (distinct[rank - 1] - distinct[rank])
  const chanceAboveFirst = (first + 1) / (distinct.length + 1)
  const chanceAboveFence = FENCE_SHARE * Math.min(alpha, LAXEST_ALPHA)
  const reach = sum * (Math.max(1, chanceAboveFirst / chanceAboveFence) ** (1 / gaps) - 1)
  return distinct[first] + reach
}
