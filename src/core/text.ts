import { TriplineError } from './errors.js'

/** UTF-8, unless a byte order mark says UTF-16, which is how some Windows tools save text. */
export function encodingOf([first, second]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (first === 0xff && second === 0xfe) return 'utf-16le'
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8'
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
  // Valid UTF-8 too, so a search for secrets would find none in it and say nothing.
  ...[0, 1].map((at) => ({
    at,
    mark: '\0',
    kind: 'binary, or UTF-16 with no byte order mark; save the file as UTF-8',
  })),
]

/** Names the files that get passed for text, where the advice to save them as UTF-8 would mislead. */
export function refuseBinary(head: Uint8Array, name: string): void {
  const opening = String.fromCharCode(...head.subarray(0, 9))
  const found = BINARY_KINDS.find(({ at, mark }) => opening.startsWith(mark, at))
  if (found) throw new TriplineError('bad-input', `${name}: expected text, but it is ${found.kind}`)
}

/** Drops a byte order mark. */
export function decodeText(bytes: Uint8Array, name: string): string {
  refuseBinary(bytes, name)
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes)
  } catch {
    throw new TriplineError('bad-input', `${name}: ${NOT_UTF8}`)
  }
}

/** A long text's first `head` and last `tail` characters, joined by a line break. */
export function endsOf(text: string, head: number, tail: number): string {
  return text.length > head + tail ? `${text.slice(0, head)}\n${text.slice(-tail)}` : text
}
