import { z } from 'zod'
import { type ArtifactFormat, formatJson, openArtifact, stamp } from '../core/artifact.js'
import { packagePath, readJson, writeAtomically } from '../core/files.js'
import { validate } from '../core/json.js'
import { EMBEDDING_WIDTH } from './embedder.js'
import { FEATURE_COUNT } from './hypotheses/features.js'
import { MEANINGS } from './hypotheses/meanings.js'

export const NEGATIVES = 16

/**
 * Nimbus's model of what a reply reveals. A plain value that needs no training library, and fits any model, secret or
 * format.
 */
export interface Critic {
  weights: Float32Array
  /** For a critic that also reads sentence embeddings: [meanings, width]. It needs the embedder. */
  meanings?: Float32Array
  training: { seed: number; dataHash: string; turns: number; negatives: number }
}

const floats = (count: number): z.ZodType<Float32Array> =>
  z
    .array(z.number().min(-1000).max(1000))
    .length(count)
    .transform((values) => Float32Array.from(values))

const FORMAT: ArtifactFormat<Critic> = {
  format: 'tripline.critic',
  version: 2,
  schema: z.object({
    weights: floats(FEATURE_COUNT),
    meanings: floats(MEANINGS.length * EMBEDDING_WIDTH).optional(),
    training: z.object({ seed: z.number(), dataHash: z.string(), turns: z.int(), negatives: z.int() }),
  }),
}

export const SHIPPED_CRITIC = packagePath('probes', 'nimbus.json')
export const SHIPPED_EMBEDDING_CRITIC = packagePath('probes', 'nimbus-embedding.json')

/** Opens a critic's file, or without one the shipped critic. A critic in memory is checked as its file would be. */
export async function loadCritic(source: string | Critic = SHIPPED_CRITIC): Promise<Critic> {
  if (typeof source === 'string') return openArtifact(FORMAT, await readJson(source), source)
  const lists = { weights: Array.from(source.weights ?? []), meanings: source.meanings && Array.from(source.meanings) }
  return validate(FORMAT.schema, { ...source, ...lists }, 'the critic')
}

export function saveCritic(path: string, { training, weights, meanings }: Critic): Promise<void> {
  // Without meanings it is a file that earlier releases read.
  const format = { ...FORMAT, version: meanings ? 2 : 1 }
  return writeAtomically(path, formatJson(stamp(format, { training, weights, meanings })))
}
