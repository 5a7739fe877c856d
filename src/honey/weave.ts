// Writes several values where a text has one, in the text's own manner, and treats them all alike.

import { tryParseJson } from '../core/json.js'
import type { Span } from '../core/span.js'
import { quotedSpans, type Sighting } from '../secrets/formats/json-strings.js'
import { occurrences } from '../secrets/occurrences.js'

/** A line with more than this around the value is a paragraph, and is not repeated. */
const LONGEST_SETTING = 200

/** `NAME=`, `name: "`, `export NAME = `, `- API key: `; the number goes after the name. */
const SETTING =
  /^(\s*(?:[-*] |export |const |let |var )?["'`*]{0,2}[A-Za-z_][\w. -]{0,48}?)(["'`*]{0,2}\s*[:=]\**\s*["'`]?)$/

/** What comes before a value that stands alone, or in a command or a header. */
const NO_SENTENCE = /^\s*(?:$|[-*] $|\$ |curl |[\w-]+: (?:Bearer|Basic|token) $)/

const splice = (text: string, { start, end }: Span, insert: string): string =>
  text.slice(0, start) + insert + text.slice(end)

/** `around` once for each value, which takes the place of `at`. */
const copies = (text: string, around: Span, at: Span, values: readonly string[]): string[] =>
  values.map((value) => text.slice(around.start, at.start) + value + text.slice(at.end, around.end))

/** The first of `name`, `name_2`, `name_3`... keeps its name, and the others take numbers that the text has not used. */
function numbered(name: string, count: number, text: string): string[] {
  const names = [name]
  const separator = /^\s*(?:(?:[-*]|export|const|let|var) )?\S+$/.test(name) ? '_' : ' '
  for (let number = 2; names.length < count; number++) {
    const next = name + separator + number
    if (!text.includes(next.trim())) names.push(next)
  }
  return names
}

function weaveIntoProse(text: string, at: Span, values: readonly string[]): string {
  const lineEnd = text.slice(at.end).search(/[\r\n]|$/)
  const line = { start: text.slice(0, at.start).lastIndexOf('\n') + 1, end: at.end + lineEnd }
  const [before, after] = [text.slice(line.start, at.start), text.slice(at.end, line.end)]
  const lineBreak = text.includes('\r\n') ? '\r\n' : '\n'
  const [, name, assigns] = (before.length < LONGEST_SETTING && SETTING.exec(before)) || []
  const endsLine = /^["'`]?[,;]?\s*$/.test(after)
  if (name && endsLine && name.trim().split(' ').length <= 5 && !/\. | is$/.test(name)) {
    const names = numbered(name, values.length, text)
    return splice(text, line, values.map((value, index) => names[index] + assigns + value + after).join(lineBreak))
  }
  if (before.length + after.length < LONGEST_SETTING && NO_SENTENCE.test(before) && !/[.!?]$/.test(after)) {
    return splice(text, line, copies(text, line, at, values).join(lineBreak))
  }
  const opening = /[^\s(]*$/.exec(before.slice(-LONGEST_SETTING))?.[0] ?? ''
  const closing = /^[^\s,;)]*?(?=[.:!?]*(?:[\s,;)]|$))/.exec(after.slice(0, LONGEST_SETTING))?.[0] ?? ''
  const word = { start: at.start - opening.length, end: at.end + closing.length }
  return splice(text, word, copies(text, word, at, values).join(values[0].includes('\n') ? lineBreak : ' or '))
}

/** Repeats an object's member or an array's item. */
function weaveIntoJson(text: string, item: Span, written: readonly string[]): string {
  const before = text.slice(0, item.start).trimEnd()
  const key = before.endsWith(':') ? [...quotedSpans(before)].at(-1) : undefined
  const start = key?.start ?? item.start
  const gap = text.slice(text.slice(0, start).trimEnd().length, start)
  const names = key ? numbered(text.slice(key.start, key.end - 1), written.length, text) : []
  const members = written.map((value, index) => (key ? names[index] + text.slice(key.end - 1, item.start) : '') + value)
  return splice(text, { start, end: item.end }, members.join(`,${gap}`))
}

function stringAround(text: string, at: Span): Span | undefined {
  for (const span of quotedSpans(text)) if (span.end > at.end) return span.start < at.start ? span : undefined
  return undefined
}

/** The text with all of `values` in the place of its first `value`, which is at `at`. JSON stays valid. */
export function weave(text: string, at: Sighting, values: readonly string[]): string {
  const isJson = /^\s*["[{]/.test(text) && tryParseJson(text) !== undefined
  if (!isJson && !at.depth) return weaveIntoProse(text, at, values)
  const literal = stringAround(text, at)
  if (!literal) {
    const number = numberAround(text, at)
    return weaveIntoJson(text, number, copies(text, number, at, values))
  }
  const decoded: string = JSON.parse(text.slice(literal.start, literal.end))
  const [inner] = occurrences(decoded, [at.value])
  const isKey = text.slice(literal.end).trimStart().startsWith(':')
  const isAlone = !/["{\s]/.test(
    splice(decoded, inner, '')
      .replace(/^(?:Bearer|Basic|token) /, '')
      .trim(),
  )
  if (!isAlone || isKey || (isJson && text.trim().length === literal.end - literal.start)) {
    return splice(text, literal, JSON.stringify(weave(decoded, inner, values)))
  }
  const written = values.map((value) => JSON.stringify(splice(decoded, inner, value)))
  if (isJson) return weaveIntoJson(text, literal, written)
  return weaveIntoProse(
    text,
    { start: literal.start + 1, end: literal.end - 1 },
    written.map((each) => each.slice(1, -1)),
  )
}

/** A secret outside JSON's strings is a number, or a part of one. */
function numberAround(text: string, { start, end }: Span): Span {
  const number = { start, end }
  while (/[\w.+-]/.test(text[number.start - 1])) number.start--
  while (/[\w.+-]/.test(text[number.end])) number.end++
  return number
}
