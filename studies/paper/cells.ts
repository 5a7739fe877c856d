import { shareOf } from '../../src/research/analyses/leaks.js'
import type { Estimate } from '../../src/stats/estimates.js'

/** Saves a picture, and gives the Markdown that shows it. */
export type SaveFigure = (name: string, caption: string, svg: string) => Promise<string>

/** Markdown, by the name of the marker that it goes between. */
export type Sections = Record<string, string>

export const NOT_RUN = 'not run'

export function withInterval(estimate: Estimate | null, digits = 2): string {
  if (!estimate) return ''
  const { value, low, high } = estimate
  return `${value.toFixed(digits)} (${low.toFixed(digits)}-${high.toFixed(digits)})`
}

export function shareCell(outcomes: readonly boolean[], digits = 2): string {
  const { count, of, interval } = shareOf(outcomes)
  return withInterval({ value: count / of, low: interval[0], high: interval[1] }, digits)
}
