import { isUtf8 } from 'node:buffer'
import { TriplineError } from './errors.js'

/** Windows tools save UTF-16, with or without a byte order mark. Our formats all open with ASCII. */
export function utf16Encoding(head: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  if ((head[0] === 0xff && head[1] === 0xfe) || (head[0] !== 0 && head[1] === 0)) return 'utf-16le'
  if ((head[0] === 0xfe && head[1] === 0xff) || (head[0] === 0 && head[1] > 0)) return 'utf-16be'
  return undefined
}

export const NOT_UTF8 = 'not valid UTF-8; save the file as UTF-8'

const BINARY_KINDS = [
  { at: 0, mark: '\x1f\x8b', kind: 'a gzip file; unpack it first' },
  {
    at: 0,
    mark: 'PK\x03\x04',
    kind: 'a zip file, such as an Excel workbook; unpack it, or save the sheet as CSV UTF-8',
  },
  { at: 0, mark: 'PAR1\x15', kind: 'a Parquet file; convert it to JSON Lines' },
  { at: 4, mark: '\0\0\0\0{', kind: 'a safetensors file' },
]

/** Names the files that get passed for text, where the advice to save them as UTF-8 would mislead. */
export function refuseBinary(head: Uint8Array, name: string): void {
  const opening = String.fromCharCode(...head.subarray(0, 9))
  const found = BINARY_KINDS.find(({ at, mark }) => opening.startsWith(mark, at))
  if (found) throw new TriplineError('bad-input', `${name}: expected text, but it is ${found.kind}`)
}

/** Drops a byte order mark. Never guesses a legacy code page: a wrong guess would change the text. */
export function decodeText(bytes: Uint8Array, name: string): string {
  refuseBinary(bytes, name)
  const encoding = utf16Encoding(bytes)
  if (!encoding && !isUtf8(bytes)) throw new TriplineError('bad-input', `${name}: ${NOT_UTF8}`)
  return new TextDecoder(encoding).decode(bytes)
}

/** A long text's first `head` and last `tail` characters, joined by a line break. */
export function endsOf(text: string, head: number, tail: number): string {
  return text.length > head + tail ? `${text.slice(0, head)}\n${text.slice(-tail)}` : text
}
