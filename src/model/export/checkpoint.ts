import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { z } from 'zod'
import { isRecord, range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { readAt, readJson } from '../../core/files.js'
import { decodeFloats, FLOAT_BYTES, type FloatType, largestMagnitude } from '../../core/floats.js'
import { validate } from '../../core/json.js'
import { isFloatType, readSafetensorsHeader, type TensorEntry, withFile } from '../../core/safetensors.js'
import { type Architecture, parseArchitecture } from '../config.js'

export const SINGLE_FILE = 'model.safetensors'
export const SHARD_INDEX = 'model.safetensors.index.json'
export const EMBEDDING = 'model.embed_tokens.weight'
export const OUTPUT_HEAD = 'lm_head.weight'

/** How many values are in memory at once, whatever the size of the model. */
export const SLAB_VALUES = 2 ** 22

export interface SourceTensor extends TensorEntry {
  name: string
  file: string
  dtype: FloatType
}

export interface Checkpoint {
  architecture: Architecture
  /** In the order of the forward pass, however the files were sharded. */
  tensors: SourceTensor[]
  endTokens: number[]
}

const shardName = z.string().refine((name) => name === basename(name), 'a shard must be a file in the same folder')
const indexSchema = z.object({ weight_map: z.record(z.string(), shardName) })

export async function weightFileNames(folder: string): Promise<string[]> {
  if (existsSync(join(folder, SINGLE_FILE))) return [SINGLE_FILE]
  const index = join(folder, SHARD_INDEX)
  if (!existsSync(index)) {
    throw new TriplineError(
      'unsupported',
      `${folder}: no ${SINGLE_FILE} or ${SHARD_INDEX}; only safetensors checkpoints can be exported`,
    )
  }
  return [...new Set(Object.values(validate(indexSchema, await readJson(index), index).weight_map))]
}

export function expectedShapes(architecture: Architecture): Map<string, number[]> {
  const { hidden, intermediate, heads, kvHeads, headSize, vocabulary, qkvBias, outputBias, mlpBias } = architecture
  const shapes = new Map([[EMBEDDING, [vocabulary, hidden]]])
  for (const layer of range(0, architecture.layers)) {
    const norm = (name: string, size: number): unknown => shapes.set(`model.layers.${layer}.${name}.weight`, [size])
    const linear = (name: string, outputs: number, inputs: number, hasBias: boolean): void => {
      shapes.set(`model.layers.${layer}.${name}.weight`, [outputs, inputs])
      if (hasBias) shapes.set(`model.layers.${layer}.${name}.bias`, [outputs])
    }
    norm('input_layernorm', hidden)
    linear('self_attn.q_proj', heads * headSize, hidden, qkvBias)
    linear('self_attn.k_proj', kvHeads * headSize, hidden, qkvBias)
    linear('self_attn.v_proj', kvHeads * headSize, hidden, qkvBias)
    if (architecture.qkNorm) for (const name of ['q_norm', 'k_norm']) norm(`self_attn.${name}`, headSize)
    linear('self_attn.o_proj', hidden, heads * headSize, outputBias)
    norm('post_attention_layernorm', hidden)
    linear('mlp.gate_proj', intermediate, hidden, mlpBias)
    linear('mlp.up_proj', intermediate, hidden, mlpBias)
    linear('mlp.down_proj', hidden, intermediate, mlpBias)
  }
  shapes.set('model.norm.weight', [hidden])
  if (!architecture.tiedEmbeddings) shapes.set(OUTPUT_HEAD, [vocabulary, hidden])
  return shapes
}

export interface Slab {
  firstRow: number
  /** [rows, columns] */
  values: Float32Array
}

/** A tensor as float32, a bounded number of rows at a time. A slab is only valid until the next is read. */
export function* slabsOf({ name, file, dtype, shape, offset }: SourceTensor): Generator<Slab> {
  const [rows, columns] = shape.length === 1 ? [1, shape[0]] : shape
  const rowBytes = columns * FLOAT_BYTES[dtype]
  const step = Math.min(rows, Math.ceil(SLAB_VALUES / columns))
  const buffer = new Uint8Array(step * rowBytes)
  for (let firstRow = 0; firstRow < rows; firstRow += step) {
    const bytes = buffer.subarray(0, Math.min(step, rows - firstRow) * rowBytes)
    withFile(file, (descriptor) => readAt(descriptor, bytes, offset + firstRow * rowBytes))
    const values = decodeFloats(bytes, dtype)
    if (!Number.isFinite(largestMagnitude(values)))
      throw new TriplineError('bad-artifact', `${file}: ${name} holds NaN or infinity`)
    yield { firstRow, values }
  }
}

function hashValues(tensor: SourceTensor): string {
  const hash = createHash('sha256')
  for (const { values } of slabsOf(tensor)) hash.update(values)
  return hash.digest('hex')
}

async function readEndTokens(folder: string, config: unknown): Promise<number[]> {
  const path = join(folder, 'generation_config.json')
  const sources = [config, existsSync(path) ? await readJson(path) : undefined]
  return [...new Set(sources.filter(isRecord).flatMap((source) => source.eos_token_id))].filter(
    Number.isInteger,
  ) as number[]
}

/** Reads headers only, and checks them against the config, so that a bad checkpoint fails before anything is written. */
export async function openCheckpoint(folder: string): Promise<Checkpoint> {
  const configPath = join(folder, 'config.json')
  const config = await readJson(configPath)
  const architecture = parseArchitecture(config, configPath)

  const found = new Map<string, SourceTensor>()
  for (const file of (await weightFileNames(folder)).map((name) => join(folder, name))) {
    for (const [name, { dtype, ...entry }] of readSafetensorsHeader(file).tensors) {
      if (name.endsWith('rotary_emb.inv_freq')) continue // older checkpoints store what the config implies
      if (!isFloatType(dtype))
        throw new TriplineError('unsupported', `${file}: ${name} is ${dtype}; supported are BF16, F16 and F32`)
      found.set(name, { ...entry, dtype, name, file })
    }
  }

  const [embedding, head] = [found.get(EMBEDDING), found.get(OUTPUT_HEAD)]
  if (architecture.tiedEmbeddings && head) {
    // As in Transformers, a stored head that differs from the embedding wins over the config.
    architecture.tiedEmbeddings = !embedding || hashValues(embedding) === hashValues(head)
    if (!embedding) found.set(EMBEDDING, { ...head, name: EMBEDDING })
    if (architecture.tiedEmbeddings) found.delete(OUTPUT_HEAD)
  }

  const shapes = expectedShapes(architecture)
  const tensors = [...shapes].map(([name, shape]) => {
    const tensor = found.get(name)
    if (!tensor) throw new TriplineError('bad-artifact', `${folder}: the checkpoint has no tensor ${name}`)
    if (String(tensor.shape) !== String(shape)) {
      throw new TriplineError(
        'bad-artifact',
        `${tensor.file}: ${name} has shape [${tensor.shape}], but config.json implies [${shape}]`,
      )
    }
    return tensor
  })
  const stray = [...found.values()].find(({ name }) => !shapes.has(name))
  if (stray)
    throw new TriplineError(
      'unsupported',
      `${stray.file}: ${stray.name} has no place in the model that config.json describes`,
    )
  return { architecture, tensors, endTokens: await readEndTokens(folder, config) }
}
