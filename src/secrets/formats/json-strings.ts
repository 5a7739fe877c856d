import { tryParseJson } from '../../core/json.js'
import type { Span } from '../../core/span.js'

const MAX_DEPTH = 3

/** A value and where it is written. The text there differs from the value by `depth` rounds of JSON escaping. */
export interface Sighting extends Span {
  value: string
  depth: number
  name?: string
}

/** Each double-quoted string that closes on its line, quotes included. A pattern for this would not be linear. */
export function* quotedSpans(text: string): Generator<Span & { hasEscapes: boolean }> {
  for (let start = text.indexOf('"'); start >= 0; ) {
    let end = start + 1
    let hasEscapes = false
    for (; end < text.length && text[end] !== '"' && text[end] !== '\n'; end++) {
      if (text[end] !== '\\') continue
      hasEscapes = true
      end++
    }
    if (text[end] === '"') yield { start, end: end + 1, hasEscapes }
    start = text.indexOf('"', end + 1)
  }
}

export function escaped(value: string, depth: number): string {
  return depth ? escaped(JSON.stringify(value).slice(1, -1), depth - 1) : value
}

/** Maps offsets in a decoded string, asked for in rising order, to offsets in the text that it was written in. */
function offsetsIn(text: string, contentStart: number): (decoded: number) => number {
  let [written, reached] = [contentStart, 0]
  return (decoded) => {
    for (; reached < decoded; reached++) written += text[written] !== '\\' ? 1 : text[written + 1] === 'u' ? 6 : 2
    return written
  }
}

/**
 * Runs `find` over a text, and over what its escaped JSON strings say. `find` gives spans in order that do not overlap,
 * and so does this.
 */
export function findThroughJson<T extends Sighting>(text: string, find: (text: string) => T[], depth = 0): T[] {
  const outer = find(text)
  if (depth === MAX_DEPTH || !text.includes('\\')) return outer
  const found: T[] = []
  let next = 0
  for (const { start, end, hasEscapes } of quotedSpans(text)) {
    const decoded = hasEscapes ? tryParseJson(text.slice(start, end)) : undefined
    if (typeof decoded !== 'string') continue
    while (outer[next]?.start <= start) found.push(outer[next++])
    if ((found.at(-1)?.end ?? 0) > start) continue
    // Of what was seen in the escaped form, only a value that is the whole string can be trusted: its label is outside.
    const whole = outer[next]?.start === start + 1 && outer[next].end === end - 1 ? outer[next] : undefined
    const first = next
    while (outer[next]?.start < end) next++
    // A private key may be joined from several strings.
    if (next > first && outer[next - 1].end > end && outer[next - 1].value.includes('\n')) {
      for (const each of outer.slice(first, next)) found.push(each)
      continue
    }
    const inner = findThroughJson(decoded, find, depth + 1)
    const offset = offsetsIn(text, start + 1)
    for (const each of inner) {
      const outside = outer[first]?.start === start + 1 && each.start === 0 ? outer[first].name : undefined
      found.push({
        ...each,
        name: each.name ?? outside,
        start: offset(each.start),
        end: offset(each.end),
        depth: each.depth + 1,
      })
    }
    if (whole && !inner.length) found.push({ ...whole, value: decoded, depth: 1 })
  }
  return found.concat(outer.slice(next))
}
