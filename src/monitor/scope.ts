import { z } from 'zod'
import { readChatPrompt, userMessage } from '../core/chat-format.js'
import { isRecord } from '../core/collections.js'
import { type Conversation, contentText, type Message, type Tool } from '../core/conversation.js'
import type { Scope } from '../core/detector.js'
import { TriplineError } from '../core/errors.js'
import { hashJson } from '../core/hash.js'
import { checkedRow, fields, outputSchema, parsePrompt, secretList } from '../core/input-schema.js'
import { validate } from '../core/json.js'
import { Prompt } from '../core/prompt.js'

/** Who is calling the monitor, as the service has established. A library user can leave it out. */
export interface Caller {
  /** All state is kept by tenant. `default` by default. */
  tenant?: string
  /** Whether the caller runs tools, and so may be given real values for placeholders. True by default. */
  isTrusted?: boolean
  signal?: AbortSignal
  /** Goes into each decision, to join it to the caller's own logs and traces. */
  tracing?: { requestId?: string; traceparent?: string }
}

export interface CheckOptions extends Caller {
  /** Also give each layer's part in the probe's score, and the text of a speculated tree. */
  explain?: boolean
  /** @internal The caller cannot pass a rewritten reply on. */
  cannotSanitize?: boolean
  /** @internal Gets an output check's secrets, to keep them out of what is said of it. */
  onWatched?(secrets: readonly string[]): void
}

export interface BeginOptions extends CheckOptions {
  /**
   * For a caller that serves `turn.conversation`, and passes the reply through the turn. Flagged text in tool results
   * and descriptions is then cut out and not blocked, and put back in calls that write to its file.
   */
  repair?: boolean
  /** @internal The request goes on in its own protocol, so the verdict need not repeat it. */
  isRelayed?: boolean
  /** @internal The reply is checked again each time it grows. */
  isPartial?: boolean
  /** @internal Where a reply's check waits for its turn. */
  queueReply?<T>(work: () => Promise<T>): Promise<T>
}

export interface InputRequest extends Conversation {
  /** Joins a conversation's checks. By default it is derived from the opening messages. */
  conversation?: string
  /** Put canaries beside the secrets. By default as the config says. */
  plant?: boolean
  /** Give the model stand-ins for the secrets. By default only where Tripline relays the reply too. */
  standIns?: boolean
}

export interface OutputRequest {
  /** As in the input check. */
  conversation?: string
  principal?: string
  /** More secrets to watch. */
  secrets?: string[]
  tools?: Tool[]
  /** An assistant's message. */
  output: Message
  /** The messages that `output` answers. Without them, what `checkInput` was last given in this conversation. */
  messages?: Message[]
  /** The assistant's turn, from 1. Checks of one turn's text as it grows are charged once. */
  turn?: number
  /** More text is to come. The verdict then says how much of the end to hold back. */
  partial?: boolean
  /** Beside `messages`, where no input check is remembered: the model was given stand-ins for their secrets. */
  standIns?: boolean
}

/** @internal A request that a codec has read. The monitor does not parse it again. */
export interface ParsedRequest extends Omit<InputRequest, 'messages' | 'tools'> {
  prompt: Prompt
  /** The principal that it names stands for several users. */
  isShared?: boolean
}

export const DEFAULT_TENANT = 'default'
/** Before a key's name, where the key is the principal. */
export const KEY_PREFIX = 'key:'
const MAX_ID_LENGTH = 512

const id = z
  .union([z.string().max(MAX_ID_LENGTH), z.number().transform(String)], {
    error: `expected a string of up to ${MAX_ID_LENGTH} characters`,
  })
  .optional()
const flag = z.boolean().optional()
const inputFields = fields({ conversation: id, principal: id, plant: flag, standins: flag })
const parsedFields = fields({ conversation: id, principal: id, secrets: secretList.optional() })
const outputFields = fields({
  conversation: id,
  principal: id,
  secrets: secretList.optional(),
  messages: z.array(z.unknown()).optional(),
  tools: z.unknown().optional(),
  turn: z.int().nonnegative().optional(),
  partial: flag,
  standins: flag,
  output: outputSchema.refine(({ role }) => role === 'assistant', 'expected an assistant message'),
})

const isParsed = (value: unknown): value is ParsedRequest => isRecord(value) && value.prompt instanceof Prompt

export function parseInputRequest(value: unknown): ParsedRequest {
  if (isParsed(value)) {
    const { conversation, principal, secrets } = value
    return { ...value, ...validate(parsedFields, { conversation, principal, secrets }, '') }
  }
  const row = parsePrompt(value)
  const { conversation, plant, standins: standIns } = validate(inputFields, value, '')
  return { ...row, conversation, plant, standIns }
}

export const parseSuppliedScope = (value: unknown): Pick<InputRequest, 'conversation' | 'principal'> =>
  validate(inputFields, value, '')

/** For a reply that comes without its messages. */
export const NO_PROMPT = new Prompt({ body: {}, path: [], userMessage }, [])

/** Only the guards and the user's own detectors read `tools`. */
export function parseOutputRequest(
  value: unknown,
  readsTools: boolean,
): ParsedRequest & Pick<OutputRequest, 'output' | 'turn' | 'partial'> {
  checkedRow(value)
  const { messages, tools, standins: standIns, ...request } = validate(outputFields, value, '')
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
  return {
    ...request,
    standIns,
    prompt: messages?.length ? readChatPrompt({ messages, tools: readsTools ? tools : undefined }) : NO_PROMPT,
  }
}

/** The opening is the one part of a conversation that each of its requests repeats. Without one, its secrets tell it apart. */
function derivedId(messages: readonly Message[] = [], secrets: readonly string[] = []): string {
  if (messages.length === 0) return hashJson(secrets)
  const opening = messages.slice(0, messages.findIndex(({ role }) => role === 'user') + 1)
  return hashJson(opening.map((message) => [message.role, contentText(message)]))
}

/**
 * Requests that name no principal share one, so that leaving it out escapes no budget. An untrusted key counts as one
 * user: it writes the outputs that it checks, and could go on testing guesses against a spent budget.
 */
export function scopeOf(
  { conversation, principal: named, prompt, secrets, isShared }: Partial<ParsedRequest>,
  { tenant = DEFAULT_TENANT, isTrusted = true }: Caller,
  fingerprint: (text: string) => string,
): Scope {
  const principal = named || 'anonymous'
  return {
    tenant,
    isTrusted,
    principal,
    isShared: isTrusted && (isShared || principal === 'anonymous' || principal.startsWith(KEY_PREFIX)),
    conversation: conversation || fingerprint(derivedId(prompt?.conversation.messages, secrets)),
  }
}
