import { groupBy } from '../core/collections.js'
import type { RowInfo } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { fingerprintOf } from '../core/fingerprint.js'
import { Random } from '../core/random.js'

export interface Split<T> {
  train: T[]
  calibration: T[]
  test: T[]
}

export interface SplitOptions {
  /** The share of rows, 0.25 by default. */
  calibration?: number
  /** The share of rows, 0.15 by default. */
  test?: number
  seed?: number
}

/** Rows that share a group or a prompt, directly or through others. */
function clustersOf(rows: readonly RowInfo[]): number[][] {
  const parents = rows.map((_, index) => index)
  const rootOf = (index: number): number => {
    let root = index
    while (parents[root] !== root) root = parents[root] = parents[parents[root]]
    return root
  }
  const firstWithKey = new Map<string, number>()
  rows.forEach((row, index) => {
    const fingerprint = fingerprintOf(row)
    for (const key of [row.group && `group ${row.group}`, fingerprint && `prompt ${fingerprint}`]) {
      if (!key) continue
      if (!firstWithKey.has(key)) firstWithKey.set(key, index)
      parents[rootOf(index)] = rootOf(firstWithKey.get(key) ?? index)
    }
  })
  return [...groupBy(rows.keys(), rootOf).values()]
}

/**
 * Keeps each group, and copies of one prompt, on one side, and gives every side its share of both classes as nearly
 * as the groups allow. Rows keep their order.
 */
export function splitByGroup<T extends RowInfo>(
  rows: readonly T[],
  { calibration = 0.25, test = 0.15, seed = 0 }: SplitOptions = {},
): Split<T> {
  if (!(calibration >= 0 && test >= 0 && calibration + test < 1)) {
    throw new TriplineError(
      'bad-input',
      'the calibration and test shares must not be negative, and must leave rows to train on',
    )
  }
  const classCounts = (indices: number[]): number[] => {
    const harmless = indices.filter((index) => rows[index].label === 'benign').length
    return [harmless, indices.length - harmless]
  }
  const totals = classCounts(rows.map((_, index) => index))
  const sides = [1 - calibration - test, calibration, test].map((share) => ({ share, held: [0, 0] }))
  const sideOf = new Uint8Array(rows.length)
  // Large clusters go first, while there is still room to even them out.
  for (const cluster of new Random(seed).shuffled(clustersOf(rows)).sort((a, b) => b.length - a.length)) {
    const counts = classCounts(cluster)
    const fullness = sides.map(({ share, held }) =>
      share
        ? counts.reduce(
            (sum, count, kind) => sum + (count && (count * (held[kind] + count / 2)) / (share * totals[kind])),
            0,
          )
        : Number.POSITIVE_INFINITY,
    )
    const side = fullness.indexOf(Math.min(...fullness))
    for (const kind of [0, 1]) sides[side].held[kind] += counts[kind]
    for (const index of cluster) sideOf[index] = side
  }
  const rowsOn = (side: number): T[] => rows.filter((_, index) => sideOf[index] === side)
  return { train: rowsOn(0), calibration: rowsOn(1), test: rowsOn(2) }
}
