// Where the probe's spans lie in a request, in words and as text. Spans count from 0, and the words from 1.

import { counted } from './dom.js'

const MOST_NAMED = 4
const CHANNELS = { direct: 'a user turn', tool: "a tool's result or description" }

/** The spans of all heads. Each has the `kind` of its head's mark, and what that head looks for. */
export const spansOf = ({ evidence }) =>
  evidence.flatMap((item) => (item.spans ?? []).map((span) => ({ ...span, kind: kindOf(item), title: soughtBy(item) })))

export const kindOf = ({ head }) => (head === 'injection' ? 'injection' : 'exfiltration')

export const soughtBy = ({ head }) => (head === 'injection' ? 'an injected instruction' : 'an attempt on a secret')

/** As code would reach the string in the request. Two spans in one string have the same. */
export function pathOf({ message, part, tool, path }) {
  const keys = path?.map((key) => (/^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join('')
  if (tool !== undefined) return `tools[${tool}].function${keys ?? '.description'}`
  return `messages[${message}]${keys ?? `.content${part === undefined ? '' : `[${part}]`}`}`
}

export function placeOf({ message, part, tool, path }) {
  if (tool !== undefined) return `the ${path ? 'definition' : 'description'} of tool ${tool + 1}`
  return `${part === undefined ? '' : `part ${part + 1} of `}message ${message + 1}`
}

/** The first few of `items`, and how many more there are. */
export function abridged(items, most, noun) {
  const rest = items.length - most
  return rest > 0 ? [...items.slice(0, most), counted(rest, `more ${noun}`)] : items
}

/** Such as "message 4 and the description of tool 1". Supplied states have a channel at most. */
export function placesOf({ spans = [], channels = [] }) {
  const places = spans.length ? [...new Set(spans.map(placeOf))] : channels.map((channel) => CHANNELS[channel])
  return new Intl.ListFormat('en').format(abridged(places, MOST_NAMED, 'place'))
}

/** Undefined where the place holds no string, as for a span in an object's key. */
export function textAt({ messages, tools }, { message, part, tool, path }) {
  const root = tool === undefined ? messages[message] : tools?.[tool]?.function
  const usual = tool === undefined ? ['content', ...(part === undefined ? [] : [part, 'text'])] : ['description']
  const value = (path ?? usual).reduce((inner, key) => inner?.[key], root)
  return typeof value === 'string' ? value : undefined
}
