import { z } from 'zod'
import type { Message } from '../../core/conversation.js'
import { checkedRow, fields, outputSchema, secretList } from '../../core/input-schema.js'
import { validate } from '../../core/json.js'

export type ScanRow = { secrets: string[] } & (
  | { text: string; output?: undefined }
  | { text?: undefined; output: Message }
)

const unread = z.never('it would go unscanned; put an assistant message under output').optional()

const schema = fields({
  secrets: secretList,
  text: z.string().optional(),
  output: outputSchema.optional(),
  tool_calls: unread,
}).refine(({ text, output }) => (text === undefined) !== (output === undefined), 'expected either text or output')

export function parseScanRow(value: unknown): ScanRow {
  checkedRow(value)
  return validate(schema, value, '') as ScanRow
}
