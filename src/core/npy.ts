// NumPy's .npy format: a magic word, a Python dict that describes the array, and its bytes.

import { fstatSync } from 'node:fs'
import { TriplineError } from './errors.js'
import { readAt } from './files.js'
import { withFile } from './safetensors.js'

const MAGIC = Buffer.from('\x93NUMPY', 'latin1')
const ALIGNMENT = 64
const MAX_HEADER_BYTES = 2 ** 16

export interface NpyHeader {
  /** NumPy's name for the type, such as `<f4`. */
  descr: string
  shape: number[]
  isFortranOrder: boolean
  /** Where the numbers start, and how many bytes there are from there. */
  offset: number
  bytes: number
}

export const isNpyName = (path: string): boolean => /\.npy$/i.test(path)

/** The bytes that go before a float32 array's. */
export function encodeNpyHeader(shape: readonly number[]): Buffer {
  const dict = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape.map((size) => `${size},`).join(' ')}), }`
  const bytes = Buffer.alloc(Math.ceil((11 + dict.length) / ALIGNMENT) * ALIGNMENT, ' ')
  bytes.set([...MAGIC, 1, 0])
  bytes.writeUInt16LE(bytes.length - 10, 8)
  bytes.write(dict, 10)
  bytes.write('\n', bytes.length - 1)
  return bytes
}

/** Undefined if the file does not open as a .npy file does. */
export function readNpyHeader(path: string): NpyHeader | undefined {
  return withFile(path, (descriptor) => {
    const { size } = fstatSync(descriptor)
    const head = Buffer.alloc(Math.min(size, MAX_HEADER_BYTES))
    readAt(descriptor, head, 0)
    if (size < 12 || !head.subarray(0, MAGIC.length).equals(MAGIC)) return undefined
    // Version 1 gives the dict's length in two bytes, and later versions in four.
    const [start, length] = head[6] === 1 ? [10, head.readUInt16LE(8)] : [12, head.readUInt32LE(8)]
    const dict = head.toString('latin1', start, start + length)
    const shape = /'shape':\s*\(([\d,\s]*)\)/.exec(dict)?.[1]
    if (shape === undefined || start + length > head.length)
      throw new TriplineError('bad-artifact', `${path}: the .npy header is cut off or damaged`)
    return {
      descr: /'descr':\s*'([^']{1,8})'/.exec(dict)?.[1] ?? 'records',
      shape: shape.match(/\d+/g)?.map(Number) ?? [],
      isFortranOrder: /'fortran_order':\s*True/.test(dict),
      offset: start + length,
      bytes: size - start - length,
    }
  })
}
