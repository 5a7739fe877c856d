// From the columns of a user's file to the fields of a row.

import { isRecord } from './collections.js'
import type { Conversation, Input, Label, RowInfo } from './conversation.js'
import { TriplineError } from './errors.js'
import { checkedRow, parseConversation, parseInput, secretList } from './input-schema.js'
import { validate } from './json.js'
import { standardLabel, tidyLabel } from './labels.js'

/** The fields that a row of any kind can have. Every other column is kept under `extra`. */
const FIELDS = [
  ...['id', 'label', 'group', 'source', 'secrets', 'principal'],
  ...['messages', 'tools', 'functions', 'chat_template_kwargs', 'text', 'input_ids'],
]
/** What `columns` can name. */
export const NAMEABLE_FIELDS = [...FIELDS, 'prompt', 'system', 'language', 'split', 'output', 'file']

export interface RowOptions {
  /** The column that holds each field, where it has another name: `{ prompt: 'question', label: 'topic' }`. */
  columns?: Record<string, string>
  /** What the file's own labels mean, such as `{ 0: 'benign', 1: 'injection' }`. */
  labels?: Record<string, Label>
}

export const foldName = (name: string): string => name.trim().toLowerCase()

/** Gives the named columns their fields' names. A column that had such a name is kept as `original_NAME`. */
export function withNamedColumns(
  row: Record<string, unknown>,
  columns: Record<string, string>,
): Record<string, unknown> {
  const named = Object.entries(columns).map((pair) => pair.map(foldName))
  const isContent = (name: string): boolean => ['messages', 'prompt', 'text', 'input_ids'].includes(name)
  const namesContent = named.some(([field]) => isContent(field))
  return Object.fromEntries(
    Object.entries(row).flatMap(([key, value]) => {
      const name = foldName(key)
      const fields = named.filter(([, column]) => column === name).map(([field]) => [field, value])
      if (fields.length) return fields
      const isDisplaced = named.some(([field]) => field === name) || (namesContent && isContent(name))
      return [[isDisplaced ? `original_${name}` : key, value]]
    }),
  )
}

export function withMappedLabel(row: Record<string, unknown>, labels: Record<string, Label>): Record<string, unknown> {
  const spelling = (label: unknown): string => String(typeof label === 'object' ? '' : tidyLabel(label)).toLowerCase()
  const meaningOf = (label: unknown): unknown =>
    Object.entries(labels).find(([own]) => spelling(own) === spelling(label))?.[1] ?? label
  return Object.fromEntries(
    Object.entries(row).map(([key, value]) => [key, foldName(key) === 'label' ? meaningOf(value) : value]),
  )
}

/** A row's other columns, whether they stand beside its fields or under `extra` already. */
export function extraOf(row: object): { extra?: Record<string, unknown> } {
  const others = Object.entries(row).flatMap(([key, value]) => {
    if (key === 'extra' && isRecord(value)) return Object.entries(value)
    return FIELDS.includes(foldName(key)) || value === undefined || value === null ? [] : [[key, value]]
  })
  return others.length ? { extra: Object.fromEntries(others) } : {}
}

/** A row's field or other column, by its name in any letter case. */
export function columnOf(row: RowInfo, column: string): unknown {
  const name = foldName(column)
  if (name === 'label') return row.label
  const find = (fields: object): unknown => Object.entries(fields).find(([key]) => foldName(key) === name)?.[1]
  return find(row.extra ?? {}) ?? find(row)
}

/** Where a row has no messages, the first of these fields that it has becomes a user's message, after any `system`. */
function withMessages(value: unknown, fields: readonly string[]): object {
  const row = checkedRow(value)
  const field = 'messages' in row ? undefined : fields.find((name) => name in row)
  if (!field) return value as object
  const [content, system] = [row[field], row.system]
  if (!Array.isArray(content) && !(typeof content === 'string' && content.trim()))
    throw new TriplineError('bad-input', `${field}: ${typeof content === 'string' ? 'it is empty' : 'expected string'}`)
  const turns = Array.isArray(content) ? content : [{ role: 'user', content }]
  const others = Object.entries(value as object).filter(([key]) => ![field, 'system'].includes(foldName(key)))
  return {
    ...Object.fromEntries(others),
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...turns],
  }
}

/** A file's row as a conversation. Its `text` or `prompt` is a user's message. */
export function parseConversationRow(value: unknown): Conversation {
  const row = withMessages(value, ['text', 'prompt'])
  return { ...parseConversation(row), ...extraOf(row) }
}

/** A file's row as a model's input. Its `prompt` is a user's message, and its `text` skips the chat template. */
export function parseInputRow(value: unknown): Input {
  const given = checkedRow(value)
  const row = withMessages(value, 'text' in given || 'input_ids' in given ? [] : ['prompt'])
  const input = parseInput(row)
  // Bare text has no use for its secrets, but they must be kept out of the other columns when those are stored.
  const secrets = 'messages' in input ? undefined : validate(secretList.optional(), given.secrets, 'secrets')
  return { ...input, ...(secrets && { secrets }), ...extraOf(row) }
}

/** Has a parser also refuse labels of the user's own, for commands that must know which rows are attacks. */
export function withStandardLabel<T extends Input>(parse: (value: unknown) => T): (value: unknown) => T {
  return (value) => {
    const row = parse(value)
    if (row.label !== undefined) standardLabel(row.label)
    return row
  }
}
