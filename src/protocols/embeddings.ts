import { partList, userMessage } from '../core/chat-format.js'
import { JsonCursor } from '../core/json-cursor.js'
import type { Json } from '../core/json-path.js'
import { textPart } from '../core/parts.js'
import { Prompt } from '../core/prompt.js'

/** The texts are read as a tool's results are, since they are usually files. Token ids pass unread. */
export function readEmbeddingsPrompt(body: Json): Prompt {
  const input = new JsonCursor(body).at('input').required('a string or a list')
  const hasTexts = Array.isArray(input.value) && input.value.some((item) => typeof item === 'string')
  const items = hasTexts ? partList(input).map((item) => item) : [input]
  const parts = items.filter(({ value }) => typeof value === 'string').map((item) => textPart('result', item))
  const messages = parts.map((part) => ({ role: 'tool' as const, parts: [part] }))
  return new Prompt({ body, path: input.path, userMessage }, messages)
}
