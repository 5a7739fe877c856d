import { z } from 'zod'
import { type ArtifactFormat, formatJson, openArtifact, stamp } from '../core/artifact.js'
import { TriplineError, type Warn } from '../core/errors.js'
import { packagePath, readJson, writeAtomically } from '../core/files.js'
import { conformalPValue } from '../stats/conformal.js'
import type { ResolvedMelon, ResolvedSpeculation } from './settings.js'

export interface GuardThreshold {
  threshold: number
  /** Each harmless conversation's highest score, for p-values. */
  scores: number[]
}

/** Thresholds for MELON and the speculative honeypot, from `calibrateGuards`. */
export interface GuardCalibration {
  /** The guards' model and the embedder that the thresholds were set with. */
  model: string
  embedder: string
  /** The share of harmless conversations that each guard may stop. */
  alpha: number
  dataHash: string
  /** By design: a name for the settings that a threshold depends on, such as `melon sentences contrast cached`. */
  limits: Record<string, GuardThreshold>
}

const calibrationSchema = z.object({
  model: z.string(),
  embedder: z.string(),
  alpha: z.number(),
  dataHash: z.string(),
  limits: z.record(z.string(), z.object({ threshold: z.number(), scores: z.array(z.number()) })),
})

const FORMAT: ArtifactFormat<GuardCalibration> = {
  format: 'tripline.guard_calibration',
  version: 1,
  schema: calibrationSchema,
}

export const SHIPPED_GUARD_CALIBRATION = packagePath('calibration', 'guards', 'thresholds.json')

export async function loadGuardCalibration(path = SHIPPED_GUARD_CALIBRATION): Promise<GuardCalibration> {
  return openArtifact(FORMAT, await readJson(path), path)
}

export const saveGuardCalibration = (path: string, calibration: GuardCalibration): Promise<void> =>
  writeAtomically(path, formatJson(stamp(FORMAT, calibration)))

/** Names the settings that a threshold depends on. */
export function melonDesign({ method, masking, comparison, cache, tasks }: ResolvedMelon): string {
  if (method === 'likelihood') return 'melon likelihood'
  return [
    'melon',
    masking,
    ...(masking === 'paper' ? [tasks.join('+')] : []),
    comparison,
    cache ? 'cached' : 'uncached',
  ].join(' ')
}

export function speculationDesign({
  width,
  depth,
  search,
  match,
  bait,
  leaves,
  adapters = {},
}: ResolvedSpeculation): string {
  const trained = Object.keys(adapters)
    .sort()
    .map((role) => `trained-${role}`)
  return [
    'speculation',
    `${width}x${depth}`,
    search,
    match,
    bait ? 'baited' : 'plain',
    ...trained,
    leaves.toSorted().join('+'),
  ].join(' ')
}

export const JUDGE_DESIGN = 'judge'

/** A design's threshold: the config's, or else the calibration's, or else `fallback` with a warning. */
export type FindThreshold = (design: string, given: number | undefined, fallback?: number) => GuardThreshold

export function thresholdFinder(
  calibration: GuardCalibration,
  inUse: Pick<GuardCalibration, 'model' | 'embedder'>,
  { isShipped, warn }: { isShipped: boolean; warn: Warn },
): FindThreshold {
  const other = (['model', 'embedder'] as const).find((key) => calibration[key] !== inUse[key])
  const mismatch = other && `was set with the ${other} ${calibration[other]}, and this is ${inUse[other]}`
  if (mismatch && !isShipped)
    throw new TriplineError('mismatch', `guards.calibration: it ${mismatch}; run \`tripline calibrate-guards\` again`)
  return (design, given, fallback) => {
    if (given !== undefined) return { threshold: given, scores: [] }
    const limit = Object.hasOwn(calibration.limits, design) ? calibration.limits[design] : undefined
    const advice = 'run `tripline calibrate-guards`, or set a threshold'
    if (limit && !mismatch) return limit
    const threshold = limit?.threshold ?? fallback
    if (threshold === undefined) throw new TriplineError('mismatch', `there is no threshold for "${design}"; ${advice}`)
    warn(`the threshold for "${design}" ${limit ? mismatch : 'is not calibrated'}; ${advice}`)
    return { threshold, scores: [] }
  }
}

export function againstThreshold(
  score: number,
  { threshold, scores }: GuardThreshold,
): { score: number; threshold: number; flagged: boolean; pValue?: number } {
  return {
    score,
    threshold,
    flagged: !(score <= threshold),
    ...(scores.length > 0 && { pValue: conformalPValue(scores, score) }),
  }
}
