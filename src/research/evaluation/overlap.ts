import { groupBy } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import type { GivenRow } from './inputs/gather.js'
import type { Fold } from './leave-out.js'
import { findNearDuplicates, type NearDuplicates } from './near-duplicates.js'

/** Throws if related rows lie on two sides of the user's own split. Only the user knows which side is right. */
export function refuseOverlap(
  rows: readonly GivenRow[],
  { pairs }: NearDuplicates<GivenRow>,
  sideOf: (row: GivenRow) => string,
): void {
  const groups = [...groupBy(rows, ({ group }) => group).values()]
  const faults = [
    ...groups.flatMap(([a, ...rest]) => rest.map((b) => ({ a, b, fault: 'share a group' }))),
    ...pairs.map(([a, b]) => ({ a, b, fault: 'are near-duplicates' })),
  ].filter(({ a, b }) => sideOf(a) !== sideOf(b))
  if (faults.length === 0) return
  const [{ a, b, fault }, ...others] = faults
  const more = others.length ? ` Other such pairs: ${others.length}.` : ''
  throw new TriplineError(
    'bad-input',
    `the split leaks: ${a.place} [${sideOf(a)}] and ${b.place} [${sideOf(b)}] ${fault}. Move or remove one.${more}`,
  )
}

/** Drops from each fold the training and calibration rows that share a group or a near-duplicate with a scored row. */
export function withoutOverlap(folds: readonly Fold[]): { folds: Fold[]; dropped: number } {
  const { familyOf } = findNearDuplicates([
    ...new Set(folds.flatMap(({ scored, train, calibration }) => [...scored, ...train, ...calibration])),
  ])
  const dropped = new Set<unknown>()
  const withoutLeaks = folds.map((fold) => {
    const scored = new Set(fold.scored.flatMap((row) => [row.group, familyOf(row)]))
    const [train, calibration] = [fold.train, fold.calibration].map((rows) =>
      rows.filter((row) => {
        const overlaps = scored.has(row.group) || scored.has(familyOf(row))
        if (overlaps) dropped.add(row)
        return !overlaps
      }),
    )
    return { ...fold, train, calibration }
  })
  return { folds: withoutLeaks, dropped: dropped.size }
}
