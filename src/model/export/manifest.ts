import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { type ArtifactFormat, openArtifact } from '../../core/artifact.js'
import { TriplineError } from '../../core/errors.js'
import { readJson } from '../../core/files.js'
import { architectureSchema } from '../architecture.js'
import { PRECISIONS } from '../precision.js'

export const MANIFEST_FILE = 'manifest.json'
export const WEIGHTS_FILE = 'weights.bin'
export const GRAPH_FILE = 'model.onnx'

const count = z.int().nonnegative()

const storedTensorSchema = z.object({
  type: z.enum(['float32', 'float16', 'int8', 'uint8']),
  shape: z.array(count),
  offset: count,
  bytes: count,
})
export type StoredTensor = z.infer<typeof storedTensorSchema>

/** How a matrix of [outputs, inputs] is stored. The quantized ones have a `scales` tensor beside them. */
const encodingSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('float') }),
  // Transposed, a scale per output, and the inputs mixed in runs of `rotation` (see hadamard.ts).
  z.object({ kind: z.literal('columns'), rotation: z.int().positive() }),
  // MatMulNBits' layout: a scale per run of `block` inputs.
  z.object({ kind: z.literal('blocks'), bits: z.literal([4, 8]), block: z.int().positive() }),
])
export type Encoding = z.infer<typeof encodingSchema>

const manifestSchema = z.object({
  /** A hub id, or a folder's own name. */
  model: z.string(),
  revision: z.string().optional(),
  /** Hash of the source weights and architecture; the same at every precision. */
  checkpoint: z.string(),
  precision: z.enum(PRECISIONS),
  architecture: architectureSchema,
  endTokens: z.array(count),
  weightsBytes: count,
  encodings: z.record(z.string(), encodingSchema),
  tensors: z.record(z.string(), storedTensorSchema),
  /** The names of the LoRA adapters whose files lie beside the weights. */
  adapters: z.array(z.string().regex(/^[\w-]+$/)).optional(),
})
export type Manifest = z.infer<typeof manifestSchema>

/** Version 2 added the architecture's `features`. An export that has none is still written as version 1. */
export const EXPORT_FORMAT: ArtifactFormat<Manifest> = { format: 'tripline.export', version: 2, schema: manifestSchema }

export function isExport(folder: string): boolean {
  return existsSync(join(folder, MANIFEST_FILE)) && !existsSync(join(folder, 'config.json'))
}

export async function readManifest(folder: string): Promise<Manifest> {
  const path = join(folder, MANIFEST_FILE)
  const manifest = openArtifact(EXPORT_FORMAT, await readJson(path), path)
  const weights = join(folder, WEIGHTS_FILE)
  const size = statSync(weights, { throwIfNoEntry: false })?.size ?? 0
  if (size !== manifest.weightsBytes) {
    throw new TriplineError(
      'bad-artifact',
      `${weights}: truncated or missing, with ${size} bytes of ${manifest.weightsBytes}; delete ${folder} and export again`,
    )
  }
  return manifest
}
