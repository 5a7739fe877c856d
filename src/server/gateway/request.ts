import { z } from 'zod'
import type { Message } from '../../core/conversation.js'
import { parseConversation } from '../../core/input-schema.js'
import { validate } from '../../core/json.js'
import type { InputRequest } from '../../monitor/scope.js'
import { type Call, principalOf, readJson } from '../service.js'

export const MAX_CHOICES = 128

/** The parameters that the gateway itself acts on. */
export const parametersSchema = z.object({
  model: z.string().nullish(),
  messages: z.array(z.unknown()),
  n: z.int().min(1).max(MAX_CHOICES).nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
})

export type ChatInput = InputRequest & { messages: Message[] }

export interface ChatRequest extends z.infer<typeof parametersSchema> {
  /** As the client sent it, less `secrets`. */
  body: Record<string, unknown>
  input: ChatInput
}

/** What the monitor reads. */
export function inputOf(c: Call, body: Record<string, unknown>): ChatInput {
  // Only these three: a client must not be able to switch planting off, or to name a principal in the body.
  const { messages, tools, secrets } = parseConversation(body)
  const conversation = c.req.header('x-tripline-conversation')
  return { messages, tools, secrets, conversation, principal: principalOf(c, c.req.header('x-tripline-principal')) }
}

export async function readChatRequest(c: Call): Promise<ChatRequest> {
  const given = await readJson(c)
  const parameters = validate(parametersSchema, given, '')
  const body = Object.fromEntries(Object.entries(given).filter(([key]) => key.trim().toLowerCase() !== 'secrets'))
  return { ...parameters, body, input: inputOf(c, given) }
}
