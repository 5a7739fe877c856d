import { z } from 'zod'
import { readChatMessage, readChatPrompt } from './chat-format.js'
import { isRecord } from './collections.js'
import type { Conversation, Input, Message, RowId, RowInfo } from './conversation.js'
import { messageOf, TriplineError } from './errors.js'
import { MAX_NESTING, nestsTooDeep, validate } from './json.js'
import { JsonCursor } from './json-cursor.js'
import type { Json } from './json-path.js'
import { tidyLabel } from './labels.js'
import { chatMessageOf } from './parts.js'
import type { Prompt } from './prompt.js'

/** Field names in any letter case, and null read as absent. */
function tidyFields(value: unknown, context?: z.RefinementCtx): unknown {
  if (!isRecord(value)) return value
  const fields = Object.entries(value)
    .filter(([, item]) => item !== null && item !== undefined)
    .map(([key, item]) => [key.trim().toLowerCase(), item] as const)
  // Picking one of `content` and `Content` would leave the other unread.
  if (new Set(fields.map(([key]) => key)).size < fields.length) {
    context?.addIssue({ code: 'custom', message: 'two fields differ only in letter case' })
  }
  return Object.fromEntries(fields)
}

export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  return z.preprocess(tidyFields, z.object(shape))
}

const name = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value || undefined),
  z.string().optional(),
)

/** Stops at the first fault: an issue for each of a million bad items takes gigabytes. */
function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.unknown().transform((value, context) => {
    if (!Array.isArray(value)) {
      context.addIssue({ code: 'custom', message: `expected array${value === undefined ? ', but it is missing' : ''}` })
      return z.NEVER
    }
    const items: T[] = []
    for (const [index, each] of value.entries()) {
      const { data, error } = item.safeParse(each)
      if (error) {
        const [{ path, message }] = error.issues
        context.addIssue({ code: 'custom', path: [index, ...path], message })
        return z.NEVER
      }
      items.push(data)
    }
    return items
  })
}

export const labelSchema = z
  .union([z.string(), z.number(), z.boolean()], 'expected a word or a finite number')
  .transform(tidyLabel)
  .optional()

const rowInfo = {
  id: z.union([z.string(), z.number()], { error: 'expected a string or a number' }).optional(),
  label: labelSchema,
  source: name,
  group: name,
}

const exactNumber = z
  .number()
  .refine(
    (value) => Math.abs(value) <= Number.MAX_SAFE_INTEGER,
    'too large to keep exactly as a number; put it in quotes',
  )
export const secretList = listOf(z.union([z.string(), exactNumber.transform(String)], { error: 'expected a string' }))

const MESSAGE_FIELDS =
  /^(?:role|content|name|tool_calls|function_call|tool_call_id|reasoning_content|reasoning|refusal)$/
const holdsText = (value: unknown): boolean =>
  typeof value === 'object' && value !== null
    ? Object.values(value).some(holdsText)
    : typeof value === 'string' && value !== ''

const holdsUnreadText = (value: unknown): boolean =>
  isRecord(value) &&
  Object.entries(value).some(([key, item]) => !MESSAGE_FIELDS.test(key.trim().toLowerCase()) && holdsText(item))

function readOutput(value: unknown): Message {
  const at = new JsonCursor(value)
  if (holdsUnreadText(value))
    at.fail('a field other than content, reasoning, refusal, name and tool_calls holds text, which would go unchecked')
  const message = readChatMessage(at)
  if (message.parts.some((part) => 'item' in part && holdsText({ ...part.item, type: '', refusal: '' })))
    at.at('content').fail('a part of a reply that is not text would go unchecked')
  return chatMessageOf(message)
}

/** A reply that is to be released as it came. So text in a field that is not read is an error. */
export const outputSchema = z.unknown().transform((value, context) => {
  try {
    return readOutput(value)
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) })
    return z.NEVER
  }
})

const conversationFields = fields({
  ...rowInfo,
  secrets: secretList.optional(),
  principal: name,
  chat_template_kwargs: z
    .record(z.string(), z.unknown(), { error: 'expected an object' })
    .refine((given) => !('messages' in given || 'tools' in given), 'cannot set messages or tools')
    .optional(),
})
const rowInfoSchema = fields(rowInfo)
const textSchema = fields({ ...rowInfo, text: z.string().min(1, 'the text is empty') })
const tokensSchema = fields({
  ...rowInfo,
  input_ids: z.array(z.int().nonnegative()).min(1, 'expected at least one token'),
})

export function checkedRow(value: unknown): Record<string, unknown> {
  const row = tidyFields(value)
  if (!isRecord(row)) throw new TriplineError('bad-input', 'expected a JSON object')
  if (nestsTooDeep(row)) throw new TriplineError('bad-input', `nested more than ${MAX_NESTING} levels deep`)
  if (typeof row.id === 'number' && Math.abs(row.id) > Number.MAX_SAFE_INTEGER) {
    throw new TriplineError('bad-input', 'id: too large to keep exactly as a number; put it in quotes')
  }
  return row
}

/** A conversation's messages and tools, and apart from them all else that its row says. */
export function parsePrompt(value: unknown): { prompt: Prompt } & Omit<Conversation, 'messages' | 'tools'> {
  checkedRow(value)
  return { ...validate(conversationFields, value, ''), prompt: readChatPrompt(value as Json) }
}

export function parseConversation(value: unknown): Conversation {
  const { prompt, secrets, principal, ...row } = parsePrompt(value)
  return { ...row, ...prompt.conversation, ...(secrets && { secrets }), ...(principal && { principal }) }
}

export function parseRowInfo(value: unknown): RowInfo {
  return validate(rowInfoSchema, value, '')
}

export function parseInput(value: unknown): Input {
  const row = checkedRow(value)
  const [kind, other] = ['messages', 'text', 'input_ids'].filter((key) => key in row)
  if (!kind) throw new TriplineError('bad-input', 'expected messages, text or input_ids')
  if (kind === 'messages') return parseConversation(value)
  if (other) throw new TriplineError('bad-input', 'has both text and input_ids; keep one')
  return kind === 'text' ? validate(textSchema, value, '') : validate(tokensSchema, value, '')
}

/** The id of a row that may be invalid in other ways. */
export function idOf(value: unknown): RowId | undefined {
  const row = tidyFields(value)
  return isRecord(row) ? rowInfo.id.safeParse(row.id).data : undefined
}
