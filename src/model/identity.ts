import { z } from 'zod'
import { TriplineError } from '../core/errors.js'
import { PRECISIONS } from './precision.js'

export const identitySchema = z.object({
  /** For messages only; the hashes decide. */
  name: z.string(),
  revision: z.string().optional(),
  checkpoint: z.string(),
  tokenizer: z.string().optional(),
  template: z.string().optional(),
  layers: z.int().positive(),
  hidden: z.int().positive(),
})

/** What activations and probes are bound to. */
export type ModelIdentity = z.infer<typeof identitySchema>

export const runtimeSchema = z.object({ precision: z.enum(PRECISIONS), provider: z.string(), version: z.string() })

/** How a model was run. Thresholds are bound to the precision; the rest only draws a warning. */
export type Runtime = z.infer<typeof runtimeSchema>

/** `names` says what each side is, such as "the probe" and "the model". */
export function requireSameModel(expected: ModelIdentity, actual: ModelIdentity, names: [string, string]): void {
  for (const part of ['checkpoint', 'tokenizer', 'template'] as const) {
    if (expected[part] === actual[part]) continue
    const describe = (identity: ModelIdentity): string => `${identity[part]?.slice(0, 12) ?? 'none'} (${identity.name})`
    const noun = part === 'template' ? 'chat template' : part
    throw new TriplineError(
      'mismatch',
      `${names[0]} is bound to ${noun} ${describe(expected)}, but ${names[1]} has ${describe(actual)}`,
    )
  }
}
