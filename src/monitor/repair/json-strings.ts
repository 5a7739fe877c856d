import { tryParseJson } from '../../core/json.js'
import type { Span } from '../../core/span.js'
import { quotedSpans } from '../../secrets/formats/json-strings.js'

/** A string of a JSON text. The span leaves out its quotes. */
export interface JsonString extends Span {
  isKey: boolean
  /** The nearest key before it. */
  key: string | undefined
}

/** Undefined unless the text is a JSON object, array or string. */
export function jsonStringsIn(text: string): JsonString[] | undefined {
  if (!/^\s*[{["]/.test(text) || tryParseJson(text) === undefined) return undefined
  const colon = /\s*:/y
  let key: string | undefined
  return Array.from(quotedSpans(text), ({ start, end }) => {
    colon.lastIndex = end
    const isKey = colon.test(text)
    if (isKey) key = text.slice(start + 1, end - 1)
    return { start: start + 1, end: end - 1, isKey, key }
  })
}

export const decodedAt = (text: string, { start, end }: Span): string => JSON.parse(text.slice(start - 1, end + 1))

/** Where each character of the decoded string is written, and then where the string ends. */
export function writtenOffsets(text: string, { start, end }: Span): number[] {
  const offsets = []
  for (let at = start; at < end; at += text[at] !== '\\' ? 1 : text[at + 1] === 'u' ? 6 : 2) offsets.push(at)
  offsets.push(end)
  return offsets
}
