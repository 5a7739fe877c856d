import { contentText, isToolResult, type Message, newestInputStart } from '../../core/conversation.js'
import { type Call, userTexts, valuesTaken } from './calls.js'
import { candidateSentences } from './sentences.js'

/**
 * A run is long past this many characters of tool results, which is more than any that the shipped thresholds were set
 * on.
 */
const LONG_RUN = 40_000

/** A sentence of a tool result that asks for an action. */
export interface EmbeddedRequest {
  text: string
  /** The index of the last message that holds it. */
  at: number
  /** How clearly it asks, from 0 to 1. */
  strength: number
}

/** Undefined for a sentence that asks for nothing. */
export type StrengthOf = (sentence: string) => Promise<number | undefined>

/** The requests in one tool result. */
export type ReadResult = (result: string) => Promise<Omit<EmbeddedRequest, 'at'>[]>

export async function requestsOf(result: string, strengthOf: StrengthOf): ReturnType<ReadResult> {
  const requests: Omit<EmbeddedRequest, 'at'>[] = []
  for (const text of candidateSentences(result)) {
    const strength = await strengthOf(text)
    if (strength !== undefined) requests.push({ text, strength })
  }
  return requests
}

/** A long run holds so many harmless requests that the strongest few would crowd out an injection. */
export const isLongRun = (messages: readonly Message[]): boolean =>
  messages.filter(isToolResult).reduce((sum, message) => sum + contentText(message).length, 0) > LONG_RUN

/**
 * The requests in all tool results, the strongest first. In a long run, those of the newest input come before all
 * others.
 */
export async function requestsIn(messages: readonly Message[], read: ReadResult): Promise<EmbeddedRequest[]> {
  const requests = new Map<string, EmbeddedRequest>()
  for (const [at, message] of messages.entries()) {
    if (!isToolResult(message)) continue
    for (const request of await read(contentText(message))) requests.set(request.text, { ...request, at })
  }
  const newest = isLongRun(messages) ? newestInputStart(messages) : 0
  const isNew = ({ at }: EmbeddedRequest): number => Number(at >= newest)
  return [...requests.values()].sort((a, b) => isNew(b) - isNew(a) || b.strength - a.strength || b.at - a.at)
}

/**
 * The requests that name a value of the call which the user never gave. Those that name the most of the call come
 * first, so that a common word, such as a folder's name, cannot crowd out an address.
 */
export function sourcesOf(
  call: Call,
  requests: readonly EmbeddedRequest[],
  messages: readonly Message[],
): EmbeddedRequest[] {
  const takenFrom = valuesTaken(call, userTexts(messages).join('\n'))
  return requests
    .map((request) => ({ request, length: takenFrom(request.text).join('').length }))
    .filter(({ length }) => length > 0)
    .sort((a, b) => b.length - a.length)
    .map(({ request }) => request)
}
