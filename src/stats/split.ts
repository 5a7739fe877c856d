import { groupBy } from '../core/collections.js'
import type { RowInfo } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { fingerprintOf } from '../core/fingerprint.js'
import { isStandardLabel, tidyLabel } from '../core/labels.js'
import { Random } from '../core/random.js'
import { columnOf } from '../core/row-fields.js'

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
  /** The column whose classes are shared out evenly. `label` by default. */
  target?: string
  seed?: number
}

/** Rows that share a group or a prompt, directly or through others. */
export function clustersOf(rows: readonly RowInfo[]): number[][] {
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

/** Beyond this many different numbers in a column, they are a quantity and not classes. */
export const MOST_NUMBERED_CLASSES = 20

/** Each row's class from 0. The standard labels make two, harmless and attack, and a quantity makes one. */
function strataOf(rows: readonly RowInfo[], column: string | undefined): number[] {
  const labels = rows.map((row) => {
    const cell = columnOf(row, column ?? 'label')
    return typeof cell === 'object' ? undefined : tidyLabel(cell)
  })
  if (column === undefined && labels.every((label) => label === undefined || isStandardLabel(label)))
    return labels.map((label) => Number(label !== 'benign'))
  const classes = new Map([...new Set(labels)].map((label, index) => [label, index]))
  const isQuantity = classes.size > MOST_NUMBERED_CLASSES && labels.every((label) => typeof label === 'number')
  return labels.map((label) => (isQuantity || classes.size > rows.length / 2 ? 0 : Number(classes.get(label))))
}

/** Each row's part, such that the parts get these shares of every class as nearly as the groups allow. */
function divide(rows: readonly RowInfo[], shares: number[], { seed = 0, target }: SplitOptions): number[] {
  const strata = strataOf(rows, target)
  const countsOf = (indices: Iterable<number>): [number, number][] =>
    [...groupBy(indices, (index) => strata[index])]
      .map(([stratum, { length }]): [number, number] => [stratum, length])
      .sort(([a], [b]) => a - b)
  const totals = new Map(countsOf(rows.keys()))
  const parts = shares.map((share) => ({ share, rows: 0, held: [] as number[] }))
  const partOf = rows.map(() => 0)
  const areFolds = shares.every((share) => share === shares[0])
  // Large clusters go first, while there is still room to even them out.
  for (const cluster of new Random(seed).shuffled(clustersOf(rows)).sort((a, b) => b.length - a.length)) {
    const counts = countsOf(cluster)
    const fullness = parts.map(({ share, held }) =>
      counts.reduce(
        (sum, [stratum, count]) =>
          sum + (count * ((held[stratum] ?? 0) + count / 2)) / (share * Number(totals.get(stratum))),
        0,
      ),
    )
    const least = Math.min(...fullness)
    const tied = parts.filter((_, index) => fullness[index] === least)
    // Among folds the smallest takes it, or the first would get the odd row of every class.
    const [part] = areFolds ? tied.sort((a, b) => a.rows - b.rows) : tied
    part.rows += cluster.length
    for (const [stratum, count] of counts) part.held[stratum] = (part.held[stratum] ?? 0) + count
    for (const index of cluster) partOf[index] = parts.indexOf(part)
  }
  return partOf
}

/**
 * Keeps each group, and copies of one prompt, on one side, and gives every side its share of each class as nearly as
 * the groups allow. Rows keep their order.
 */
export function splitByGroup<T extends RowInfo>(rows: readonly T[], options: SplitOptions = {}): Split<T> {
  const { calibration = 0.25, test = 0.15 } = options
  if (!(calibration >= 0 && test >= 0 && calibration + test < 1)) {
    throw new TriplineError(
      'bad-input',
      'the calibration and test shares must not be negative, and must leave rows to train on',
    )
  }
  const sideOf = divide(rows, [1 - calibration - test, calibration, test], options)
  const rowsOn = (side: number): T[] => rows.filter((_, index) => sideOf[index] === side)
  return { train: rowsOn(0), calibration: rowsOn(1), test: rowsOn(2) }
}

/** Each row's fold from 0, by the same rules. */
export function foldsByGroup(rows: readonly RowInfo[], folds: number, options: SplitOptions = {}): number[] {
  if (!Number.isInteger(folds) || folds < 2) throw new TriplineError('bad-input', 'folds must be a whole number from 2')
  const { length: groups } = clustersOf(rows)
  if (groups < folds)
    throw new TriplineError('too-few-rows', `${folds} folds take as many groups, but the rows make ${groups}`)
  return divide(rows, new Array(folds).fill(1 / folds), options)
}
