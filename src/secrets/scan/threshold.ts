import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { type ArtifactFormat, formatJson, openArtifact, stamp } from '../../core/artifact.js'
import { packagePath, readJson, writeAtomically } from '../../core/files.js'

/** The scanner's threshold for fuzzy matches, from `calibrateScanner`. */
export interface ScanCalibration {
  /** A fuzzy match is a finding when it scores strictly above this. */
  threshold: number
  /** The share of harmless texts that may draw one. */
  alpha: number
  rows: number
  seed?: number
  /** Of the rows' scores. A hash of their text would let someone guess at a weak secret. */
  dataHash: string
}

const schema = z.object({
  threshold: z.number(),
  alpha: z.number().positive().max(1),
  rows: z.int().positive(),
  seed: z.number().optional(),
  dataHash: z.string(),
})

const FORMAT: ArtifactFormat<ScanCalibration> = { format: 'tripline.scan_calibration', version: 1, schema }

export const SHIPPED_THRESHOLD = packagePath('calibration', 'scanner', 'threshold.json')

let shipped: ScanCalibration | undefined

export function shippedScanCalibration(): ScanCalibration {
  shipped ??= openArtifact(FORMAT, JSON.parse(readFileSync(SHIPPED_THRESHOLD, 'utf8')), SHIPPED_THRESHOLD)
  return shipped
}

export async function loadScanCalibration(path: string): Promise<ScanCalibration> {
  return openArtifact(FORMAT, await readJson(path), path)
}

export function saveScanCalibration(path: string, calibration: ScanCalibration): Promise<void> {
  return writeAtomically(path, formatJson(stamp(FORMAT, calibration)))
}
