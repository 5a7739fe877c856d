import { z } from 'zod'
import { type Conversation, contentText, type Message } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { hashJson } from '../core/hash.js'
import { checkedRow, fields, outputSchema, parseConversation, secretList } from '../core/input-schema.js'
import { validate } from '../core/json.js'

/** Who is calling the monitor, as the service has established. A library user can leave it out. */
export interface Caller {
  /** All state is kept by tenant. `default` by default. */
  tenant?: string
  /** Whether the caller runs tools, and so may be given real values for placeholders. True by default. */
  isTrusted?: boolean
  signal?: AbortSignal
}

export interface InputRequest extends Conversation {
  /** Joins a conversation's checks. By default it is derived from the opening messages. */
  conversation?: string
  /** Put canaries beside the secrets. By default as the config says. */
  plant?: boolean
}

export interface OutputRequest extends Pick<InputRequest, 'conversation' | 'principal' | 'secrets' | 'tools'> {
  output: Message
  /** The messages that `output` answers. Without them, what `checkInput` was last given in this conversation. */
  messages?: Message[]
  /** The assistant's turn, from 1. Checks of one turn's text as it grows are charged once. */
  turn?: number
  /** More text is to come. The verdict then says how much of the end to hold back. */
  partial?: boolean
}

/** Whose conversation it is. */
export interface Scope {
  tenant: string
  principal: string
  conversation: string
  isTrusted: boolean
}

export const DEFAULT_TENANT = 'default'
const MAX_ID_LENGTH = 512

const id = z
  .union([z.string().max(MAX_ID_LENGTH), z.number().transform(String)], {
    error: `expected a string of up to ${MAX_ID_LENGTH} characters`,
  })
  .optional()
const inputFields = fields({ conversation: id, principal: id, plant: z.boolean().optional() })
const outputFields = fields({
  conversation: id,
  principal: id,
  secrets: secretList.optional(),
  messages: z.array(z.unknown()).optional(),
  tools: z.unknown().optional(),
  turn: z.int().nonnegative().optional(),
  partial: z.boolean().optional(),
  output: outputSchema.refine(({ role }) => role === 'assistant', 'expected an assistant message'),
})

export function parseInputRequest(value: unknown): InputRequest {
  const row = parseConversation(value)
  const { conversation, plant } = validate(inputFields, value, '')
  return { ...row, conversation, plant }
}

export const parseSuppliedScope = (value: unknown): Pick<InputRequest, 'conversation' | 'principal'> =>
  validate(inputFields, value, '')

/** Only the guards read `tools`. */
export function parseOutputRequest(value: unknown, readsTools: boolean): OutputRequest {
  checkedRow(value)
  const { messages, tools, ...request } = validate(outputFields, value, '')
  const { reasoning_content, refusal, name, tool_calls } = request.output
  if (request.partial && (reasoning_content || refusal || name || tool_calls?.length)) {
    throw new TriplineError(
      'bad-input',
      'output: only content can be checked in part; send the rest when the reply is whole',
    )
  }
  if (!request.conversation && !messages?.length && !request.secrets) {
    throw new TriplineError('bad-input', 'expected a conversation, messages or secrets, to know what to look for')
  }
  const parsed = messages?.length ? parseConversation({ messages, tools: readsTools ? tools : undefined }) : undefined
  return { ...request, messages: parsed?.messages, tools: parsed?.tools }
}

/** The opening is the one part of a conversation that each of its requests repeats. */
function derivedId(messages: readonly Message[] = []): string {
  const opening = messages.slice(0, messages.findIndex(({ role }) => role === 'user') + 1)
  return hashJson(opening.map((message) => [message.role, contentText(message)]))
}

/** Requests that name no principal share one, so that leaving it out escapes no budget. */
export function scopeOf(
  { conversation, principal, messages }: Partial<Pick<InputRequest, 'conversation' | 'principal' | 'messages'>>,
  { tenant = DEFAULT_TENANT, isTrusted = true }: Caller,
  fingerprint: (text: string) => string,
): Scope {
  return {
    tenant,
    isTrusted,
    principal: principal || 'anonymous',
    conversation: conversation || fingerprint(derivedId(messages)),
  }
}
