import { promisify } from 'node:util'
import { brotliDecompress, constants, unzip } from 'node:zlib'
import { HttpError } from '../errors.js'

const READABLE = /^\s*(?:identity|gzip|deflate|br)\s*(?:;|$)/i

export const isReadableCoding = (coding: string): boolean => READABLE.test(coding)

/** A body without its `Content-Encoding`. One that was cut short gives what it has. */
export async function decompressed(bytes: Uint8Array, given: string | undefined, most: number): Promise<Uint8Array> {
  const coding = given?.trim().toLowerCase() || 'identity'
  if (coding === 'identity') return bytes
  try {
    return coding === 'br'
      ? await promisify(brotliDecompress)(bytes, {
          maxOutputLength: most,
          finishFlush: constants.BROTLI_OPERATION_FLUSH,
        })
      : await promisify(unzip)(bytes, { maxOutputLength: most, finishFlush: constants.Z_SYNC_FLUSH })
  } catch (error) {
    if (error instanceof RangeError) throw new HttpError(413, 'too-long', `the body unpacks to over ${most} bytes`)
    throw new HttpError(415, 'unsupported', 'the body is not in gzip, deflate or Brotli')
  }
}
