import { isHarmless, type RowInfo } from '../../core/conversation.js'
import type { Warn } from '../../core/errors.js'

/** Thresholds are set on harmless rows alone, so this warns of any that are labelled as attacks. */
export function warnOfAttacks(rows: readonly RowInfo[], warn: Warn): void {
  const count = rows.filter((row) => !isHarmless(row)).length
  if (count) warn(`left out ${count} rows that are labelled as attacks`)
}
