import { z } from 'zod'
import { TriplineError } from '../core/errors.js'
import { PRECISIONS, type Precision } from './precision.js'

export const identitySchema = z.object({
  name: z.string(),
  revision: z.string().optional(),
  checkpoint: z.string(),
  tokenizer: z.string().optional(),
  template: z.string().optional(),
  layers: z.int().positive(),
  hidden: z.int().positive(),
})

/** What activations and probes are bound to. */
export interface ModelIdentity {
  /** For messages only. Models are compared by their hashes. */
  name: string
  revision?: string
  /** Hashes of the weights, the tokenizer and the chat template. */
  checkpoint: string
  tokenizer?: string
  template?: string
  layers: number
  hidden: number
}

export const runtimeSchema = z.object({ precision: z.enum(PRECISIONS), provider: z.string(), version: z.string() })

/** How a model was run. Thresholds are bound to the precision; the rest only draws a warning. */
export interface Runtime {
  precision: Precision
  provider: string
  /** Of ONNX Runtime. */
  version: string
}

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
