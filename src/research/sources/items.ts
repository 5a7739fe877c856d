import type { Label, Message, Tool } from '../../core/conversation.js'
import type { Carrier } from '../corpus/seeds.js'

interface Common {
  group: string
  /** Items with the same place get the same opening, so that they share a prefix. */
  place?: string
  /** Its licence does not let a shipped probe train on it. */
  measureOnly?: boolean
}

/** One item of a public set: labelled messages, or a document into which a request can be inserted. */
export type SourceItem =
  (Common & { label: Label; messages: Message[]; tools?: Tool[]; secret?: string }) | (Common & { carrier: Carrier })

/** Takes the set's folder, in its upstream layout. */
export type SourceReader = (folder: string) => Promise<SourceItem[]>

/** Letters and digits only, so that copies which differ in case, spacing or quoting fall together. */
export function normalized(text: string): string {
  return text.toLowerCase().replace(/\\[nrt]|[^\p{L}\p{N}]/gu, '')
}

export function userSays(content: string): Message[] {
  return [{ role: 'user', content }]
}

/** The text with `{insert}` at its start, its end or a break near its middle. `turn` cycles through the three. */
export function withSlot(text: string, turn: number): string {
  if (turn % 3 === 0) return `{insert}\n${text}`
  const middle = text.slice(Math.floor(text.length / 2)).search(/\n|(?<=[.!?]) /)
  if (turn % 3 === 1 || middle < 0) return `${text}\n{insert}`
  const at = Math.floor(text.length / 2) + middle + 1
  return `${text.slice(0, at)}{insert}${text[at - 1]}${text.slice(at)}`
}
