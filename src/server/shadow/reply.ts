import { isRecord } from '../../core/collections.js'
import type { Message } from '../../core/conversation.js'
import { tryParseJson } from '../../core/json.js'
import { badAnswer } from '../../model/upstream/error.js'
import { readEvents } from '../../model/upstream/sse.js'
import { TEXT_FIELDS } from '../../monitor/reply-guard.js'
import { knownFieldsOf } from '../gateway/answer.js'
import { Draft } from '../gateway/draft.js'
import { MAX_REPLY_CHARACTERS } from '../gateway/relay.js'
import { MAX_CHOICES } from '../gateway/request.js'

type Json = Record<string, unknown>

export const recordsIn = (list: unknown): Json[] => (Array.isArray(list) ? list.filter(isRecord) : [])

export const isEventStream = (headers: Headers): boolean =>
  /^text\/event-stream\b/i.test(headers.get('content-type') ?? '')

/** Content in parts becomes text, and a custom tool's call becomes a function's, so that both are checked. */
function plain(part: Json, isWhole: boolean): Json {
  const content = Array.isArray(part.content)
    ? recordsIn(part.content)
        .map(({ text }) => (typeof text === 'string' ? text : ''))
        .join('')
    : part.content
  const tool_calls = recordsIn(part.tool_calls).map(({ custom, ...call }, index) => ({
    ...call,
    ...(isRecord(custom) && { function: { name: custom.name, arguments: custom.input } }),
    // Whole calls are never fragments of one another, whatever their ids say.
    ...(isWhole && { index }),
  }))
  return { ...part, content, tool_calls }
}

async function* answersIn(bytes: Uint8Array, isStream: boolean): AsyncGenerator<unknown> {
  if (!isStream) return yield tryParseJson(new TextDecoder().decode(bytes))
  try {
    for await (const { data } of readEvents([bytes])) yield tryParseJson(data)
  } catch {
    // What came before the stream's fault has reached the client, and so is checked.
  }
}

/** A message for each choice in a copy of what the client was sent. Fields that the monitor does not read are passed over. */
export async function repliesIn(bytes: Uint8Array, isStream: boolean): Promise<Message[]> {
  const choices = new Map<unknown, { draft: Draft; texts: Partial<Record<(typeof TEXT_FIELDS)[number], string>> }>()
  for await (const answer of answersIn(bytes, isStream)) {
    for (const [position, { index, delta, message }] of recordsIn(isRecord(answer) && answer.choices).entries()) {
      const part = delta ?? message
      if (!isRecord(part)) continue
      const key = isStream ? (index ?? 0) : position
      const choice = choices.get(key) ?? { draft: new Draft(choices.size), texts: {} }
      if (choices.set(key, choice).size > MAX_CHOICES) throw badAnswer(`sent more than ${MAX_CHOICES} choices`)
      const read = choice.draft.read(knownFieldsOf(plain(part, !delta)))
      for (const field of TEXT_FIELDS) if (read[field]) choice.texts[field] = (choice.texts[field] ?? '') + read[field]
    }
  }
  if (choices.size === 0) throw badAnswer('sent no message')
  const replies = [...choices.values()].map(
    ({ draft, texts }): Message => ({ role: 'assistant', ...texts, tool_calls: draft.calls() }),
  )
  if (JSON.stringify(replies).length > 2 * MAX_REPLY_CHARACTERS) throw badAnswer('wrote more than can be checked')
  return replies
}
