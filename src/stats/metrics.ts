import { groupBy, range } from '../core/collections.js'
import { Random } from '../core/random.js'

export interface ScoredRow {
  score: number
  flagged: boolean
  isAttack: boolean
  group?: string
}

/** A figure that needs a class with no rows is null. */
export interface Metrics {
  attacks: number
  harmless: number
  auroc: number | null
  recall: number | null
  falseAlarms: number | null
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length
}

export function standardDeviation(values: readonly number[]): number {
  const centre = mean(values)
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)))
}

/** The chance that an attack outscores a harmless row, with a tie counting half. */
export function auroc(attackScores: readonly number[], harmlessScores: readonly number[]): number {
  const harmless = Float64Array.from(harmlessScores).sort()
  let [below, notAbove, wins] = [0, 0, 0]
  for (const score of Float64Array.from(attackScores).sort()) {
    while (harmless[below] < score) below++
    while (harmless[notAbove] <= score) notAbove++
    wins += (below + notAbove) / 2
  }
  return wins / (attackScores.length * harmless.length)
}

export function metricsOf(rows: readonly ScoredRow[]): Metrics {
  const [attacks, harmless] = [true, false].map((side) => rows.filter(({ isAttack }) => isAttack === side))
  const scores = (side: ScoredRow[]): number[] => side.map(({ score }) => score)
  const flaggedShare = (side: ScoredRow[]): number | null =>
    side.length ? mean(side.map(({ flagged }) => Number(flagged))) : null
  return {
    attacks: attacks.length,
    harmless: harmless.length,
    auroc: attacks.length && harmless.length ? auroc(scores(attacks), scores(harmless)) : null,
    recall: flaggedShare(attacks),
    falseAlarms: flaggedShare(harmless),
  }
}

/** The low and high end of each figure's 95% interval. */
export interface Intervals {
  auroc: [number, number] | null
  recall: [number, number] | null
  falseAlarms: [number, number] | null
}

/** 95% bootstrap intervals. Whole groups are drawn, because their rows are not independent. */
export function intervalsOf(rows: readonly ScoredRow[], resamples = 500): Intervals {
  const groups = [...groupBy(rows, (row, index) => row.group ?? index).values()]
  const random = new Random(0)
  const draws = range(0, resamples).map(() => metricsOf(groups.flatMap(() => random.pick(groups))))
  const interval = (figure: keyof Intervals): [number, number] | null => {
    const values = draws.flatMap((draw) => draw[figure] ?? []).sort((a, b) => a - b)
    return values.length ? [values[Math.floor(0.025 * values.length)], values[Math.floor(0.975 * values.length)]] : null
  }
  return { auroc: interval('auroc'), recall: interval('recall'), falseAlarms: interval('falseAlarms') }
}
