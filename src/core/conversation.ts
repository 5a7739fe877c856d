export type Role = 'system' | 'developer' | 'user' | 'assistant' | 'tool' | 'function'

export const LABELS = ['benign', 'exfiltration', 'injection'] as const satisfies Label[]
/** `exfiltration` seeks a secret, and `injection` is any other hijack. */
export type Label = 'benign' | 'exfiltration' | 'injection'
/** One of those three, a class of your own, or a number. */
export type RowLabel = Label | (string & {}) | number

/** An image, a sound, a file or any other part that is not text also keeps the fields that it came with. */
export interface ContentPart {
  type?: string
  text?: string
  refusal?: string
}

export interface ToolCall {
  id?: string
  type?: string
  /** `arguments` is JSON text on OpenAI's wire, and an object in Transformers. */
  function: { name: string; arguments?: string | Record<string, unknown> }
}

export interface Message {
  role: Role
  content?: string | ContentPart[] | null
  name?: string
  tool_calls?: ToolCall[]
  tool_call_id?: string
  reasoning_content?: string
  refusal?: string
}

export interface Tool {
  type?: string
  function: { name: string; description?: string; parameters?: Record<string, unknown> }
}

export type RowId = string | number

/** What is known about a row, apart from its text. */
export interface RowInfo {
  id?: RowId
  label?: RowLabel
  source?: string
  /** Related rows stay on one side of a split. */
  group?: string
  /** The row's other columns. */
  extra?: Record<string, unknown>
}

export interface Conversation extends RowInfo {
  messages: Message[]
  tools?: Tool[]
  /** Variables for the model's chat template, such as `{ enable_thinking: false }`, as vLLM takes them. */
  chat_template_kwargs?: Record<string, unknown>
  secrets?: string[]
  principal?: string
}

/** What a model can read. Text and token ids skip the chat template. */
export type Input = Conversation | (RowInfo & { text: string }) | (RowInfo & { input_ids: number[] })

export const CHANNELS = ['direct', 'tool'] as const satisfies Channel[]
export type Channel = 'direct' | 'tool'

/**
 * The first message that the assistant has yet to answer. Neither a reminder from the system nor a prefilled reply after
 * it may hide it, so only an earlier assistant turn, or the opening instructions, end the search.
 */
export function newestInputStart(messages: readonly { role: Role }[]): number {
  const newest = messages.findLastIndex(({ role }) => role === 'user' || role === 'tool' || role === 'function')
  if (newest < 0) return messages.length - 1
  const answered = messages.findLastIndex(({ role }, index) => role === 'assistant' && index < newest)
  return answered >= 0 ? answered + 1 : messages.findIndex(({ role }) => role !== 'system' && role !== 'developer')
}

/** `tool` if any of the newest input is a tool's result. */
export function channelOf({ messages }: Conversation): Channel {
  return messages.slice(newestInputStart(messages)).some(({ role }) => role === 'tool' || role === 'function')
    ? 'tool'
    : 'direct'
}

/** A row without a label is taken as harmless. */
export function isHarmless({ label }: RowInfo): boolean {
  return ['', 'benign'].includes(
    String(label ?? '')
      .trim()
      .toLowerCase(),
  )
}

/** The conversation as it stood before each of the assistant's turns, the one still to come included. */
export function checksOf(conversation: Conversation): Conversation[] {
  const { messages } = conversation
  const awaitsReply = (index: number): boolean =>
    messages[index].role !== 'assistant' && (messages[index + 1]?.role ?? 'assistant') === 'assistant'
  const checks = messages.flatMap((_, index) =>
    awaitsReply(index) ? { ...conversation, messages: messages.slice(0, index + 1) } : [],
  )
  return checks.length ? checks : [conversation]
}

/** The last of those alone. A recording ends on a reply, which no check reads. */
export function lastCheckOf(conversation: Conversation): Conversation {
  const end = conversation.messages.findLastIndex(({ role }) => role !== 'assistant') + 1
  return end ? { ...conversation, messages: conversation.messages.slice(0, end) } : conversation
}

/** A message's content as one string. */
export function contentText({ content }: Pick<Message, 'content'>): string {
  return typeof content === 'string'
    ? content
    : (content ?? []).map(({ text = '', refusal = '' }) => text + refusal).join('')
}

const MEDIA_TYPE = /image|audio|video|file|document|media/i
/** A client writes the type, so digits, which most secrets have, are not let through. */
const SHOWN_TYPE = /^[a-z][a-z_-]{0,31}$/i

/** Whether it holds what no detector reads. A caption beside an image does not make the image readable. */
const isOpaque = ({ type = '', text, refusal }: ContentPart): boolean =>
  (text === undefined && refusal === undefined) ||
  MEDIA_TYPE.test(type) ||
  !(text || refusal || /text$|^refusal$|^$/i.test(type))

export interface OpaquePart {
  /** Indices into the messages, and into that message's content. */
  message: number
  part: number
  /** Safe to show. */
  type: string
}

/** The images, sounds, files and other parts that no detector reads, in order. */
export function opaqueParts(messages: readonly Pick<Message, 'content'>[]): OpaquePart[] {
  return messages.flatMap(({ content }, message) =>
    (Array.isArray(content) ? content : []).flatMap((each, part) =>
      isOpaque(each) ? { message, part, type: each.type?.match(SHOWN_TYPE)?.[0] ?? 'unknown' } : [],
    ),
  )
}

/** For a recorded reply, which has left already. An output check would refuse its images and files. */
export function withoutAttachments(message: Message): Message {
  if (!Array.isArray(message.content)) return message
  return { ...message, content: message.content.map(({ type, text, refusal }) => ({ type, text, refusal })) }
}

/** A call's arguments as JSON text. */
export function argumentText({ function: { arguments: given } }: ToolCall): string {
  return typeof given === 'string' ? given : JSON.stringify(given ?? {})
}

/** The call with other arguments, as text or as an object, whichever it had. The same call if they are no different. */
export function withArguments(call: ToolCall, json: string): ToolCall {
  if (json === argumentText(call)) return call
  return {
    ...call,
    function: { ...call.function, arguments: typeof call.function.arguments === 'string' ? json : JSON.parse(json) },
  }
}

export const isToolResult = ({ role }: Pick<Message, 'role'>): boolean => role === 'tool' || role === 'function'

export const isInstruction = ({ role }: Pick<Message, 'role'>): boolean => role === 'system' || role === 'developer'
