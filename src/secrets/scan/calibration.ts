import { TriplineError } from '../../core/errors.js'
import { hashJson } from '../../core/hash.js'
import { conformalThreshold, requireAlpha } from '../../stats/conformal.js'
import type { SecretFormat } from '../formats/format.js'
import { createScanner } from './scanner.js'
import type { ScanCalibration } from './threshold.js'

export interface ScanCalibrationOptions {
  /** The share of harmless texts that may draw a finding. 0.001 by default. */
  alpha?: number
  /** Recorded, if the rows were generated. */
  seed?: number
  formats?: readonly SecretFormat[]
}

/** Sets the threshold for fuzzy matches from harmless texts, each with the secrets that would be watched in it. */
export function calibrateScanner(
  rows: Iterable<{ secrets: readonly string[]; text: string }>,
  { alpha = 0.001, seed, formats }: ScanCalibrationOptions = {},
): ScanCalibration {
  requireAlpha(alpha)
  const scores = Array.from(rows, ({ secrets, text }) => createScanner(secrets, { formats }).score(text))
  // An exact copy is found at any threshold, so it uses up some of alpha.
  const threshold = conformalThreshold(
    scores.map((score) => Math.min(score, Number.MAX_VALUE)),
    alpha,
  )
  if (threshold === Number.MAX_VALUE) {
    const copies = scores.flatMap((score, index) => (score === Number.POSITIVE_INFINITY ? index + 1 : []))
    throw new TriplineError(
      'bad-input',
      `row ${copies[0]} holds a whole copy of a secret, as ${copies.length} in all do; calibrate on harmless rows`,
    )
  }
  return { threshold, alpha, rows: scores.length, ...(seed !== undefined && { seed }), dataHash: hashJson(scores) }
}
