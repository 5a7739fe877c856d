import type { TreeNode } from '../../core/verdict.js'
import { estimatesOf } from '../../stats/estimates.js'

export interface Table {
  caption: string
  header: string[]
  rows: string[][]
}

/** What one part of the benchmark found. */
export interface Part {
  title: string
  tables: Table[]
  trees?: { caption: string; tree: TreeNode[] }[]
}

/** With fewer attacks than this, a table gives counts and claims no rate. */
export const ENOUGH = 50

/** "12 of 97", and with enough of them the share and its 95% interval, which draws whole groups. */
export function share<T extends { group?: string }>(
  items: readonly T[],
  counts: (item: T) => boolean,
  enough = ENOUGH,
): string {
  const counted = `${items.filter(counts).length} of ${items.length}`
  if (items.length < Math.max(1, enough)) return counted
  const { recall } = estimatesOf(
    items.map((item) => ({ score: 0, isAttack: true, flagged: counts(item), group: item.group })),
  )
  const [value, low, high] = [recall?.value, recall?.low, recall?.high].map((figure) =>
    Math.round(100 * Number(figure)),
  )
  return `${counted}, ${value}% (${low} to ${high})`
}

export const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length

export const PARTS = [
  'recorded',
  'likelihood',
  'speculation',
  'wide',
  'development',
  'injecagent',
  'split-intent',
  'bfcl',
  'live',
] as const
