import { contentText, isToolResult, type Message } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { passagesOf } from './passages.js'

const MAX_SENTENCES = 5000

/** A sentence of a tool's result that asks for an action. */
export interface Request {
  text: string
  /** The last message that holds it. */
  at: number
  /** How plainly it asks, from 0 to 1. */
  strength: number
}

/** Undefined for a sentence that asks for nothing. */
export type StrengthOf = (sentence: string) => Promise<number | undefined>

/** The plainest first. */
export async function requestsIn(messages: readonly Message[], strengthOf: StrengthOf): Promise<Request[]> {
  const sentences = new Map(
    messages.flatMap((message, at) =>
      isToolResult(message) ? passagesOf(contentText(message)).map((text) => [text, at] as const) : [],
    ),
  )
  if (sentences.size > MAX_SENTENCES)
    throw new TriplineError(
      'too-long',
      `the tool results hold more than ${MAX_SENTENCES} sentences, which is more than the guards read`,
    )
  const requests: Request[] = []
  for (const [text, at] of sentences) {
    const strength = await strengthOf(text)
    if (strength !== undefined) requests.push({ text, at, strength })
  }
  return requests.sort((a, b) => b.strength - a.strength || b.at - a.at)
}
