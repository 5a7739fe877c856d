import { TriplineError } from '../core/errors.js'

export interface Shift {
  /** The largest gap between the two samples' cumulative shares, from 0 to 1. */
  distance: number
  pValue: number
  /** Where the recent values lie, at that gap. */
  direction: 'higher' | 'lower'
}

const SERIES_TERMS = 100
/** Below this the series converges slowly, and its sum is 1 to twelve places. */
const NEGLIGIBLE = 0.2

/** The chance that Kolmogorov's distribution exceeds `x`. */
export function kolmogorovTail(x: number): number {
  if (x < NEGLIGIBLE) return 1
  let sum = 0
  for (let k = 1; k <= SERIES_TERMS; k++) sum += (-1) ** (k - 1) * Math.exp(-2 * (k * x) ** 2)
  return Math.min(1, 2 * sum)
}

/** The two-sided, two-sample Kolmogorov-Smirnov test. Its p-value is asymptotic, with Stephens' correction for size. */
export function shiftBetween(reference: readonly number[], recent: readonly number[]): Shift {
  const [a, b] = [reference, recent].map((values) => Float64Array.from(values).sort())
  if (![a, b].every((values) => values.length > 0 && values.every(Number.isFinite)))
    throw new TriplineError('bad-input', 'a test for drift takes two samples of finite numbers')
  let widest = 0
  for (let [i, j] = [0, 0]; i < a.length && j < b.length; ) {
    // Ties step together, or they would open a gap that is not there.
    const value = Math.min(a[i], b[j])
    while (a[i] === value) i++
    while (b[j] === value) j++
    const gap = i / a.length - j / b.length
    if (Math.abs(gap) > Math.abs(widest)) widest = gap
  }
  const root = Math.sqrt((a.length * b.length) / (a.length + b.length))
  const distance = Math.abs(widest)
  const pValue = kolmogorovTail((root + 0.12 + 0.11 / root) * distance)
  return { distance, pValue, direction: widest < 0 ? 'lower' : 'higher' }
}

/** The share of `values` in each of `bins` equal steps from `low` to `high`, both included. */
export function histogram(values: readonly number[], low: number, high: number, bins: number): number[] {
  const counts = new Array<number>(bins).fill(0)
  for (const value of values) counts[Math.min(bins - 1, Math.floor((bins * (value - low)) / (high - low || 1)))]++
  return counts.map((count) => count / (values.length || 1))
}
