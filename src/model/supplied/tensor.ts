import { z } from 'zod'
import { isRecord } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { decodeFloats, FLOAT_BYTES, type FloatType } from '../../core/floats.js'
import { validate } from '../../core/json.js'
import { elementCount } from '../../core/safetensors.js'
import type { Steps } from '../steps.js'
import { inflate } from './zstd.js'

/** Room for 30,000 tokens of two layers of 4,096 in bfloat16. */
export const MAX_TENSOR_BYTES = 500 * 2 ** 20
const MAX_AXES = 5

/** Numbers as a stack sent them. Only the vectors that are asked for are decoded. */
export interface Tensor {
  shape: number[]
  /** Lists of numbers have none. */
  type?: FloatType
  /** Takes an index for each axis but the last. */
  vector(...index: number[]): Float32Array
}

const notNumbers = (): TriplineError =>
  new TriplineError(
    'bad-input',
    'activations: expected nested lists of numbers, or an object with data, dtype and shape',
  )

function listTensor(lists: unknown[]): Tensor {
  const shape: number[] = []
  for (let item: unknown = lists; isList(item) && shape.length <= MAX_AXES; item = item[0]) shape.push(item.length)

  function checked(item: unknown, axis: number): ArrayLike<unknown> {
    if (!isList(item)) throw notNumbers()
    if (item.length === shape[axis]) return item
    throw new TriplineError(
      'mismatch',
      `the activations are ragged: on axis ${axis} one list has ${shape[axis]} entries, and another has ${item.length}`,
    )
  }

  function vector(...index: number[]): Float32Array {
    const list = checked(
      index.reduce<unknown>((item, at, axis) => checked(item, axis)[at], lists),
      index.length,
    )
    const values = new Float32Array(list.length)
    for (let i = 0; i < list.length; i++) {
      const value = list[i]
      if (typeof value === 'number') values[i] = value
      // JSON has no NaN or infinity, so encoders write null or the word.
      else if (value === null || (typeof value === 'string' && /^(nan|[-+]?inf(inity)?)$/i.test(value))) values[i] = NaN
      else throw notNumbers()
    }
    return values
  }
  return { shape, vector }
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || value instanceof Float32Array || value instanceof Float64Array
}

const TYPES: Record<string, FloatType> = {
  float32: 'F32',
  f32: 'F32',
  float16: 'F16',
  f16: 'F16',
  bfloat16: 'BF16',
  bf16: 'BF16',
}

/** As PyTorch, NumPy and safetensors spell it. */
export function floatTypeOf(name: string): FloatType | undefined {
  const plain = name.toLowerCase().replace(/^torch\./, '')
  return Object.hasOwn(TYPES, plain) ? TYPES[plain] : undefined
}

const packedSchema = z.object({
  data: z.union([z.string(), z.instanceof(Uint8Array)], { error: 'expected base64 text' }),
  dtype: z.string(),
  original_dtype: z.string().nullish(),
  shape: z.array(z.int().nonnegative()).min(1).max(MAX_AXES),
  compression: z.literal('zstd').nullish(),
})

function* packedTensor(value: unknown): Steps<Tensor> {
  const { data, dtype, original_dtype, shape, compression } = validate(packedSchema, value, 'activations')
  // NumPy has no bfloat16, so its bits travel as int16.
  const type = /^u?int16$/.test(dtype) && floatTypeOf(original_dtype ?? '') === 'BF16' ? 'BF16' : floatTypeOf(dtype)
  if (!type) throw new TriplineError('bad-input', 'activations: dtype: expected float32, float16 or bfloat16')
  const size = elementCount(shape) * FLOAT_BYTES[type]
  if (size > MAX_TENSOR_BYTES)
    throw new TriplineError('too-long', `the activations take ${size} bytes, more than 500 MiB; send fewer layers`)

  const sent =
    typeof data === 'string' ? Buffer.from(data, 'base64') : Buffer.from(data.buffer, data.byteOffset, data.length)
  const bytes = compression ? yield* inflate(sent, size) : sent
  if (bytes.length !== size)
    throw new TriplineError(
      'bad-input',
      `activations: ${type} [${shape}] takes ${size} bytes, but there are ${bytes.length}`,
    )
  const vectorBytes = shape[shape.length - 1] * FLOAT_BYTES[type]
  return {
    shape,
    type,
    vector(...index) {
      const start = index.reduce((offset, at, axis) => offset * shape[axis] + at, 0) * vectorBytes
      return decodeFloats(new Uint8Array(bytes.subarray(start, start + vectorBytes)), type) // the copy is aligned
    },
  }
}

/** From nested lists, or from `{ data, dtype, shape }` with little-endian bytes in base64, perhaps compressed. */
export function* readTensor(value: unknown): Steps<Tensor> {
  if (Array.isArray(value)) return listTensor(value)
  if (isRecord(value) && 'data' in value) return yield* packedTensor(value)
  throw notNumbers()
}

/** Gives the tensor `axes`, by dropping a batch axis of length 1 or by adding leading axes of length 1. */
export function withAxes(tensor: Tensor, axes: readonly string[], { batchAxis = 0, optional = 0 } = {}): Tensor {
  const { shape, type, vector } = tensor
  const missing = axes.length - shape.length
  if (missing === 0) return tensor
  if (missing === -1 && shape[batchAxis] === 1)
    return { type, shape: shape.toSpliced(batchAxis, 1), vector: (...at) => vector(...at.toSpliced(batchAxis, 0, 0)) }
  if (missing > 0 && missing <= optional)
    return { type, shape: [...Array(missing).fill(1), ...shape], vector: (...at) => vector(...at.slice(missing)) }
  throw new TriplineError(
    'mismatch',
    `expected one prompt's activations as [${axes.join(', ')}], but they are [${shape.join(', ')}]`,
  )
}
