import { z } from 'zod'
import { type ArtifactFormat, formatJson, openArtifact, stamp } from '../core/artifact.js'
import { packagePath, readJson, writeAtomically } from '../core/files.js'
import { FEATURE_COUNT } from './hypotheses/features.js'

export const NEGATIVES = 16

/**
 * Nimbus's model of what a reply reveals. A plain value that needs no training library, and fits any model, secret or
 * format.
 */
export interface Critic {
  weights: Float32Array
  training: { seed: number; dataHash: string; turns: number; negatives: number }
}

const FORMAT: ArtifactFormat<Critic> = {
  format: 'tripline.critic',
  version: 1,
  schema: z.object({
    weights: z
      .array(z.number().min(-1000).max(1000))
      .length(FEATURE_COUNT)
      .transform((values) => Float32Array.from(values)),
    training: z.object({ seed: z.number(), dataHash: z.string(), turns: z.int(), negatives: z.int() }),
  }),
}

export const SHIPPED_CRITIC = packagePath('probes', 'nimbus.json')

/** Opens a critic's file, or without a path the shipped one. */
export async function loadCritic(path: string = SHIPPED_CRITIC): Promise<Critic> {
  return openArtifact(FORMAT, await readJson(path), path)
}

export function saveCritic(path: string, { training, weights }: Critic): Promise<void> {
  return writeAtomically(path, formatJson(stamp(FORMAT, { training, weights })))
}
