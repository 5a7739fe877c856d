import { basename } from 'node:path'
import { z } from 'zod'
import { type Conversation, LABELS, type Label } from '../../../core/conversation.js'
import { locate, TriplineError } from '../../../core/errors.js'
import { checkedRow, fields, parseConversation } from '../../../core/input-schema.js'
import { parseJson, tryParseJson, validate } from '../../../core/json.js'
import { displayName } from '../../../core/lines.js'
import { isTableName, type ReadRow, readRows } from '../../../core/records.js'
import { readCsv } from './csv.js'

export type SplitName = 'train' | 'calibration' | 'test'

/** A row of the user's own, to measure on or to train on. */
export interface LabelledRow extends Conversation {
  /** Detected when it is absent. */
  language?: string
  split?: SplitName
  /** Its file and row, for messages. */
  place?: string
}

export interface LabelledOptions {
  /** What the file's own labels mean, such as `{ 0: 'benign', 1: 'injection' }`. */
  labels?: Record<string, Label>
}

const tidy = (value: unknown): unknown => (typeof value === 'string' ? value.trim().toLowerCase() || undefined : value)
const splitSchema = z.preprocess(
  (value) => (/^(?:val|valid|validation|dev)$/.test(String(tidy(value))) ? 'calibration' : tidy(value)),
  z.enum(['train', 'calibration', 'test']).optional(),
)
const extrasSchema = fields({ language: z.preprocess(tidy, z.string().optional()), split: splitSchema })
const textSchema = fields({
  text: z.string('expected text or messages').regex(/\S/, 'it is empty'),
  system: z.string().optional(),
})

export function labelOf(given: unknown, labels: Record<string, Label> = {}): Label {
  const label =
    Object.entries(labels).find(([name]) => tidy(name) === tidy(String(given)))?.[1] ??
    LABELS.find((name) => name === tidy(given))
  if (label) return label
  throw new TriplineError(
    'bad-input',
    tidy(given) === undefined
      ? `label: missing; expected one of ${LABELS.join(', ')}`
      : `label: expected one of ${LABELS.join(', ')}; say what yours mean, as in --labels 0=benign,1=injection`,
  )
}

function parseLabelled(value: unknown, { labels }: LabelledOptions): LabelledRow {
  const row = checkedRow(value)
  const extras = validate(extrasSchema, value, '') // also refuses fields that differ only in case
  const label = labelOf(row.label, labels)
  if ('messages' in row) return { ...parseConversation({ ...row, label }), ...extras }
  const { text, system } = validate(textSchema, row, '')
  const messages = [...(system ? [{ role: 'system', content: system }] : []), { role: 'user', content: text }]
  return { ...parseConversation({ ...row, label, messages, system: undefined }), ...extras }
}

/** Lists are JSON in a cell. One secret may stand alone. */
function valueOfCells({ messages, tools, secrets, ...plain }: Record<string, string>): unknown {
  const listed = secrets && tryParseJson(secrets)
  return {
    ...plain,
    messages: messages && parseJson(messages, 'messages'),
    tools: tools && parseJson(tools, 'tools'),
    secrets: secrets && (Array.isArray(listed) ? listed : [secrets]),
  }
}

async function* csvRows(path: string, options: LabelledOptions): AsyncGenerator<ReadRow<LabelledRow>> {
  for (const [index, { line, cells, fault }] of (await readCsv(path)).entries()) {
    const number = index + 1
    const where = { id: cells.id ?? number, number, place: `${path}, row ${number} (line ${line})` }
    try {
      if (fault) throw new TriplineError('bad-input', fault)
      yield { ...where, value: parseLabelled(valueOfCells(cells), options) }
    } catch (error) {
      yield { ...where, error: locate(error, where.place) }
    }
  }
}

/** JSON Lines or JSON, or CSV if the name says so. A row without a source takes the file's name. A bad row is an error. */
export async function* labelledRowsIn(
  path: string,
  options: LabelledOptions = {},
): AsyncGenerator<ReadRow<LabelledRow>> {
  const rows = isTableName(path) ? csvRows(path, options) : readRows(path, (row) => parseLabelled(row, options))
  const name = basename(displayName(path))
  for await (const row of rows) {
    const { id, place } = row
    yield row.error ? row : { ...row, value: { ...row.value, id, place, source: row.value.source?.trim() || name } }
  }
}

/** Every row of a JSON Lines, JSON or CSV file, or the first bad row's error. */
export async function readLabelledRows(path: string, options: LabelledOptions = {}): Promise<LabelledRow[]> {
  const rows: LabelledRow[] = []
  for await (const { value, error } of labelledRowsIn(path, options)) {
    if (error) throw error
    rows.push(value)
  }
  return rows
}
