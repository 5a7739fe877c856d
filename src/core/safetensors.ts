import { closeSync, fstatSync, openSync } from 'node:fs'
import { z } from 'zod'
import { isRecord } from './collections.js'
import { fileError, TriplineError } from './errors.js'
import { readAt } from './files.js'
import { FLOAT_BYTES, type FloatType } from './floats.js'
import { tryParseJson, validate } from './json.js'

export const MAX_HEADER_BYTES = 100_000_000 // the format's own limit

export interface TensorEntry {
  dtype: string
  shape: number[]
  /** From the start of the file. */
  offset: number
  bytes: number
}

export interface SafetensorsHeader {
  tensors: Map<string, TensorEntry>
  metadata: Record<string, unknown>
}

const count = z.int().nonnegative()
const entrySchema = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) })

export function elementCount(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1)
}

export function isFloatType(dtype: string): dtype is FloatType {
  return Object.hasOwn(FLOAT_BYTES, dtype)
}

export function withFile<T>(path: string, use: (descriptor: number) => T): T {
  let descriptor: number | undefined
  try {
    descriptor = openSync(path, 'r')
    return use(descriptor)
  } catch (error) {
    throw fileError(error, 'read', path)
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}

/** The header's length, or undefined if the file does not open as safetensors does. */
function headerLength(descriptor: number): number | undefined {
  if (fstatSync(descriptor).size < 10) return undefined
  const head = Buffer.alloc(9)
  readAt(descriptor, head, 0)
  const length = Number(head.readBigUInt64LE())
  return length <= MAX_HEADER_BYTES && head[8] === '{'.charCodeAt(0) ? length : undefined
}

export function isSafetensors(path: string): boolean {
  return withFile(path, headerLength) !== undefined
}

/** Checks every tensor against the file's size, so that a cut-off file fails before any work. */
export function readSafetensorsHeader(path: string): SafetensorsHeader {
  const damaged = (cause: string): TriplineError => new TriplineError('bad-artifact', `${path}: ${cause}`)
  return withFile(path, (descriptor) => {
    const { size } = fstatSync(descriptor)
    const length = headerLength(descriptor)
    if (length === undefined) throw damaged('not a safetensors file (it may be empty, or a Git LFS pointer)')
    if (8 + length > size) throw damaged('the file is truncated inside its header')
    const text = Buffer.alloc(length)
    readAt(descriptor, text, 8)
    const header = tryParseJson(text.toString(), Infinity)
    if (!isRecord(header)) throw damaged('the safetensors header is not valid JSON')

    const { __metadata__: metadata, ...entries } = header
    const tensors = new Map<string, TensorEntry>()
    for (const [name, entry] of Object.entries(entries)) {
      const { dtype, shape, data_offsets } = validate(entrySchema, entry, `${path}: ${name}`, 'bad-artifact')
      const [start, end] = data_offsets.map((offset) => 8 + length + offset)
      if (end > size) throw damaged(`the file is truncated: it has ${size} bytes, but ${name} ends at byte ${end}`)
      if (isFloatType(dtype) && end - start !== elementCount(shape) * FLOAT_BYTES[dtype]) {
        throw damaged(`${name} has ${end - start} bytes, which does not fit ${dtype} [${shape}]`)
      }
      tensors.set(name, { dtype, shape, offset: start, bytes: end - start })
    }
    return { tensors, metadata: isRecord(metadata) ? metadata : {} }
  })
}

/** The bytes that go before the tensors' data, which must follow in the same order. */
export function encodeSafetensorsHeader(
  tensors: readonly { name: string; dtype: FloatType; shape: number[] }[],
  metadata: Record<string, string> = {},
): Buffer {
  const header: Record<string, unknown> = { __metadata__: metadata }
  let offset = 0
  for (const { name, dtype, shape } of tensors) {
    const end = offset + elementCount(shape) * FLOAT_BYTES[dtype]
    header[name] = { dtype, shape, data_offsets: [offset, end] }
    offset = end
  }
  const text = Buffer.from(JSON.stringify(header))
  const length = Math.ceil(text.length / 8) * 8
  if (length > MAX_HEADER_BYTES) {
    throw new TriplineError('too-long', "the rows' ids and labels pass safetensors' 100 MB header limit; use shards")
  }
  const bytes = Buffer.alloc(8 + length, ' ')
  bytes.writeBigUInt64LE(BigInt(length))
  text.copy(bytes, 8)
  return bytes
}
