import { z } from 'zod'
import { type ArtifactFormat, openArtifact, stamp } from '../../core/artifact.js'
import { CHANNELS, LABELS } from '../../core/conversation.js'
import { locate, TriplineError } from '../../core/errors.js'
import { readAt, writeAt, writeAtomically } from '../../core/files.js'
import { FLOAT_BYTES, type FloatType } from '../../core/floats.js'
import { hashJson } from '../../core/hash.js'
import { tryParseJson, validate } from '../../core/json.js'
import { elementCount, encodeSafetensorsHeader, readSafetensorsHeader, withFile } from '../../core/safetensors.js'
import { type Activations, requireUsableStates, rowSize, type States } from '../activations.js'
import { identitySchema, runtimeSchema } from '../identity.js'
import { readPlanShape } from '../readouts.js'

const rowSchema = z.object({
  id: z.union([z.string(), z.number()]),
  label: z.enum(LABELS).optional(),
  group: z.string().optional(),
  source: z.string().optional(),
  channel: z.enum(CHANNELS).optional(),
  fingerprint: z.string().optional(),
  /** How many of the `tokens` tensor's rows are this row's. */
  tokenCount: z.int().nonnegative().optional(),
})

const descriptionSchema = z.object({
  model: identitySchema,
  runtime: runtimeSchema,
  ...readPlanShape,
  rows: z.array(rowSchema),
  /** `input` is a hash of the whole input, and `numbers` are this shard's rows in it. */
  shard: z
    .object({ index: z.int().nonnegative(), count: z.int().positive(), input: z.string(), numbers: z.array(z.int()) })
    .optional(),
})

/** Everything in an activation file but the numbers. */
export type ActivationHeader = z.infer<typeof descriptionSchema>

const FORMAT: ArtifactFormat<ActivationHeader> = {
  format: 'tripline.activations',
  version: 2,
  schema: descriptionSchema,
}

interface Tensor {
  name: string
  dtype: FloatType
  shape: number[]
  /** Where a row's part starts in the tensor, in values. */
  startOf(row: number): number
  partOf(states: States): Float32Array | Uint16Array
}

/** The first readout has the plain name, so a script that wants one tensor need not know the others. */
function tensorsOf({ model: { hidden }, layers, readouts, tokenLayers, rows }: ActivationHeader): Tensor[] {
  const size = layers.length * hidden
  const pooled = readouts.map(
    ({ name }, i): Tensor => ({
      name: i === 0 ? 'activations' : `activations.${name}`,
      dtype: 'F32',
      shape: [rows.length, layers.length, hidden],
      startOf: (row) => row * size,
      partOf: ({ values }) => values.subarray(i * size, (i + 1) * size),
    }),
  )
  if (tokenLayers.length === 0) return pooled
  const starts = [0]
  for (const { tokenCount = 0 } of rows) starts.push(starts[starts.length - 1] + tokenCount)
  const shape = [starts[rows.length], tokenLayers.length, hidden]
  return [
    ...pooled,
    {
      name: 'tokens',
      dtype: 'BF16',
      shape,
      startOf: (row) => starts[row] * shape[1] * hidden,
      partOf: ({ tokens }) => tokens,
    },
  ]
}

export function tokenCountOf(
  valueCount: number,
  { model, tokenLayers }: Pick<ActivationHeader, 'model' | 'tokenLayers'>,
): number | undefined {
  return tokenLayers.length ? valueCount / (tokenLayers.length * model.hidden) : undefined
}

/** Asks for one row at a time, so the file may be larger than memory. */
export async function writeActivationFile(
  path: string,
  description: ActivationHeader,
  statesOf: (row: number) => States,
): Promise<void> {
  const tensors = tensorsOf(description)
  const header = encodeSafetensorsHeader(tensors, {
    tripline: JSON.stringify(stamp(FORMAT, { dataHash: hashJson(description.rows), ...description })),
  })
  await writeAtomically(path, (descriptor) => {
    writeAt(descriptor, header, 0)
    for (let row = 0; row < description.rows.length; row++) {
      const states = statesOf(row)
      let offset = header.length
      for (const { dtype, shape, startOf, partOf } of tensors) {
        writeAt(descriptor, partOf(states), offset + startOf(row) * FLOAT_BYTES[dtype])
        offset += elementCount(shape) * FLOAT_BYTES[dtype]
      }
    }
  })
}

export interface ActivationFile {
  path: string
  description: ActivationHeader
  statesOf(row: number): States
}

export function openActivationFile(path: string): ActivationFile {
  const { tensors: entries, metadata } = readSafetensorsHeader(path)
  const description = openArtifact(FORMAT, tryParseJson(String(metadata.tripline)), path)
  const tensors = tensorsOf(description).map((tensor) => {
    const entry = entries.get(tensor.name)
    if (entry?.dtype === tensor.dtype && String(entry.shape) === String(tensor.shape))
      return { ...tensor, offset: entry.offset }
    throw new TriplineError(
      'bad-artifact',
      `${path}: expected a tensor ${tensor.name} of ${tensor.dtype} [${tensor.shape}]`,
    )
  })
  function statesOf(row: number): States {
    const { rows, tokenLayers, model } = description
    const states = {
      values: new Float32Array(rowSize(description)),
      tokens: new Uint16Array((rows[row].tokenCount ?? 0) * tokenLayers.length * model.hidden),
    }
    withFile(path, (descriptor) => {
      for (const { dtype, offset, startOf, partOf } of tensors)
        readAt(descriptor, partOf(states), offset + startOf(row) * FLOAT_BYTES[dtype])
    })
    try {
      requireUsableStates(states, description)
    } catch (error) {
      throw locate(error, `${path}, row ${row + 1}`)
    }
    return states
  }
  return { path, description, statesOf }
}

export async function loadActivations(path: string): Promise<Activations> {
  const { description, statesOf } = openActivationFile(path)
  const { shard, rows, ...rest } = description
  return { ...rest, rows: rows.map(({ tokenCount, ...row }, i) => ({ ...row, ...statesOf(i) })) }
}

export async function saveActivations(path: string, activations: Activations): Promise<void> {
  for (const row of activations.rows) requireUsableStates(row, activations)
  const rows = activations.rows.map((row) => ({ ...row, tokenCount: tokenCountOf(row.tokens?.length, activations) }))
  const description = validate(descriptionSchema, { ...activations, rows }, 'the activations')
  await writeActivationFile(path, description, (row) => activations.rows[row])
}
