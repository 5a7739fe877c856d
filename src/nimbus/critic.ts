import { z } from 'zod'
import { type ArtifactFormat, formatJson, openArtifact, stamp } from '../core/artifact.js'
import { packagePath, readJson, writeAtomically } from '../core/files.js'
import { validate } from '../core/json.js'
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

/** Opens a critic's file, or without one the shipped critic. A critic in memory is checked as its file would be. */
export async function loadCritic(source: string | Critic = SHIPPED_CRITIC): Promise<Critic> {
  if (typeof source === 'string') return openArtifact(FORMAT, await readJson(source), source)
  return validate(FORMAT.schema, { ...source, weights: Array.from(source.weights ?? []) }, 'the critic')
}

export function saveCritic(path: string, { training, weights }: Critic): Promise<void> {
  return writeAtomically(path, formatJson(stamp(FORMAT, { training, weights })))
}
