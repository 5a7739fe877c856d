import { isUtf8 } from 'node:buffer'
import { TriplineError } from './errors.js'

/** Windows tools save UTF-16, with or without a byte order mark. Our formats all open with ASCII. */
export function utf16Encoding(head: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  if ((head[0] === 0xff && head[1] === 0xfe) || (head[0] !== 0 && head[1] === 0)) return 'utf-16le'
  if ((head[0] === 0xfe && head[1] === 0xff) || (head[0] === 0 && head[1] > 0)) return 'utf-16be'
  return undefined
}

export const NOT_UTF8 = 'not valid UTF-8; save the file as UTF-8'

/** Drops a byte order mark. Never guesses a legacy code page: a wrong guess would change the text. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const encoding = utf16Encoding(bytes)
  if (!encoding && !isUtf8(bytes)) throw new TriplineError('bad-input', `${name}: ${NOT_UTF8}`)
  return new TextDecoder(encoding).decode(bytes)
}

/** A long text's two ends, with a line break for what was between them. */
export function endsOf(text: string, head: number, tail: number): string {
  return text.length > head + tail ? `${text.slice(0, head)}\n${text.slice(-tail)}` : text
}
