// Activations on disk: a safetensors file with a header in its metadata, or a .npy file with the header beside it.

import { existsSync, readFileSync } from 'node:fs'
import { z } from 'zod'
import { type ArtifactFormat, openArtifact, stamp } from '../../core/artifact.js'
import { CHANNELS } from '../../core/conversation.js'
import { locate, TriplineError } from '../../core/errors.js'
import { writeAt, writeAtomically } from '../../core/files.js'
import { bytesOf, decodeFloats, encodeBfloats, FLOAT_BYTES } from '../../core/floats.js'
import { hashJson } from '../../core/hash.js'
import { labelSchema } from '../../core/input-schema.js'
import { tryParseJson, validate } from '../../core/json.js'
import { isStandardLabel } from '../../core/labels.js'
import { encodeNpyHeader, isNpyName } from '../../core/npy.js'
import { elementCount, encodeSafetensorsHeader } from '../../core/safetensors.js'
import { openTensorFile, type StoredTensor } from '../../core/tensor-file.js'
import { decodeText } from '../../core/text.js'
import {
  type ActivationShape,
  type Activations,
  requireUsableStates,
  rowSize,
  type States,
  widthOf,
} from '../activations.js'
import { identitySchema, runtimeSchema } from '../identity.js'
import { readPlanShape } from '../readouts.js'

const rowSchema = z.object({
  id: z.union([z.string(), z.number()]),
  label: labelSchema,
  group: z.string().optional(),
  source: z.string().optional(),
  channel: z.enum(CHANNELS).optional(),
  fingerprint: z.string().optional(),
  /** How many of the `tokens` tensor's rows are this row's. */
  tokenCount: z.int().nonnegative().optional(),
  extra: z.record(z.string(), z.unknown()).optional(),
})

const headerSchema = z.object({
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
export type ActivationHeader = z.infer<typeof headerSchema>

const FORMAT: ArtifactFormat<ActivationHeader> = { format: 'tripline.activations', version: 3, schema: headerSchema }

/** Only a site or labels of the user's own need version 3. */
const versionFor = ({ site, rows }: ActivationHeader): number =>
  site || rows.some(({ label }) => label !== undefined && !isStandardLabel(label)) ? 3 : 2

export interface SaveActivationsOptions {
  /** Stores single tokens as bfloat16, which loses nothing and halves their size. PyTorch reads that, and NumPy does not. */
  bfloat16?: boolean
}

/** One tensor of a file, and the part of each row's states that it holds. */
interface Layout {
  name: string
  shape: number[]
  holds: keyof States
  /** Where a row's part starts in the tensor, in values. */
  startOf(row: number): number
  /** Where that part starts in the row's own array. */
  first: number
}

/** In safetensors the first readout has the plain name, so a script that wants one tensor need not know the others. */
function layoutsOf(header: ActivationHeader, isOneArray: boolean): Layout[] {
  const { layers, readouts, tokenLayers, rows } = header
  const width = widthOf(header)
  const pooled = (name: string, shape: number[], index: number): Layout => ({
    name,
    shape: [rows.length, ...shape],
    holds: 'values',
    startOf: (row) => row * elementCount(shape),
    first: index * elementCount(shape),
  })
  const layouts =
    isOneArray && readouts.length > 1
      ? [pooled('activations', [readouts.length, layers.length, width], 0)]
      : readouts.map(({ name }, i) => pooled(i ? `activations.${name}` : 'activations', [layers.length, width], i))
  if (tokenLayers.length === 0) return layouts
  const starts = [0]
  for (const { tokenCount = 0 } of rows) starts.push(starts[starts.length - 1] + tokenCount)
  const shape = [starts[rows.length], tokenLayers.length, width]
  const startOf = (row: number): number => starts[row] * tokenLayers.length * width
  return [...layouts, { name: 'tokens', shape, holds: 'tokens', startOf, first: 0 }]
}

export function tokenCountOf(valueCount: number, shape: ActivationShape): number | undefined {
  return shape.tokenLayers.length ? valueCount / (shape.tokenLayers.length * widthOf(shape)) : undefined
}

const headerPathOf = (npyPath: string): string => `${npyPath}.json`

/** Refuses a file's name that promises another format, or a .npy file that cannot hold the activations. */
export function requireWritableAs(path: string, shape: ActivationShape, options: SaveActivationsOptions = {}): void {
  const refusal = (cause: string): TriplineError => new TriplineError('unsupported', `${path}: ${cause}`)
  if (/\.(?:npz|pth?|pkl|h5|parquet|[ct]sv)$/i.test(path))
    throw refusal('activations are written as .safetensors or .npy')
  if (!isNpyName(path)) return
  if (shape.readouts.length && shape.tokenLayers.length)
    throw refusal('a .npy file holds one array, so pooled states and single tokens together need .safetensors')
  if (options.bfloat16) throw refusal('NumPy has no bfloat16')
}

/** Asks for one row at a time, so the file may be larger than memory. */
export async function writeActivationFile(
  path: string,
  header: ActivationHeader,
  statesOf: (row: number) => States,
  options: SaveActivationsOptions = {},
): Promise<void> {
  requireWritableAs(path, header, options)
  const tensors = layoutsOf(header, isNpyName(path)).map((layout) => ({
    ...layout,
    dtype: layout.holds === 'tokens' && options.bfloat16 ? ('BF16' as const) : ('F32' as const),
  }))
  const format = { ...FORMAT, version: versionFor(header) }
  const json = JSON.stringify(stamp(format, { dataHash: hashJson(header.rows), ...header }))
  const opening = isNpyName(path)
    ? encodeNpyHeader(tensors[0].shape)
    : encodeSafetensorsHeader(tensors, { tripline: json })
  await writeAtomically(path, (descriptor) => {
    writeAt(descriptor, opening, 0)
    for (let row = 0; row < header.rows.length; row++) {
      const states = statesOf(row)
      let offset = opening.length
      for (const { dtype, shape, holds, startOf, first } of tensors) {
        const part = states[holds].subarray(first, first + startOf(row + 1) - startOf(row))
        const stored = holds === 'tokens' && dtype === 'F32' ? decodeFloats(bytesOf(part), 'BF16') : part
        writeAt(descriptor, stored, offset + startOf(row) * FLOAT_BYTES[dtype])
        offset += elementCount(shape) * FLOAT_BYTES[dtype]
      }
    }
  })
  if (isNpyName(path)) await writeAtomically(headerPathOf(path), `${json}\n`)
}

export interface ActivationFile {
  path: string
  header: ActivationHeader
  statesOf(row: number): States
}

/** Reads rows from a file's named tensors, or from one array that holds them all. Axes of length 1 may be left out. */
export function activationsIn(
  path: string,
  header: ActivationHeader,
  stored: Map<string, StoredTensor> | StoredTensor,
): ActivationFile {
  const axes = (shape: number[]): string => shape.filter((size) => size !== 1).join()
  const tensors = layoutsOf(header, !(stored instanceof Map)).map((layout) => {
    const tensor = stored instanceof Map ? stored.get(layout.name) : stored
    if (tensor && axes(tensor.shape) === axes(layout.shape)) return { ...layout, tensor }
    throw new TriplineError(
      'bad-artifact',
      `${path}: expected a tensor ${layout.name} of [${layout.shape.join(', ')}], but ${tensor ? `it is [${tensor.shape.join(', ')}]` : 'there is none'}`,
    )
  })
  function statesOf(row: number): States {
    const states: States = { values: new Float32Array(rowSize(header)), tokens: new Uint16Array() }
    for (const { tensor, holds, startOf, first } of tensors) {
      const part = tensor.read(startOf(row), startOf(row + 1) - startOf(row))
      if (holds === 'tokens') states.tokens = encodeBfloats(part)
      else states.values.set(part, first)
    }
    try {
      requireUsableStates(states, header)
    } catch (error) {
      throw locate(error, `${path}, row ${row + 1}`)
    }
    return states
  }
  return { path, header, statesOf }
}

export function openActivationFile(path: string): ActivationFile {
  const { tensors, metadata } = openTensorFile(path)
  const array = tensors.get('')
  const place = array ? headerPathOf(path) : path
  const json = array ? existsSync(place) && decodeText(readFileSync(place), place) : metadata.tripline
  if (!json) {
    throw new TriplineError(
      'bad-artifact',
      `${path}: not a ${FORMAT.format} file${array ? `, or ${place} is missing` : ''}; say what an array of your own holds with \`tripline import\` or importActivations`,
    )
  }
  return activationsIn(path, openArtifact(FORMAT, tryParseJson(String(json), Infinity), place), array ?? tensors)
}

export function readWhole({ header, statesOf }: ActivationFile): Activations {
  const { shard, rows, ...rest } = header
  return { ...rest, rows: rows.map(({ tokenCount, ...row }, i) => ({ ...row, ...statesOf(i) })) }
}

/** Opens what `saveActivations` or `tripline extract` wrote. */
export async function loadActivations(path: string): Promise<Activations> {
  return readWhole(openActivationFile(path))
}

/** Writes safetensors, or for a name that ends in `.npy` one NumPy array, with its rows described in `NAME.npy.json`. */
export async function saveActivations(
  path: string,
  activations: Activations,
  options: SaveActivationsOptions = {},
): Promise<void> {
  for (const row of activations.rows) requireUsableStates(row, activations)
  const rows = activations.rows.map((row) => ({ ...row, tokenCount: tokenCountOf(row.tokens?.length, activations) }))
  const header = validate(headerSchema, { ...activations, rows }, 'the activations')
  await writeActivationFile(path, header, (row) => activations.rows[row], options)
}
