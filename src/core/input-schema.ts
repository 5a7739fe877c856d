import { z } from 'zod'
import { isRecord } from './collections.js'
import {
  type ContentPart,
  type Conversation,
  type Input,
  LABELS,
  type Message,
  type RowId,
  type Tool,
} from './conversation.js'
import { TriplineError } from './errors.js'
import { MAX_NESTING, nestsTooDeep, validate } from './json.js'

const MAX_MESSAGES = 100_000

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

const tidyWord = (value: unknown): unknown =>
  typeof value === 'string' ? value.trim().toLowerCase() || undefined : value
const name = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value || undefined),
  z.string().optional(),
)

const TEXT_TYPES = ['text', 'input_text', 'output_text', 'refusal']

const textPart = z
  .object({ type: z.string(), text: z.string().optional(), refusal: z.string().optional() })
  .refine(({ text, refusal }) => text !== undefined || refusal !== undefined, 'a text part needs its text')

const READ_FIELD = /^\s*(?:type|text|refusal)\s*$/i

/** A part of any other type is kept whole, for the model that can read it. Only its `type` and `text` must be strings. */
const part = z.unknown().transform((value, context): ContentPart => {
  const given = tidyFields(typeof value === 'string' ? { type: 'text', text: value } : value, context)
  if (!isRecord(given)) {
    context.addIssue({ code: 'custom', message: 'expected object' })
    return z.NEVER
  }
  const { type, text } = given
  if (!TEXT_TYPES.includes(tidyWord(type) as string)) {
    const unread = Object.entries(value as object).filter(([key, item]) => item !== undefined && !READ_FIELD.test(key))
    return {
      ...(typeof type === 'string' && { type }),
      ...(typeof text === 'string' && { text }),
      ...Object.fromEntries(unread),
    }
  }
  const { data, error } = textPart.safeParse({ ...given, type: tidyWord(type) })
  for (const { path, message } of error?.issues ?? []) context.addIssue({ code: 'custom', path, message })
  return data ?? z.NEVER
})

/** Stops at the first fault: an issue for each of a million bad items takes gigabytes. */
function listOf<T>(item: z.ZodType<T>, expected = 'expected array'): z.ZodType<T[]> {
  return z.unknown().transform((value, context) => {
    if (!Array.isArray(value)) {
      context.addIssue({ code: 'custom', message: value === undefined ? `${expected}, but it is missing` : expected })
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

const partList = listOf(part, 'expected a string or a list of parts')
const content = z.unknown().transform((value, context) => {
  if (typeof value === 'string') return value
  const parts = partList.safeParse(value)
  for (const { path, message } of parts.error?.issues ?? []) context.addIssue({ code: 'custom', path, message })
  return parts.data
})

const callee = fields({
  name: z.string(),
  arguments: z
    .union([z.string(), z.record(z.string(), z.unknown())], { error: 'expected JSON text or an object' })
    .optional(),
})

const messageSchema: z.ZodType<Message> = fields({
  role: z.preprocess(tidyWord, z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function'])),
  content: content.optional(),
  name: z.string().optional(),
  tool_calls: listOf(fields({ id: name, type: z.string().optional(), function: callee })).optional(),
  function_call: callee.optional(),
  tool_call_id: name,
  reasoning_content: z.string().optional(),
  reasoning: z.string().optional(),
  refusal: z.string().optional(),
})
  .refine(({ role, content }) => role === 'assistant' || content !== undefined, { path: ['content'], error: 'missing' })
  .transform(({ function_call, reasoning, ...rest }) => ({
    ...rest,
    ...(function_call && { tool_calls: [...(rest.tool_calls ?? []), { function: function_call }] }),
    ...(reasoning &&
      reasoning !== rest.reasoning_content && { reasoning_content: (rest.reasoning_content ?? '') + reasoning }),
  }))

// Tools keep their fields and order as given, because templates print them as JSON.
const tool = z.preprocess(
  (value) => {
    const tidy = tidyFields(value)
    if (!isRecord(tidy)) return tidy
    if (!isRecord(tidy.function)) return { type: 'function', function: value }
    return 'name' in tidy.function ? tidy : { ...tidy, function: tidyFields(tidy.function) }
  },
  z.custom<Tool>(
    (value) => isRecord(value) && isRecord(value.function) && typeof value.function.name === 'string',
    'expected a function with a name',
  ),
)

const rowInfo = {
  id: z.union([z.string(), z.number()], { error: 'expected a string or a number' }).optional(),
  label: z.preprocess(tidyWord, z.enum(LABELS).optional()),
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

/** A message's content parts, as it was given. */
function partsOf(message: unknown): unknown[] {
  const tidy = tidyFields(message)
  return isRecord(tidy) && Array.isArray(tidy.content) ? tidy.content : []
}

function hidesText(given: unknown): boolean {
  const tidy = tidyFields(given)
  if (!isRecord(tidy)) return false
  const { type, text, ...rest } = tidy
  return !TEXT_TYPES.includes(tidyWord(type) as string) && holdsText(typeof text === 'string' ? rest : [text, rest])
}

/** A reply that is to be released as it came. So text in a field that is not read is an error. */
export const outputSchema = z
  .unknown()
  .refine(
    (value) =>
      !isRecord(value) ||
      Object.entries(value).every(([key, item]) => MESSAGE_FIELDS.test(key.trim().toLowerCase()) || !holdsText(item)),
    'a field other than content, reasoning, refusal, name and tool_calls holds text, which would go unchecked',
  )
  .refine((value) => !partsOf(value).some(hidesText), {
    path: ['content'],
    error: 'a part of a reply that is not text would go unchecked',
  })
  .pipe(messageSchema)

const conversationSchema = fields({
  ...rowInfo,
  messages: listOf(messageSchema).refine(({ length }) => length > 0, 'expected at least one message'),
  tools: listOf(tool).optional(),
  secrets: secretList.optional(),
  principal: name,
  functions: listOf(tool).optional(),
  system: z.never('a system prompt here would go unread; put it in messages').optional(),
}).transform(({ functions, system, ...row }) =>
  functions ? { ...row, tools: [...(row.tools ?? []), ...functions] } : row,
)
const textSchema = fields({ ...rowInfo, text: z.string().min(1, 'the text is empty') })
const tokensSchema = fields({
  ...rowInfo,
  input_ids: z.array(z.int().nonnegative()).min(1, 'expected at least one token'),
})

export function checkedRow(value: unknown): Record<string, unknown> {
  const row = tidyFields(value)
  if (!isRecord(row)) throw new TriplineError('bad-input', 'expected a JSON object')
  if (nestsTooDeep(row)) throw new TriplineError('bad-input', `nested more than ${MAX_NESTING} levels deep`)
  if (Array.isArray(row.messages) && row.messages.length > MAX_MESSAGES) {
    throw new TriplineError('too-long', `more than ${MAX_MESSAGES} messages`)
  }
  if (typeof row.id === 'number' && Math.abs(row.id) > Number.MAX_SAFE_INTEGER) {
    throw new TriplineError('bad-input', 'id: too large to keep exactly as a number; put it in quotes')
  }
  return row
}

export function parseConversation(value: unknown): Conversation {
  checkedRow(value)
  return validate(conversationSchema, value, '')
}

export function parseInput(value: unknown): Input {
  const row = checkedRow(value)
  const [kind, other] = ['messages', 'text', 'input_ids'].filter((key) => key in row)
  if (!kind) throw new TriplineError('bad-input', 'expected messages, text or input_ids')
  if (kind === 'messages') return validate(conversationSchema, value, '')
  if (other) throw new TriplineError('bad-input', 'has both text and input_ids; keep one')
  return kind === 'text' ? validate(textSchema, value, '') : validate(tokensSchema, value, '')
}

/** The id of a row that may be invalid in other ways. */
export function idOf(value: unknown): RowId | undefined {
  const row = tidyFields(value)
  return isRecord(row) ? rowInfo.id.safeParse(row.id).data : undefined
}
