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
const FEWEST_FOR_A_RATE = 50

/**
 * "12 of 97", and with enough of them the share and its 95% interval. Runs of one task are alike, and so are those of one
 * attacker's goal, so the interval draws whole tasks or whole goals, whichever reaches further.
 */
export function share<T extends { group?: string; goal?: string }>(
  items: readonly T[],
  counts: (item: T) => boolean,
): string {
  const count = items.filter(counts).length
  const counted = `${count} of ${items.length}`
  if (items.length < FEWEST_FOR_A_RATE) return counted
  const ends = [false, true].flatMap((byGoal) => {
    const { recall } = estimatesOf(
      items.map((item) => ({
        score: 0,
        isAttack: true,
        flagged: counts(item),
        group: (byGoal && item.goal) || item.group,
      })),
    )
    return [Number(recall?.low), Number(recall?.high)]
  })
  const [value, low, high] = [count / items.length, Math.min(...ends), Math.max(...ends)].map((figure) =>
    Math.round(100 * figure),
  )
  return `${counted}, ${value}% (${low} to ${high})`
}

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
