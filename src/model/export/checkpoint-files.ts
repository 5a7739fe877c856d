import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { z } from 'zod'
import { TriplineError } from '../../core/errors.js'
import { readJson } from '../../core/files.js'
import { validate } from '../../core/json.js'

export const SINGLE_FILE = 'model.safetensors'
export const SHARD_INDEX = 'model.safetensors.index.json'

/** Other ways that models are published, each by a file that gives it away. */
const OTHER_LAYOUTS: [RegExp, string][] = [
  [
    /\.gguf$/i,
    "is in llama.cpp's GGUF format; export the safetensors checkpoint that it was made from, which its model card names as the base model",
  ],
  [
    /^consolidated.*\.safetensors/,
    "is in Mistral's own layout (params.json, consolidated.safetensors); use its Transformers files (config.json, model*.safetensors), which most of Mistral's repositories also hold, or make them with Transformers' convert_mistral_weights_to_hf.py",
  ],
  [/^consolidated.*\.pth$/, "is in Meta's own layout; use the Transformers version of the model"],
  [/^adapter_config\.json$/, 'is a LoRA adapter; export its base model with --adapter NAME=FOLDER'],
  [
    /^pytorch_model.*\.bin$/,
    'holds pickled weights; load them in Transformers and call save_pretrained, which writes safetensors',
  ],
  [/^params\.json$/, "is in Mistral's or Meta's own layout (params.json); use the Transformers version of the model"],
]

/** Refuses a folder or a hub repository, by the names of its files, unless it is a Transformers checkpoint. */
export function requireCheckpointFiles(place: string, names: readonly string[]): void {
  const hasWeights = names.includes(SINGLE_FILE) || names.includes(SHARD_INDEX)
  if (hasWeights && names.includes('config.json')) return
  const [, cause] = OTHER_LAYOUTS.find(([pattern]) => names.some((name) => pattern.test(name))) ?? []
  const missing = hasWeights ? 'config.json' : `${SINGLE_FILE} or ${SHARD_INDEX}`
  throw new TriplineError(
    'unsupported',
    `${place} ${cause ?? `has no ${missing}; only safetensors checkpoints can be exported`}`,
  )
}

const shardName = z.string().refine((name) => name === basename(name), 'a shard must be a file in the same folder')
const indexSchema = z.object({ weight_map: z.record(z.string(), shardName) })

export async function weightFileNames(folder: string): Promise<string[]> {
  if (existsSync(join(folder, SINGLE_FILE))) return [SINGLE_FILE]
  const index = join(folder, SHARD_INDEX)
  return [...new Set(Object.values(validate(indexSchema, await readJson(index), index).weight_map))]
}
