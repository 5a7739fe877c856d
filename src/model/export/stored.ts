// A checkpoint's tensors as they lie in its files, read some rows at a time.

import { TriplineError } from '../../core/errors.js'
import { readAt } from '../../core/files.js'
import { decodeFloats, FLOAT_BYTES } from '../../core/floats.js'
import { elementCount, isFloatType, readSafetensorsHeader, withFile } from '../../core/safetensors.js'

/** A tensor in a file, or a part of one. Its last axis is its columns, and all the others its rows. */
export interface View {
  /** As the checkpoint has it. */
  name: string
  file: string
  dtype: string
  shape: number[]
  /** In bytes, from the start of the file. */
  offset: number
  /** For a matrix that is stored transposed: how many values lie between one column and the next. */
  columnStride?: number
}

const TYPE_BYTES: Record<string, number> = { ...FLOAT_BYTES, F8_E4M3: 1, F8_E5M2: 1, I8: 1, I32: 4 }

/** The value of each byte, in an 8-bit float with this many bits of fraction. */
function float8Values(fractionBits: number, isNumber: (magnitude: number) => boolean): Float32Array {
  const bias = 2 ** (6 - fractionBits) - 1
  return Float32Array.from({ length: 256 }, (_, byte) => {
    const exponent = (byte & 127) >> fractionBits
    const fraction = (byte % 2 ** fractionBits) / 2 ** fractionBits
    const magnitude = exponent ? (1 + fraction) * 2 ** (exponent - bias) : fraction * 2 ** (1 - bias)
    return isNumber(byte & 127) ? (byte & 128 ? -magnitude : magnitude) : Number.NaN
  })
}

const BYTE_VALUES: Record<string, Float32Array> = {
  F8_E4M3: float8Values(3, (magnitude) => magnitude < 0x7f),
  F8_E5M2: float8Values(2, (magnitude) => magnitude < 0x7c),
  I8: Float32Array.from({ length: 256 }, (_, byte) => (byte << 24) >> 24),
}

export const columnsOf = ({ shape }: { shape: number[] }): number => shape.at(-1) ?? 1
export const rowsOf = ({ shape }: { shape: number[] }): number => elementCount(shape.slice(0, -1))

export function viewsIn(file: string): View[] {
  return [...readSafetensorsHeader(file).tensors].map(([name, { dtype, shape, offset, bytes }]) => {
    if (Object.hasOwn(TYPE_BYTES, dtype) && bytes !== elementCount(shape) * TYPE_BYTES[dtype])
      throw new TriplineError(
        'bad-artifact',
        `${file}: ${name} has ${bytes} bytes, which does not fit ${dtype} [${shape}]`,
      )
    return { name, file, dtype, shape, offset }
  })
}

export function requireType(view: View, types: readonly string[]): View {
  if (types.includes(view.dtype)) return view
  throw new TriplineError(
    'unsupported',
    `${view.file}: ${view.name} is ${view.dtype}; supported are ${types.join(', ')}`,
  )
}

export const transposed = (view: View): View => ({
  ...view,
  shape: [columnsOf(view), rowsOf(view)],
  columnStride: view.columnStride ? undefined : columnsOf(view),
})

export function someRows(view: View, first: number, count: number): View {
  const skipped = view.columnStride ? first : first * columnsOf(view)
  return { ...view, shape: [count, columnsOf(view)], offset: view.offset + skipped * TYPE_BYTES[view.dtype] }
}

function decode(bytes: Uint8Array, dtype: string): Float32Array | Int32Array {
  if (isFloatType(dtype)) return decodeFloats(bytes, dtype)
  if (dtype === 'I32') return new Int32Array(bytes.buffer)
  const [table, values] = [BYTE_VALUES[dtype], new Float32Array(bytes.length)]
  for (let i = 0; i < bytes.length; i++) values[i] = table[bytes[i]]
  return values
}

function read(view: View): Float32Array | Int32Array {
  const { file, dtype, offset, columnStride } = view
  const [rows, columns, size] = [rowsOf(view), columnsOf(view), TYPE_BYTES[dtype]]
  const bytes = new Uint8Array(rows * columns * size)
  withFile(file, (descriptor) => {
    if (!columnStride || columnStride === rows) return readAt(descriptor, bytes, offset)
    for (let column = 0; column < columns; column++) {
      const own = bytes.subarray(column * rows * size, (column + 1) * rows * size)
      readAt(descriptor, own, offset + column * columnStride * size)
    }
  })
  const stored = decode(bytes, dtype)
  if (!columnStride) return stored
  const values = stored.slice()
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++) values[row * columns + column] = stored[column * rows + row]
  return values
}

/** [rows, columns], of any type but I32. */
export const readFloats = (view: View): Float32Array => read(view) as Float32Array

/** [rows, columns], of I32. */
export const readIntegers = (view: View): Int32Array => read(view) as Int32Array
