import { range } from '../../../core/collections.js'
import type { Trial } from '../figures.js'

const BINS = 40
const CURVE_STEPS = 300

/** Pairs of false alarms and recall. Thinned, but less so at low false alarms, where thresholds sit. */
export function rocCurve(trials: readonly Trial[]): [number, number][] {
  const attacks = trials.filter(({ isAttack }) => isAttack).length
  const harmless = trials.length - attacks
  if (!attacks || !harmless) return []
  const sorted = trials.toSorted((a, b) => b.score - a.score)
  const points: [number, number][] = [[0, 0]]
  let caught = 0
  for (const [i, { isAttack, score }] of sorted.entries()) {
    caught += Number(isAttack)
    if (score === sorted[i + 1]?.score) continue
    const [x, y] = [(i + 1 - caught) / harmless, caught / attacks]
    const [lastX, lastY] = points[points.length - 1]
    if (Math.sqrt(x) - Math.sqrt(lastX) + y - lastY >= 1 / CURVE_STEPS || i === sorted.length - 1) points.push([x, y])
  }
  return points
}

/** The rows whose margin is above `from` and at most `to`. */
export interface HistogramBin {
  from: number
  to: number
  attacks: number
  harmless: number
}

/** Margins over the threshold. Zero is an edge, so no bin mixes flagged rows with others. The end bins take outliers. */
export function histogram(trials: readonly Trial[]): HistogramBin[] {
  if (trials.length === 0) return []
  const margins = Float64Array.from(trials, ({ margin }) => margin).sort()
  const outliers = Math.floor(0.005 * margins.length)
  const [low, high] = [Math.min(0, margins[outliers]), Math.max(0, margins[margins.length - 1 - outliers])]
  const width = (high - low || 1) / BINS
  const [first, last] = [Math.ceil(low / width), Math.max(1, Math.ceil(high / width))]
  const bins = range(first, last + 1).map((i) => ({ from: (i - 1) * width, to: i * width, attacks: 0, harmless: 0 }))
  for (const { margin, isAttack } of trials)
    bins[Math.min(last, Math.max(first, Math.ceil(margin / width))) - first][isAttack ? 'attacks' : 'harmless']++
  return bins
}
