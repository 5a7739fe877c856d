import { escaped, findThroughJson, type Sighting } from './formats/json-strings.js'

const isWordCharacter = (character = ''): boolean => /[\p{L}\p{N}]/u.test(character)

function wholeOccurrences(text: string, values: readonly string[]): Sighting[] {
  const found: Sighting[] = []
  for (const value of values) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      const end = start + value.length
      const followsEscape = /(?:\\[nrt]|%[\dA-F]{2})$/.test(text.slice(Math.max(0, start - 3), start))
      const startsWord = !isWordCharacter(text[start - 1]) || followsEscape
      if (startsWord && !isWordCharacter(text[end])) found.push({ start, end, value, depth: 0 })
    }
  }
  return found.sort((a, b) => a.start - b.start).filter(({ start }, index) => !(found[index - 1]?.end > start))
}

/** Where any of the values stands in the text, JSON-escaped or not, and not as part of a longer word. */
export function occurrences(text: string, values: readonly string[]): Sighting[] {
  return findThroughJson(text, (layer) => wholeOccurrences(layer, values))
}

/** The text with `value` in the place of each of `found`. */
export function replaceEach(text: string, found: readonly Sighting[], value: string): string {
  const pieces = found.map((at, index) => text.slice(found[index - 1]?.end ?? 0, at.start) + escaped(value, at.depth))
  return pieces.join('') + text.slice(found.at(-1)?.end ?? 0)
}
