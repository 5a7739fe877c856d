import { z } from 'zod'
import { type ArtifactFormat, formatJson, openArtifact, stamp } from '../core/artifact.js'
import { TriplineError } from '../core/errors.js'
import { readJson, writeAtomically } from '../core/files.js'
import { validate } from '../core/json.js'
import type { SecretFormat } from '../secrets/formats/format.js'

/** A character bigram model of one format's bodies. It holds no count, size or hash of its corpus. */
export interface HoneyModel {
  secretFormat: string
  variant: string
  /** For adding or removing one credential. It promises nothing unless `private`. */
  epsilon: number
  /** False after a seeded fit, whose noise anyone can repeat and subtract. */
  private: boolean
  seed?: number | string
  alphabet: string
  bodyLengths: number[]
  /** Whole-number weights, one for each of `bodyLengths`. */
  lengths: number[]
  /** Whole-number weights, [alphabet + 1][alphabet], by previous and next character. The last row starts a body. */
  transitions: number[][]
}

/** A row's weights add up to about this. */
export const WEIGHT_TOTAL = 2 ** 16

const weights = z.array(z.int().min(0).max(WEIGHT_TOTAL)).refine((row) => row.some(Boolean), 'every weight is zero')

const HONEY_MODEL: ArtifactFormat<HoneyModel> = {
  format: 'tripline.honey',
  version: 1,
  schema: z
    .object({
      secretFormat: z.string(),
      variant: z.string(),
      epsilon: z.number().positive(),
      private: z.boolean(),
      seed: z.union([z.number(), z.string()]).optional(),
      alphabet: z.string().min(2),
      bodyLengths: z.array(z.int().positive()),
      lengths: weights,
      transitions: z.array(weights),
    })
    .refine(
      ({ alphabet, bodyLengths, lengths, transitions }) =>
        lengths.length === bodyLengths.length &&
        transitions.length === alphabet.length + 1 &&
        transitions.every((row) => row.length === alphabet.length),
      'the tables do not fit the alphabet and lengths',
    ),
}

export function checkModelFits(model: HoneyModel, format: SecretFormat): void {
  const refuse = (what: string, fitted: unknown, wanted: unknown): never => {
    throw new TriplineError('mismatch', `the model was fitted for the ${what} ${fitted}, and not ${wanted}`)
  }
  if (model.secretFormat !== format.name) refuse('format', model.secretFormat, format.name)
  if (model.alphabet !== format.alphabet) refuse('alphabet', model.alphabet, format.alphabet)
  if (!model.bodyLengths.every((length) => format.bodyLengths.includes(length))) {
    refuse('body lengths', model.bodyLengths, format.bodyLengths)
  }
}

export async function saveHoneyModel(path: string, model: HoneyModel): Promise<void> {
  await writeAtomically(path, formatJson(stamp(HONEY_MODEL, model)))
}

/** Opens a model's file. A model in memory is checked as its file would be. */
export async function loadHoneyModel(source: string | HoneyModel): Promise<HoneyModel> {
  if (typeof source === 'string') return openArtifact(HONEY_MODEL, await readJson(source), source)
  return validate(HONEY_MODEL.schema, source, 'the honeytoken model')
}
