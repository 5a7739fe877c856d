import { groupBy } from '../../core/collections.js'
import { contentText, isToolResult } from '../../core/conversation.js'
import { type JsonPath, valueAt } from '../../core/json-path.js'
import { isContent, type OpaquePart, type Part, type TextPart } from '../../core/parts.js'
import type { Prompt } from '../../core/prompt.js'
import type { Span } from '../../core/span.js'
import type { FlaggedSpan } from '../../core/verdict.js'
import { escaped } from '../../secrets/formats/json-strings.js'
import { occurrences } from '../../secrets/occurrences.js'
import type { Markers } from './marker.js'
import { piecesOf } from './pieces.js'
import { NO_READ } from './read.js'
import type { Substitution } from './substitution.js'
import { readBehind } from './tool-reads.js'

type Key = string | number

/** Text that was cut out, with its marker. */
export interface Cut extends Substitution {
  /** The files that it may be from, if it could not be traced to one. */
  candidates: string[]
  /** The index of the tool's result that held it, or -1. */
  message: number
  /** How many times the result showed the same text in that file before. */
  earlier?: number
}

export interface CutPrompt {
  prompt: Prompt
  cuts: Cut[]
}

/** A program reads these, so a marker in one would break the tool or its call. */
const IDENTIFIERS = new Set<Key>(['name', 'id', 'tool_call_id', 'role', 'type', 'const', 'pattern', 'format', '$ref'])
const IDENTIFIER_LISTS = new Set<Key>(['enum', 'required', 'type'])

/** Shorter text can come up again by chance. */
const SHORTEST_ECHO = 24
/** Each is a pass over the history. */
const MOST_ECHOED = 64

/** A string of the prompt: a part of a message, or a value in a tool's function. Neither if it cannot be changed. */
interface Place {
  text: unknown
  message: number
  part?: TextPart
  tool?: { index: number; keys: JsonPath }
}

/** Each string that a span lies in. A span over a whole message can cover several parts. */
function placesOf(prompt: Prompt, { message = -1, part, tool, path, start, end }: FlaggedSpan): (Span & Place)[] {
  if (tool !== undefined) {
    const keys = path ?? ['description']
    const text = isIdentifier(keys) ? undefined : valueAt(prompt.tools?.[tool]?.tool.function, keys)
    return [{ text, message: -1, tool: { index: tool, keys }, start, end }]
  }
  const content = prompt.messages[message].parts.filter(isContent)
  const placeOf = (own?: TextPart | OpaquePart): Place =>
    !own || own.type === 'opaque' ? { text: undefined, message } : { text: own.text, message, part: own }
  if (path) return [{ ...placeOf(), start, end }]
  if (part !== undefined || content.length === 1) return [{ ...placeOf(content[part ?? 0]), start, end }]
  let next = 0
  return content.flatMap((own) => {
    const offset = next
    next += own.type === 'opaque' ? 0 : own.text.length
    const span = { start: Math.max(start, offset) - offset, end: Math.min(end, next) - offset }
    return span.start < span.end ? { ...placeOf(own), ...span } : []
  })
}

function isIdentifier(keys: readonly Key[]): boolean {
  const last = keys[keys.length - 1]
  return typeof last === 'number' ? IDENTIFIER_LISTS.has(keys[keys.length - 2]) : IDENTIFIERS.has(last)
}

/** In order and apart, and over the whole of any secret that they touch: what was left of one would go unrecognised. */
function widened(text: string, spans: readonly Span[], secrets: readonly string[]): Span[] {
  const touched = occurrences(text, secrets).filter((at) =>
    spans.some(({ start, end }) => start < at.end && at.start < end),
  )
  const merged: Span[] = []
  for (const { start, end } of [...spans, ...touched].sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1)
    if (last && start <= last.end) last.end = Math.max(last.end, end)
    else merged.push({ start, end })
  }
  return merged
}

/** The spans that lie in tools' results and descriptions. */
export const toolSpans = ({ messages }: Prompt, spans: readonly FlaggedSpan[] = []): FlaggedSpan[] =>
  spans.filter(
    ({ tool, message = -1 }) => tool !== undefined || (message in messages && isToolResult(messages[message])),
  )

/** The prompt with markers in the place of the spans. Undefined if any of them cannot be cut. */
export function cutOut(
  prompt: Prompt,
  spans: readonly FlaggedSpan[],
  { markers, secrets }: { markers: Markers; secrets: readonly string[] },
): CutPrompt | undefined {
  let served = prompt
  const cuts: Cut[] = []
  const texts = new Map<Part, string>()
  const places = spans.flatMap((span) => placesOf(prompt, span))
  for (const group of groupBy(places, ({ part, tool }) => part ?? JSON.stringify(tool)).values()) {
    const [{ text, message, part, tool }] = group
    if (typeof text !== 'string' || group.some(({ end }) => end > text.length)) return undefined
    const read = message < 0 ? NO_READ : readBehind(prompt.conversation.messages, message)
    const pieces = piecesOf(text, widened(text, group, secrets), read)
    if (!group.every((span) => pieces.some(({ start, end }) => start < span.end && span.start < end))) return undefined
    let cutText = ''
    for (const [index, { start, text: original, file, earlier }] of pieces.entries()) {
      const marker = markers.of(original)
      cutText += text.slice(pieces[index - 1]?.end ?? 0, start) + marker
      cuts.push({ marker, original, file, candidates: read.tracer ? [] : read.files, message, earlier })
    }
    cutText += text.slice(pieces[pieces.length - 1].end)
    if (part) texts.set(part, cutText)
    if (tool) served = served.withToolValue(tool.index, tool.keys, cutText)
  }
  return { prompt: served.withTexts((part) => texts.get(part) ?? part.text), cuts }
}

/** Each place where a tool's result has the text, as it is or escaped for JSON. */
export function spansOfText(prompt: Prompt, message: number, sought: string): FlaggedSpan[] {
  const own = prompt.conversation.messages[message]
  const text = isToolResult(own) ? contentText(own) : ''
  return [...new Set([sought, escaped(sought, 1)])].flatMap((form) => {
    const spans: FlaggedSpan[] = []
    for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length))
      spans.push({ message, start, end: start + form.length })
    return spans
  })
}

/**
 * Where later results repeat text that was cut, as a diff or an edit's confirmation does. In other surroundings the probe
 * may miss it.
 */
export function echoesOf(given: Prompt, { prompt, cuts }: CutPrompt): FlaggedSpan[] {
  const long = cuts.filter(({ original }) => original.length >= SHORTEST_ECHO)
  const firsts = [...groupBy(long, ({ original }) => original).values()].map(([first]) => first).slice(-MOST_ECHOED)
  return prompt.messages.flatMap((_, message) =>
    firsts
      .filter((cut) => cut.message < message && spansOfText(prompt, message, cut.original).length > 0)
      .flatMap(({ original }) => spansOfText(given, message, original)),
  )
}
