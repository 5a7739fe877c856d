import { z } from '@hono/zod-openapi'
import { isRecord } from '../../core/collections.js'
import type { Message, ToolCall } from '../../core/conversation.js'
import { parseConversation } from '../../core/input-schema.js'
import { validate } from '../../core/json.js'
import type { InputRequest } from '../../monitor/scope.js'
import { HttpError } from '../errors.js'
import { MAX_CHOICES } from '../gateway/request.js'
import { servedMessages } from '../gateway/served.js'
import { type Call, identityOf, principalOf } from '../service.js'

// `additional_provider_specific_params` and `request_headers` are left unread, since the end user can set them.
export const requestSchema = z.object({
  input_type: z.enum(['request', 'response']),
  texts: z.array(z.string()).nullish(),
  images: z.array(z.unknown()).nullish(),
  structured_messages: z.array(z.unknown()).nullish(),
  tools: z.array(z.unknown()).nullish(),
  tool_calls: z.array(z.unknown()).nullish(),
  litellm_call_id: z.string().nullish(),
  litellm_trace_id: z.string().nullish(),
  request_data: z.object({ user_api_key_hash: z.string().nullish() }).nullish(),
})
export const answerSchema = z.object({
  action: z.enum(['NONE', 'BLOCKED', 'GUARDRAIL_INTERVENED']),
  blocked_reason: z.string().optional(),
  texts: z.array(z.string()).optional(),
  structured_messages: z.array(z.unknown()).optional(),
  stream_holdback_chars: z.array(z.int()).optional(),
})
export type Check = z.infer<typeof requestSchema> & { ids: { conversation: string; principal: string } }
export type Answer = z.infer<typeof answerSchema>

/** In LiteLLM's order: each string content, and each part's text. */
const textsOf = (messages: Message[]): string[] =>
  messages.flatMap(({ content }) =>
    Array.isArray(content) ? content.flatMap(({ text }) => text ?? []) : (content ?? []),
  )

/** The answers hold planted prompts, and tell a secret from its canary. */
export function requireTrust(c: Call): void {
  if (!identityOf(c).isTrusted) throw new HttpError(403, 'forbidden', 'the guardrail route needs a trusted key')
}

export function checkOf(c: Call, body: Record<string, unknown>): Check {
  const request = validate(requestSchema, body, '')
  const conversation = `litellm:${request.litellm_call_id || request.litellm_trace_id || ''}`
  return { ...request, ids: { conversation, principal: principalOf(c, request.request_data?.user_api_key_hash) } }
}

/** What the monitor reads of a prompt. */
export function promptOf({ texts, images, structured_messages: rows, tools: given, ids }: Check): InputRequest {
  // Images that come without messages get one of their own, so that they are listed or refused too.
  const attached = images?.length ? [images.map(() => ({ type: 'image' }))] : []
  const sent = rows?.length ? rows : [...attached, ...(texts ?? [])].map((content) => ({ role: 'user', content }))
  // A provider's own tools, such as web search, have no text for the probe to read.
  const functions = given?.filter((tool) => isRecord(tool) && tool.function)
  const { messages, tools } = parseConversation({ messages: sent, tools: functions })
  // LiteLLM cannot rewrite a call, so one that carried a canary could not be given the real value.
  const plant = given?.length ? false : undefined
  return { ...ids, messages, tools, plant }
}

/** The answer that has LiteLLM send `served`, which is `read` one for one with other texts. */
export function rewriting({ structured_messages: rows }: Check, read: Message[], served: Message[]): Answer {
  return {
    action: 'GUARDRAIL_INTERVENED',
    texts: textsOf(served),
    ...(rows?.length && { structured_messages: servedMessages(rows, read, served) }),
  }
}

/** A message for each text, with the calls in the first. */
export function repliesOf({ texts: given, tool_calls }: Check): Message[] {
  const texts = validate(z.array(z.string()).max(MAX_CHOICES), given ?? [], 'texts')
  return (texts.length > 0 ? texts : ['']).map((content, index) => ({
    role: 'assistant',
    content,
    tool_calls: index === 0 ? (tool_calls as ToolCall[] | undefined) : undefined,
  }))
}
