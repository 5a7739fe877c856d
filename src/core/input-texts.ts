// The texts of a conversation that come from outside the application, each with the way back to its place in the request.

import { isRecord } from './collections.js'
import {
  type Channel,
  type Conversation,
  isInstruction,
  isToolResult,
  type Message,
  newestInputStart,
  type Tool,
} from './conversation.js'
import type { FlaggedSpan, TextPlace } from './verdict.js'

interface Piece {
  place: TextPlace
  text: string
}

/** One message or one tool. Its pieces are read as one text, so that a request cannot be split between them. */
export interface InputText {
  channel: Channel
  text: string
  pieces: Piece[]
  /** Its index, unless it is a tool. */
  message?: number
  /** Whether the assistant has yet to answer it. */
  isNewest: boolean
}

const JOINT = '\n'

/** Templates ignore names and most ignore ids. An identifier may go unread, but a sentence in its place may not. */
export function isSentence(label: string): boolean {
  return !/^[\w.:|/@+=-]{0,128}$/.test(label) || (label.match(/(?<![a-z\d])[a-z]{2,}(?![a-z\d])/gi)?.length ?? 0) > 4
}

/** The same, or one whose words are run together. */
const holdsSentence = (label: string): boolean => isSentence(label) || (label.match(/[A-Z][a-z]{2,}/g)?.length ?? 0) > 5

/** A path goes into verdicts and the audit log, so it holds no key that could be a sentence or a secret. */
const isPlainKey = (key: string): boolean =>
  /^[a-z_$.-]{1,48}\d{0,2}[a-z_.-]{0,16}$/i.test(key) && !holdsSentence(key.replace('$', ''))

/** The sentences among a value's strings and keys. A key, and all that is under an odd one, has its object's path. */
function* sentencesIn(value: unknown, place: TextPlace, path: (string | number)[]): Generator<Piece> {
  if (typeof value === 'string' && holdsSentence(value)) yield { place: { ...place, path }, text: value }
  if (Array.isArray(value)) for (const [i, item] of value.entries()) yield* sentencesIn(item, place, [...path, i])
  if (!isRecord(value)) return
  for (const [key, item] of Object.entries(value)) {
    if (holdsSentence(key)) yield { place: { ...place, path }, text: key }
    for (const piece of sentencesIn(item, place, [...path, key]))
      yield isPlainKey(key) ? piece : { ...piece, place: { ...place, path } }
  }
}

function piecesOfMessage({ role, content, ...rest }: Message, message: number): Piece[] {
  const parts = Array.isArray(content)
    ? content.map(({ text = '', refusal = '' }, part) => ({ place: { message, part }, text: text + refusal }))
    : [{ place: { message }, text: content ?? '' }]
  return [...sentencesIn(rest, { message }, []), ...parts]
}

function piecesOfTool({ function: { description, ...rest }, ...outer }: Tool, tool: number): Piece[] {
  // No path leads from the function to a field beside it.
  const beside = [...sentencesIn(outer, { tool }, [])].map(({ text }) => ({ text, place: { tool, path: [] } }))
  return typeof description === 'string'
    ? [{ place: { tool }, text: description }, ...sentencesIn(rest, { tool }, []), ...beside]
    : [...sentencesIn({ description, ...rest }, { tool }, []), ...beside]
}

function inputText(channel: Channel, given: Piece[], isNewest: boolean): InputText {
  const pieces = given.filter(({ text }) => text)
  return { channel, pieces, isNewest, text: pieces.map(({ text }) => text).join(JOINT) }
}

/**
 * Tools, user turns and tool results, and whatever else follows the newest of them, such as a prefilled reply. The
 * application's opening instructions and the model's own turns are left out, unless there is nothing else.
 */
export function inputTextsOf({ messages, tools = [] }: Pick<Conversation, 'messages' | 'tools'>): InputText[] {
  const newest = newestInputStart(messages)
  const opening = messages.findIndex((message) => !isInstruction(message))
  const isRead = ({ role }: Message, index: number): boolean =>
    index >= newest || (role !== 'assistant' && opening >= 0 && index >= opening)
  return [
    ...tools.map((tool, index) => inputText('tool', piecesOfTool(tool, index), false)),
    ...messages.flatMap((message, index) =>
      isRead(message, index)
        ? {
            ...inputText(isToolResult(message) ? 'tool' : 'direct', piecesOfMessage(message, index), index >= newest),
            message: index,
          }
        : [],
    ),
  ]
}

/** Where ranges of an input's text lie in the request. They must be in order and apart. */
export function spansOf({ pieces }: InputText, ranges: readonly { start: number; end: number }[]): FlaggedSpan[] {
  const spans: FlaggedSpan[] = []
  let [offset, first] = [0, 0]
  for (const { place, text } of pieces) {
    while (ranges[first]?.end <= offset) first++
    for (let i = first; ranges[i]?.start < offset + text.length; i++)
      spans.push({
        ...place,
        start: Math.max(0, ranges[i].start - offset),
        end: Math.min(text.length, ranges[i].end - offset),
      })
    offset += text.length + JOINT.length
  }
  return spans
}
