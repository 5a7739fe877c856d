import { sha256 } from '../core/hash.js'
import type { ActivationRow } from '../model/activations.js'
import type { Probe } from './probe.js'

/** 48-bit hashes of a row's group and prompt. */
export function identityHashes({ group, fingerprint }: Pick<ActivationRow, 'group' | 'fingerprint'>): number[] {
  const keys = [group && `group ${group}`, fingerprint && `prompt ${fingerprint}`]
  return keys.flatMap((key) => (key ? Number.parseInt(sha256(key).slice(0, 12), 16) : []))
}

/** Whether a row shares its group or its prompt with one that the probe was trained on. */
export function seenInTraining({ training }: Probe): (row: Pick<ActivationRow, 'group' | 'fingerprint'>) => boolean {
  const seen = new Set(training.seen)
  return (row) => identityHashes(row).some((hash) => seen.has(hash))
}

export function hashRows(rows: readonly ActivationRow[]): string {
  return sha256(rows.map(({ label, values, tokens }) => sha256(label ?? '', values, tokens)).join())
}
