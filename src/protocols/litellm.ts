// LiteLLM's generic guardrail. It sends a prompt, or all of a reply so far, and takes the texts back.

import { z } from 'zod'
import { partList, readChatPrompt, userMessage } from '../core/chat-format.js'
import type { Message } from '../core/conversation.js'
import { JsonCursor } from '../core/json-cursor.js'
import type { Json } from '../core/json-path.js'
import { callPart, opaquePart, type PartedMessage, textPart } from '../core/parts.js'
import { Prompt } from '../core/prompt.js'
import type { Piece } from '../monitor/relay/codec.js'
import { MAX_CHOICES } from '../monitor/relay/draft.js'
import { opaquePiece, textPiece } from './protocol.js'

const list = z.array(z.unknown()).nullish()

// `additional_provider_specific_params` and `request_headers` are left unread, since the end user can set them.
export const guardrailRequest = z.object({
  input_type: z.enum(['request', 'response']),
  texts: list,
  images: list,
  structured_messages: list,
  tools: list,
  tool_calls: list,
  litellm_call_id: z.string().nullish(),
  litellm_trace_id: z.string().nullish(),
  request_data: z
    .object({ user_api_key_hash: z.string().nullish(), user_api_key_end_user_id: z.string().nullish() })
    .nullish(),
})
export type GuardrailRequest = z.infer<typeof guardrailRequest>

export interface GuardrailAnswer {
  action: 'NONE' | 'BLOCKED' | 'GUARDRAIL_INTERVENED'
  blocked_reason?: string
  texts?: unknown[]
  structured_messages?: unknown[]
  tool_calls?: unknown[]
  stream_holdback_chars?: number[]
}

export function readGuardrailPrompt({ texts, images, structured_messages, tools }: GuardrailRequest): Prompt {
  if (structured_messages?.length) return readChatPrompt({ structured_messages, tools }, 'structured_messages')
  const body = { texts }
  // Images that come without messages get one of their own, so that they are listed or refused too.
  const messages: PartedMessage[] = [
    ...(images?.length ? [{ role: 'user' as const, parts: images.map(() => opaquePart('image')) }] : []),
    ...partList(new JsonCursor(body).at('texts')).map((text) => ({
      role: 'user' as const,
      parts: [textPart('text', text)],
    })),
  ]
  return new Prompt({ body, path: [], userMessage }, messages)
}

/** In LiteLLM's order: each string content, and each part's text. */
const textsOf = (messages: Message[]): string[] =>
  messages.flatMap(({ content }) =>
    Array.isArray(content) ? content.flatMap(({ text }) => text ?? []) : (content ?? []),
  )

/** The answer that has LiteLLM send `served`, a prompt from `readGuardrailPrompt` as it was patched. */
export function servingAnswer(given: Prompt, served: Json): GuardrailAnswer {
  if (served === given.source.body) return { action: 'NONE' }
  const structured_messages = served.structured_messages as Message[] | undefined
  if (!structured_messages) return { action: 'GUARDRAIL_INTERVENED', texts: served.texts as string[] }
  return { action: 'GUARDRAIL_INTERVENED', texts: textsOf(structured_messages), structured_messages }
}

export const guardrailReply = ({ texts, tool_calls, images }: GuardrailRequest): Json => ({ texts, tool_calls, images })

/** A choice for each text, with the calls in the first. */
export function readGuardrailReply(reply: Json): Piece[] {
  const root = new JsonCursor(reply)
  const texts = partList(root.at('texts')).map((text, choice) => textPiece('text', text, '', { choice }))
  if (texts.length > MAX_CHOICES) root.at('texts').fail(`expected at most ${MAX_CHOICES}`)
  const calls = partList(root.at('tool_calls')).map((call, index): Piece => {
    const name = call.at('function').at('name').string()
    return { ...callPart(name, call.at('function').at('arguments')), name, id: call.at('id').id(), block: `${index}` }
  })
  return [...texts.flat(), ...calls, ...opaquePiece(root.at('images'))]
}
