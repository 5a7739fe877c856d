// Messages of ordered parts: the one form that every protocol's requests and replies are read into.

import {
  argumentText,
  type ContentPart,
  type Message,
  type Role,
  type ToolCall,
  withArguments,
} from './conversation.js'
import { tryParseJson } from './json.js'
import type { JsonCursor } from './json-cursor.js'
import type { JsonEdit, JsonPath } from './json-path.js'

interface PlacedText {
  text: string
  /** Where it is in the original. Absent if the original does not hold it, as with a history that the upstream keeps. */
  path?: JsonPath
  /** What the original holds for a text, where that is not the text itself. */
  encode?(text: string): unknown
}

export interface TextPart extends PlacedText {
  type: 'text' | 'result' | 'reasoning' | 'refusal'
  /** For an item of a list of content: the item, in the chat format. */
  item?: ContentPart
}

/** Its text is its arguments, as JSON. */
export interface CallPart extends PlacedText {
  type: 'call'
  call: ToolCall
}

/** An image, a sound, a file or anything else that no detector reads. */
export interface OpaquePart {
  type: 'opaque'
  item: ContentPart
}

export type Part = TextPart | CallPart | OpaquePart

export interface PartedMessage {
  role: Role
  parts: Part[]
  name?: string
  /** For a tool's result: the call that it answers. */
  callId?: string
  /** The item of the original's list of messages that it ends with. */
  index?: number
}

export const isContent = (part: Part): part is TextPart | OpaquePart =>
  'item' in part || part.type === 'text' || part.type === 'result'

function contentOf(role: Role, parts: readonly (TextPart | OpaquePart)[]): Message['content'] {
  const [first] = parts
  if (!first) return role === 'assistant' ? undefined : []
  if (parts.length === 1 && first.type !== 'opaque' && !first.item) return first.text
  return parts.map((part) =>
    part.type === 'opaque'
      ? part.item
      : { type: 'text', ...part.item, [part.type === 'refusal' ? 'refusal' : 'text']: part.text },
  )
}

/** In OpenAI's chat format, which chat templates and detectors read. */
export function chatMessageOf({ role, parts, name, callId }: PartedMessage): Message {
  const joined = (type: Part['type']): string | undefined => {
    const own = parts.filter((part) => part.type === type && !isContent(part)) as TextPart[]
    return own.length > 0 ? own.map(({ text }) => text).join('') : undefined
  }
  const calls = parts.flatMap((part) => (part.type === 'call' ? withArguments(part.call, part.text) : []))
  const fields = {
    role,
    content: contentOf(role, parts.filter(isContent)),
    name,
    tool_calls: calls.length > 0 ? calls : undefined,
    tool_call_id: callId,
    reasoning_content: joined('reasoning'),
    refusal: joined('refusal'),
  }
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as unknown as Message
}

/** What gives a part another text in the original. */
export const editOf = ({ path, encode }: PlacedText, text: string): JsonEdit[] =>
  path ? [{ path, value: encode ? encode(text) : text }] : []

export const textPart = (type: TextPart['type'], at: JsonCursor, item?: ContentPart): TextPart => ({
  type,
  text: at.string(),
  path: at.path,
  ...(item && { item }),
})

export const opaquePart = (type: string): OpaquePart => ({ type: 'opaque', item: { type } })

/** `given` holds the arguments as JSON text or as a value. */
export function callPart(name: string, given: JsonCursor, labels: Pick<ToolCall, 'id' | 'type'> = {}): CallPart {
  const { value } = given
  const isText = typeof value === 'string' || value === undefined
  const text = isText ? value : JSON.stringify(value)
  const shown = isText || typeof value !== 'object' || Array.isArray(value) ? text : (value as Record<string, unknown>)
  const call = {
    ...(labels.id && { id: labels.id }),
    ...(labels.type && { type: labels.type }),
    function: { name, ...(shown !== undefined && { arguments: shown }) },
  }
  return { type: 'call', call, text: argumentText(call), path: given.path, ...(!isText && { encode: JSON.parse }) }
}

/** A custom tool takes free text. As the argument `input`, it is read like any other call's. */
export const wrapInput = (input: string): string => JSON.stringify({ input })
export const unwrapInput = (json: string): string => (tryParseJson(json) as { input?: string })?.input ?? ''

export function customCallPart(name: string, input: JsonCursor, id: string | undefined): CallPart {
  const text = wrapInput(input.optionalString() ?? '')
  const call = { id, type: 'function', function: { name, arguments: text } }
  return { type: 'call', call, text, path: input.path, encode: unwrapInput }
}
