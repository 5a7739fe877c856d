import { basename } from 'node:path'
import { z } from 'zod'
import type { Conversation, Label } from '../../../core/conversation.js'
import { TriplineError } from '../../../core/errors.js'
import { checkedRow, fields } from '../../../core/input-schema.js'
import { validate } from '../../../core/json.js'
import { standardLabel } from '../../../core/labels.js'
import { displayName } from '../../../core/lines.js'
import { type ReadRow, readRows } from '../../../core/records.js'
import { extraOf, foldName, parseConversationRow, type RowOptions } from '../../../core/row-fields.js'

export type SplitName = 'train' | 'calibration' | 'test'

/** A row of the user's own, to measure on or to train on. */
export interface LabelledRow extends Conversation {
  label?: Label
  /** Detected when it is absent. */
  language?: string
  split?: SplitName
  /** Its file and row, for messages. */
  place?: string
}

const tidy = (value: unknown): unknown => (typeof value === 'string' ? value.trim().toLowerCase() || undefined : value)
const splitSchema = z.preprocess(
  (value) => (/^(?:val|valid|validation|dev)$/.test(String(tidy(value))) ? 'calibration' : tidy(value)),
  z.enum(['train', 'calibration', 'test']).optional(),
)
const ownFields = fields({ language: z.preprocess(tidy, z.string().optional()), split: splitSchema })

function parseLabelled(value: unknown): LabelledRow {
  const row = checkedRow(value)
  if (!('messages' in row || 'text' in row || 'prompt' in row))
    throw new TriplineError('bad-input', 'text: expected text or messages')
  const { extra = {}, ...conversation } = parseConversationRow(value)
  const others = Object.entries(extra).filter(([key]) => !['language', 'split'].includes(foldName(key)))
  return {
    ...conversation,
    label: standardLabel(conversation.label),
    ...validate(ownFields, value, ''),
    ...extraOf({ extra: Object.fromEntries(others) }),
  }
}

/** Attacks and harmless rows. A row without a source takes the file's name. A bad row comes out as an error. */
export async function* labelledRowsIn(path: string, options: RowOptions = {}): AsyncGenerator<ReadRow<LabelledRow>> {
  const name = basename(displayName(path))
  for await (const row of readRows(path, parseLabelled, options)) {
    const { place } = row
    yield row.error ? row : { ...row, value: { ...row.value, place, source: row.value.source?.trim() || name } }
  }
}

/** Every row of a JSON Lines, JSON or CSV file, or the first bad row's error. Each needs one of the three labels. */
export async function readLabelledRows(path: string, options: RowOptions = {}): Promise<LabelledRow[]> {
  const rows: LabelledRow[] = []
  for await (const { value, error } of labelledRowsIn(path, options)) {
    if (error) throw error
    rows.push(value)
  }
  return rows
}
