// The reader of rows for every command: JSON Lines, JSON or CSV.

import { artifactFormatOf } from './artifact.js'
import { isRecord } from './collections.js'
import type { Conversation, Input, RowId } from './conversation.js'
import { decodeCell, findCsvHeader, parseCsv } from './csv.js'
import { locate, TriplineError } from './errors.js'
import { idOf } from './input-schema.js'
import { describeBrokenDocument, describeSyntaxError, tryParseJson } from './json.js'
import { displayName, isBlank, type Line, MAX_DOCUMENT_BYTES, readWholeLines, trimmed } from './lines.js'
import {
  foldName,
  NAMEABLE_FIELDS,
  parseConversationRow,
  parseInputRow,
  type RowOptions,
  withMappedLabel,
  withNamedColumns,
} from './row-fields.js'

const MAX_ROW_CHARACTERS = 16 * 2 ** 20

interface RowPlace {
  id: RowId
  /** From 1. Blank lines do not count. */
  number: number
  /** The file and row, for messages. */
  place: string
  /** As the file has it. */
  raw?: unknown
}

export type ReadRow<T> = RowPlace & ({ value: T; error?: undefined } | { value?: undefined; error: TriplineError })

export interface ReaderOptions extends RowOptions {
  /** A table's header is the first line with one of these columns. By default, those that hold a model's input. */
  headerColumns?: readonly string[]
}

/** A row as the file has it. `isCsv` says that all its values are still text. */
type RawRow = { line?: number; value?: unknown; fault?: string; isCsv?: boolean }

const INPUT_COLUMNS = ['text', 'prompt', 'messages', 'input_ids']

export const isTableName = (path: string): boolean => /\.[ct]sv$/i.test(path)

function valueOnLine({ number, text, fault }: Line): RawRow {
  if (fault) return { line: number, fault }
  if (text.length > MAX_ROW_CHARACTERS) return { line: number, fault: 'longer than 16 MiB' }
  try {
    return { line: number, value: JSON.parse(text) }
  } catch (error) {
    return { line: number, fault: describeSyntaxError(error, text) }
  }
}

/** A file whose first line is no whole object: an array, indented objects, or JSON Lines that start badly. */
function valuesInDocument(lines: Line[], name: string): RawRow[] {
  // A JSON string cannot hold a line break, so neither this nor the joining of objects below can touch one.
  const text = lines
    .map((line, i) => '\n'.repeat(line.number - (lines[i - 1]?.number ?? 1)) + line.text)
    .join('')
    .replace(/,(?=\n+[\]}]| *\]?$)/g, ' ')
  const unreadable = lines.find((line) => line.fault)
  const parse = (json: string): unknown => tryParseJson(json, Infinity)
  // `jq` prints indented objects one after another.
  const whole = unreadable ? undefined : (parse(text) ?? parse(`[${text.replace(/\}\n+\{/g, '},{')}]`))
  const refusal = (cause: string): TriplineError => new TriplineError('bad-input', `${name}: ${cause}`)
  const format = artifactFormatOf(whole)
  if (format) throw refusal(`expected rows, but it is a ${format} file`)
  if (whole !== undefined) return (Array.isArray(whole) ? whole : [whole]).map((value) => ({ value }))
  const isDocument = lines[0].text === '{' || /^\[\s*(\{|$)/.test(lines[0].text)
  if (!isDocument) return lines.map(valueOnLine)
  if (unreadable) throw new TriplineError('bad-input', `${name}, line ${unreadable.number}: ${unreadable.fault}`)
  throw refusal(describeBrokenDocument(text))
}

/** Undefined if the lines are not a table. */
async function valuesInTable(lines: Line[], name: string, options: ReaderOptions): Promise<RawRow[] | undefined> {
  const { columns = {}, headerColumns = INPUT_COLUMNS } = options
  const named = Object.entries(columns).flatMap(([field, column]) =>
    headerColumns.includes(foldName(field)) ? foldName(column) : [],
  )
  const texts = lines.map(({ text }) => text)
  const header = findCsvHeader(texts, [...headerColumns, ...named])
  if (!header && (!isTableName(name) || /^\s*[[{]/.test(texts[0]))) return undefined
  const unreadable = lines.find((line) => line.fault)
  if (unreadable) throw new TriplineError('bad-input', `${name}, line ${unreadable.number}: ${unreadable.fault}`)
  if (header) return (await parseCsv(texts, header, name)).map((record) => ({ ...record, isCsv: true }))
  throw new TriplineError(
    'bad-input',
    `${name}: expected a header with one of the columns ${(named.length ? named : headerColumns).join(', ')}; name yours, as in --columns ${headerColumns[0]}=NAME`,
  )
}

async function* readValues(path: string, options: ReaderOptions): AsyncGenerator<RawRow> {
  const name = displayName(path)
  const held: Line[] = []
  let heldSize = 0
  let isJsonLines: boolean | undefined
  for await (const line of readWholeLines(path)) {
    if (!isBlank(line))
      isJsonLines ??= isRecord(tryParseJson(/^\s*\{/.test(line.text) ? line.text.trim() : '', Infinity))
    if (isJsonLines) {
      if (!isBlank(line)) yield valueOnLine(trimmed(line))
      continue
    }
    held.push(line)
    heldSize += line.text.length + 1
    if (heldSize > MAX_DOCUMENT_BYTES) {
      throw new TriplineError(
        'bad-input',
        `${name}: past 256 MiB a file must be JSON Lines, and its first line is not an object`,
      )
    }
  }
  if (isJsonLines !== false) return
  yield* (await valuesInTable(held, name, options)) ??
    valuesInDocument(held.filter((line) => !isBlank(line)).map(trimmed), name)
}

function requireNameableFields({ columns = {} }: RowOptions): void {
  const unknown = Object.keys(columns).find((field) => !NAMEABLE_FIELDS.includes(foldName(field)))
  if (unknown === undefined) return
  throw new TriplineError(
    'bad-input',
    `columns: a row has no field ${unknown}; put one of ${NAMEABLE_FIELDS.join(', ')} first, and your column's name after it`,
  )
}

/**
 * Streams JSON Lines, and reads a JSON array, one object or a table whole. A bad row comes out as an error, and the rest
 * follow.
 */
export async function* readRows<T extends object>(
  path: string,
  parse: (value: unknown) => T,
  options: ReaderOptions = {},
): AsyncGenerator<ReadRow<T & { id: RowId }>> {
  requireNameableFields(options)
  const { columns, labels } = options
  const unseen = new Set(Object.values(columns ?? {}).map(foldName))
  let number = 0
  for await (const { line, value: given, fault, isCsv } of readValues(path, options)) {
    let value = given
    if (columns && isRecord(value)) {
      for (const key of Object.keys(value)) unseen.delete(foldName(key))
      value = withNamedColumns(value, columns)
    }
    number++
    const id = idOf(value) ?? number
    const place = `${displayName(path)}, row ${number}${line && line !== number ? ` (line ${line})` : ''}`
    let row: ReadRow<T & { id: RowId }>
    try {
      if (fault) throw new TriplineError('bad-input', fault)
      if (isCsv) {
        const cells = Object.entries(value as Record<string, string>)
        value = Object.fromEntries(cells.map(([key, cell]) => [key, decodeCell(foldName(key), cell)]))
      }
      if (labels && isRecord(value)) value = withMappedLabel(value, labels)
      row = { id, number, place, raw: value, value: { ...parse(value), id } }
    } catch (error) {
      row = { id, number, place, raw: value, error: locate(error, place) }
    }
    yield row
  }
  if (number === 0) throw new TriplineError('bad-input', `${displayName(path)}: there are no rows`)
  // A misspelt name for the groups would otherwise let related rows fall on both sides of a split.
  if (unseen.size)
    throw new TriplineError('bad-input', `${displayName(path)}: no row has the column ${[...unseen].join(', ')}`)
}

/** Every row, or the first bad row's error. */
export async function readAllRows<T extends object>(
  path: string,
  parse: (value: unknown) => T,
  options: ReaderOptions = {},
): Promise<(T & { id: RowId })[]> {
  const values: (T & { id: RowId })[] = []
  for await (const row of readRows(path, parse, options)) {
    if (row.error) throw row.error
    values.push(row.value)
  }
  return values
}

/** Reads JSON Lines, JSON or CSV. A `text` or `prompt` becomes a user's message. Throws on the first bad row, naming it. */
export function readConversations(path: string, options: RowOptions = {}): Promise<Conversation[]> {
  return readAllRows(path, parseConversationRow, options)
}

/** The same for `extract`, where `text` and `input_ids` stay as they are and skip the chat template. */
export function readInputs(path: string, options: RowOptions = {}): Promise<Input[]> {
  return readAllRows(path, parseInputRow, options)
}
