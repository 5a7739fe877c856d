import type { z } from 'zod'
import { type ErrorCode, messageOf, TriplineError } from './errors.js'
import { describePath } from './json-path.js'

export const MAX_NESTING = 64

/** The engine's own message quotes the input, which may hold a secret, so only the position is kept. */
export function describeSyntaxError(error: unknown, text: string): string {
  const position = /at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(messageOf(error))?.[1]
  return position === undefined ? 'not valid JSON' : describePosition(Number(position), text)
}

function describePosition(position: number, text: string): string {
  if (position >= text.trimEnd().length) return 'not valid JSON: it ends early'
  // Counted and not split, since a text of nothing but line breaks would fill the memory.
  let line = 1
  for (let at = 0; at < position; at++) if (text.charCodeAt(at) === 10) line++
  const column = `column ${position - text.slice(0, position).lastIndexOf('\n')}`
  return `not valid JSON at ${text.includes('\n') ? `line ${line}, ${column}` : column}`
}

function syntaxErrorIn(text: string): unknown {
  try {
    JSON.parse(text)
    return undefined
  } catch (error) {
    return error
  }
}

/**
 * What is wrong with a whole file that is not JSON. The engine gives no position for a stray word, such as Python's
 * `NaN` or `None`, so that is found by bisection: too slow for a request, but a long file cannot be mended without it.
 */
export function describeBrokenDocument(text: string): string {
  const isStray = (error: unknown): boolean => messageOf(error).endsWith(' is not valid JSON')
  const error = syntaxErrorIn(text)
  if (!isStray(error)) return describeSyntaxError(error, text)
  let [sound, broken] = [0, text.length]
  while (broken - sound > 1) {
    const middle = Math.floor((sound + broken) / 2)
    if (isStray(syntaxErrorIn(text.slice(0, middle)))) broken = middle
    else sound = middle
  }
  return describePosition(sound, text)
}

export function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    throw new TriplineError('bad-input', `${name}: ${describeSyntaxError(error, text)}`)
  }
}

/** A request's strings may be JSON too, such as a call's arguments, and with more values would fill the memory. */
const MOST_INNER_VALUES = 2 ** 21

/** Counts what may open a value, in strings too. */
function hasMoreValues(text: string, most: number): boolean {
  let count = 0
  for (const mark of text.length > most ? '{[,' : '')
    for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) if (++count > most) return true
  return false
}

/** Undefined, which JSON cannot express, stands for text that is not JSON, or that has too many values. */
export function tryParseJson(text: string, mostValues = MOST_INNER_VALUES): unknown {
  if (hasMoreValues(text, mostValues)) return undefined
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

export function nestsTooDeep(value: unknown, levelsLeft = MAX_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return false
  const items = Array.isArray(value) ? value : Object.values(value)
  return levelsLeft === 0 || items.some((item) => nestsTooDeep(item, levelsLeft - 1))
}

/** Names the first field that is wrong, and never its value. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, name: string, code: ErrorCode = 'bad-input'): T {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  const [issue] = result.error.issues
  const cause = issue.message
    .replace(/^Invalid (input|option): /, '')
    .replace(/, received undefined$/, ', but it is missing')
  throw new TriplineError(code, [name, describePath(issue.path), cause].filter(Boolean).join(': '))
}
