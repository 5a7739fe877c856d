import { sha256 } from '../core/hash.js'
import { columnOf } from '../core/row-fields.js'
import type { ActivationRow } from '../model/activations.js'
import type { Probe, ProbeTarget } from './probe.js'

type RowIdentity = Pick<ActivationRow, 'group' | 'fingerprint'>

/** 48-bit hashes of a row's group and prompt. */
function hashesOf({ group, fingerprint }: RowIdentity): number[] {
  const keys = [group && `group ${group}`, fingerprint && `prompt ${fingerprint}`]
  return keys.flatMap((key) => (key ? Number.parseInt(sha256(key).slice(0, 12), 16) : []))
}

/** What a probe keeps of its training rows. */
export const seenHashes = (rows: readonly RowIdentity[]): number[] =>
  [...new Set(rows.flatMap(hashesOf))].sort((a, b) => a - b)

/** Whether a row shares its group or its prompt with one that the probe was trained on. */
export function seenInTraining({ training }: Probe): (row: RowIdentity) => boolean {
  const seen = new Set(training.seen)
  return (row) => hashesOf(row).some((hash) => seen.has(hash))
}

export function hashRows(rows: readonly ActivationRow[], target?: ProbeTarget): string {
  const labelOf = (row: ActivationRow): string => String(columnOf(row, target?.column ?? 'label') ?? '')
  return sha256(rows.map((row) => sha256(labelOf(row), row.values, row.tokens)).join())
}
