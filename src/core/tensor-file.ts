// Arrays of floats in the files that Python writes: safetensors and .npy.

import { fstatSync } from 'node:fs'
import { TriplineError } from './errors.js'
import { readAt } from './files.js'
import { decodeFloats, FLOAT_BYTES } from './floats.js'
import { type NpyHeader, readNpyHeader } from './npy.js'
import { elementCount, isFloatType, isSafetensors, readSafetensorsHeader, withFile } from './safetensors.js'

const NUMPY_TYPES: Record<string, string> = { '<f2': 'F16', '<f4': 'F32', '<f8': 'F64' }

export interface StoredTensor {
  dtype: string
  shape: number[]
  /** Some of its values in row-major order, as float32. By default all. */
  read(start?: number, count?: number): Float32Array
}

export interface TensorFile {
  /** The one array of a .npy file has the empty name. */
  tensors: Map<string, StoredTensor>
  metadata: Record<string, unknown>
}

const sizeOf = (dtype: string): number | undefined =>
  isFloatType(dtype) ? FLOAT_BYTES[dtype] : dtype === 'F64' ? 8 : undefined

function storedTensor(path: string, dtype: string, shape: number[], offset: number, bytes: number): StoredTensor {
  const size = sizeOf(dtype)
  if (size && bytes < size * elementCount(shape))
    throw new TriplineError(
      'bad-artifact',
      `${path}: the file is truncated: ${bytes} bytes cannot hold ${dtype} [${shape}]`,
    )
  function read(start = 0, count = elementCount(shape)): Float32Array {
    if (!size)
      throw new TriplineError('bad-artifact', `${path}: expected floats, but it holds ${dtype}; save it as float32`)
    const data = new Uint8Array(count * size)
    withFile(path, (descriptor) => readAt(descriptor, data, offset + start * size))
    return isFloatType(dtype) ? decodeFloats(data, dtype) : new Float32Array(new Float64Array(data.buffer))
  }
  return { dtype, shape, read }
}

function inRowMajorOrder(values: Float32Array, shape: readonly number[]): Float32Array {
  const strides = shape.map((_, axis) => elementCount(shape.slice(0, axis)))
  return values.map((_, index) => {
    let source = 0
    for (let [axis, rest] = [shape.length - 1, index]; axis >= 0; rest = Math.floor(rest / shape[axis--]))
      source += (rest % shape[axis]) * strides[axis]
    return values[source]
  })
}

function npyTensor(path: string, { descr, shape, isFortranOrder, offset, bytes }: NpyHeader): StoredTensor {
  const stored = storedTensor(path, NUMPY_TYPES[descr] ?? descr, shape, offset, bytes)
  if (!isFortranOrder) return stored
  // NumPy saves a transposed array, such as scikit-learn's `coef_` or a DataFrame's values, column by column.
  let all: Float32Array | undefined
  function read(start = 0, count = elementCount(shape)): Float32Array {
    all ??= inRowMajorOrder(stored.read(), shape)
    return all.slice(start, start + count)
  }
  return { ...stored, read }
}

export const isTensorFile = (path: string): boolean => isSafetensors(path) || readNpyHeader(path) !== undefined

/** `.npz` and `.pt` files are zip archives, and joblib's are pickles. */
function refuseArchives(path: string): void {
  const head = Buffer.alloc(4)
  withFile(path, (descriptor) => fstatSync(descriptor).size >= head.length && readAt(descriptor, head, 0))
  if (head.toString('latin1') !== 'PK\x03\x04' && !(head[0] === 0x80 && head[1] >= 2 && head[1] <= 5)) return
  throw new TriplineError(
    'unsupported',
    `${path}: .npz, .pt and pickle files are not read, since they can hold code; save the arrays with safetensors or numpy.save`,
  )
}

/** Goes by the file's first bytes, whatever its name. */
export function openTensorFile(path: string): TensorFile {
  const npy = readNpyHeader(path)
  if (npy) return { tensors: new Map([['', npyTensor(path, npy)]]), metadata: {} }
  if (!isSafetensors(path)) refuseArchives(path)
  const { tensors, metadata } = readSafetensorsHeader(path)
  const stored = [...tensors].map(
    ([name, { dtype, shape, offset, bytes }]) => [name, storedTensor(path, dtype, shape, offset, bytes)] as const,
  )
  return { tensors: new Map(stored), metadata }
}
