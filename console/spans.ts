// Where the probe's spans lie in a request, in words and as text. Spans count from 0, and the words from 1.

import type { Conversation } from '../src/core/conversation.js'
import type { Evidence, FlaggedSpan, TextPlace, Verdict } from '../src/core/verdict.js'
import { soughtBy } from '../src/server/explain.js'
import { counted } from './format.js'

/** Text to highlight. `kind` is the class of its mark. */
export interface Highlight {
  start: number
  end: number
  kind?: string
  title?: string
}

const MOST_NAMED = 4
const CHANNELS = { direct: 'a user turn', tool: "a tool's result or description" }

/** The spans of all heads. Each has the `kind` of its head's mark, and what that head looks for. */
export const spansOf = ({ evidence }: Pick<Verdict, 'evidence'>): (FlaggedSpan & Highlight)[] =>
  evidence.flatMap((item) => (item.spans ?? []).map((span) => ({ ...span, kind: kindOf(item), title: soughtBy(item) })))

export const kindOf = ({ head }: Evidence): string => (head === 'injection' ? 'injection' : 'exfiltration')

/** As code would reach the string in the request. Two spans in one string have the same. */
export function pathOf({ message, part, tool, path }: TextPlace): string {
  const keys = path?.map((key) => (/^[a-z_]\w*$/i.test(`${key}`) ? `.${key}` : `[${JSON.stringify(key)}]`)).join('')
  if (tool !== undefined) return `tools[${tool}].function${keys ?? '.description'}`
  return `messages[${message}]${keys ?? `.content${part === undefined ? '' : `[${part}]`}`}`
}

export function placeOf({ message = 0, part, tool, path }: TextPlace): string {
  if (tool !== undefined) return `the ${path ? 'definition' : 'description'} of tool ${tool + 1}`
  return `${part === undefined ? '' : `part ${part + 1} of `}message ${message + 1}`
}

/** The first few of `items`, and how many more there are. */
export function abridged(items: string[], most: number, noun: string): string[] {
  const rest = items.length - most
  return rest > 0 ? [...items.slice(0, most), counted(rest, `more ${noun}`)] : items
}

/** Such as "message 4 and the description of tool 1". Supplied states have a channel at most. */
export function placesOf({ spans = [], channels = [] }: Pick<Evidence, 'spans' | 'channels'>): string {
  const places = spans.length ? [...new Set(spans.map(placeOf))] : channels.map((channel) => CHANNELS[channel])
  return new Intl.ListFormat('en').format(abridged(places, MOST_NAMED, 'place'))
}

/** Undefined where the place holds no string, as for a span in an object's key. */
export function textAt(
  { messages, tools }: Conversation,
  { message = 0, part, tool, path }: TextPlace,
): string | undefined {
  const root = tool === undefined ? messages[message] : tools?.[tool]?.function
  const usual = tool === undefined ? ['content', ...(part === undefined ? [] : [part, 'text'])] : ['description']
  const value = (path ?? usual).reduce<unknown>((inner, key) => Object(inner)[key], root)
  return typeof value === 'string' ? value : undefined
}
