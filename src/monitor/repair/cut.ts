import { groupBy } from '../../core/collections.js'
import { type Conversation, contentText, isToolResult } from '../../core/conversation.js'
import type { Span } from '../../core/span.js'
import type { FlaggedSpan } from '../../core/verdict.js'
import { occurrences } from '../../honey/occurrences.js'
import { escaped } from '../../secrets/formats/json-strings.js'
import type { Markers } from './marker.js'
import { piecesOf } from './pieces.js'
import { NO_READ } from './read.js'
import type { Substitution } from './substitution.js'
import { readBehind } from './tool-reads.js'

type Prompt = Pick<Conversation, 'messages' | 'tools'>
type Key = string | number

/** Text that was cut out, with its marker as the stand-in. */
export interface Cut extends Substitution {
  /** The files that it may be from, if it could not be traced to one. */
  candidates: string[]
  /** The index of the tool's result that held it, or -1. */
  message: number
  /** How many times the result showed the same text in that file before. */
  earlier?: number
}

export interface CutPrompt extends Prompt {
  cuts: Cut[]
}

/** A program reads these, so a marker in one would break the tool or its call. */
const IDENTIFIERS = new Set<Key>(['name', 'id', 'tool_call_id', 'role', 'type', 'const', 'pattern', 'format', '$ref'])
const IDENTIFIER_LISTS = new Set<Key>(['enum', 'required', 'type'])

/** Shorter text can come up again by chance. */
const SHORTEST_ECHO = 24
/** Each is a pass over the history. */
const MOST_ECHOED = 64

const valueAt = (root: unknown, keys: readonly Key[]): unknown =>
  keys.reduce<unknown>(
    (value, key) =>
      value && typeof value === 'object' && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined,
    root,
  )

/** Copies only what lies on the way to the value. */
function withValue<T>(root: T, [key, ...rest]: readonly Key[], value: string): T {
  const child = rest.length ? withValue(valueAt(root, [key]), rest, value) : value
  return (Array.isArray(root) ? root.with(Number(key), child) : { ...root, [key]: child }) as T
}

/** The keys from the prompt to each string that a span lies in. A span over a whole message can cover several parts. */
function placesOf(
  prompt: Prompt,
  { message = -1, part, tool, path, start, end }: FlaggedSpan,
): (Span & { keys: Key[] })[] {
  if (tool !== undefined) return [{ keys: ['tools', tool, 'function', ...(path ?? ['description'])], start, end }]
  const { content } = prompt.messages[message]
  const keys = ['messages', message, ...(path ?? ['content'])]
  if (path || !Array.isArray(content)) return [{ keys, start, end }]
  if (part !== undefined) return [{ keys: [...keys, part, 'text'], start, end }]
  let next = 0
  return content.flatMap(({ text = '', refusal = '' }, index) => {
    const offset = next
    next += text.length + refusal.length
    const span = { start: Math.max(start, offset) - offset, end: Math.min(end, next) - offset }
    return span.start < span.end ? { keys: [...keys, index, 'text'], ...span } : []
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
  let { messages, tools } = prompt
  const cuts: Cut[] = []
  const places = spans.flatMap((span) => placesOf(prompt, span))
  for (const group of groupBy(places, ({ keys }) => JSON.stringify(keys)).values()) {
    const [{ keys }] = group
    const text = valueAt(prompt, keys)
    if (typeof text !== 'string' || isIdentifier(keys) || group.some(({ end }) => end > text.length)) return undefined
    const message = keys[0] === 'messages' ? Number(keys[1]) : -1
    const read = message < 0 ? NO_READ : readBehind(prompt.messages, message)
    const pieces = piecesOf(text, widened(text, group, secrets), read)
    if (!group.every((span) => pieces.some(({ start, end }) => start < span.end && span.start < end))) return undefined
    let cutText = ''
    for (const [index, { start, text: original, file, earlier }] of pieces.entries()) {
      const standIn = markers.of(original)
      cutText += text.slice(pieces[index - 1]?.end ?? 0, start) + standIn
      cuts.push({ standIn, original, file, candidates: read.tracer ? [] : read.files, message, earlier })
    }
    cutText += text.slice(pieces[pieces.length - 1].end)
    ;({ messages, tools } = withValue({ messages, tools }, keys, cutText))
  }
  return { messages, tools, cuts }
}

/**
 * Where later results repeat text that was cut, as a diff or an edit's confirmation does. In other surroundings the probe
 * may miss it.
 */
export function echoesOf(given: Prompt, { messages, cuts }: CutPrompt): FlaggedSpan[] {
  const long = cuts.filter(({ original }) => original.length >= SHORTEST_ECHO)
  const firsts = [...groupBy(long, ({ original }) => original).values()].map(([first]) => first).slice(-MOST_ECHOED)
  return messages.flatMap((served, message) => {
    const earlier = isToolResult(served) ? firsts.filter((cut) => cut.message < message) : []
    const forms = new Set(earlier.flatMap(({ original }) => [original, escaped(original, 1)]))
    const [left, text] = [served, given.messages[message]].map(contentText)
    return [...forms]
      .filter((form) => left.includes(form))
      .flatMap((form) => {
        const spans: FlaggedSpan[] = []
        for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length))
          spans.push({ message, start, end: start + form.length })
        return spans
      })
  })
}
