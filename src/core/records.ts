import { artifactFormatOf } from './artifact.js'
import { isRecord } from './collections.js'
import type { Conversation, RowId } from './conversation.js'
import { locate, TriplineError } from './errors.js'
import { idOf, parseConversation } from './input-schema.js'
import { describeBrokenDocument, describeSyntaxError, tryParseJson } from './json.js'
import { displayName, type Line, MAX_DOCUMENT_BYTES, readLines } from './lines.js'

const MAX_ROW_CHARACTERS = 16 * 2 ** 20

interface RowPlace {
  id: RowId
  /** From 1. Blank lines do not count. */
  number: number
  /** The file and row, for messages. */
  place: string
}

export type ReadRow<T> = RowPlace & ({ value: T; error?: undefined } | { value?: undefined; error: TriplineError })

type JsonValue = { line?: number; value?: unknown; fault?: string }

export const isTableName = (path: string): boolean => /\.[ct]sv$/i.test(path)

function valueOnLine({ number, text, fault }: Line): JsonValue {
  if (fault) return { line: number, fault }
  if (text.length > MAX_ROW_CHARACTERS) return { line: number, fault: 'longer than 16 MiB' }
  try {
    return { line: number, value: JSON.parse(text) }
  } catch (error) {
    return { line: number, fault: describeSyntaxError(error, text) }
  }
}

/** A file whose first line is no whole object: an array, indented objects, or JSON Lines that start badly. */
function valuesInDocument(lines: Line[], name: string): JsonValue[] {
  // A JSON string cannot hold a line break, so neither this nor the joining of objects below can touch one.
  const text = lines
    .map((line, i) => '\n'.repeat(line.number - (lines[i - 1]?.number ?? 1)) + line.text)
    .join('')
    .replace(/,(?=\n+[\]}]| *\]?$)/g, ' ')
  const unreadable = lines.find((line) => line.fault)
  // `jq` prints indented objects one after another.
  const whole = unreadable ? undefined : (tryParseJson(text) ?? tryParseJson(`[${text.replace(/\}\n+\{/g, '},{')}]`))
  const refusal = (cause: string): TriplineError => new TriplineError('bad-input', `${name}: ${cause}`)
  const format = artifactFormatOf(whole)
  if (format) throw refusal(`expected rows, but it is a ${format} file`)
  if (whole !== undefined) return (Array.isArray(whole) ? whole : [whole]).map((value) => ({ value }))
  const isDocument = lines[0].text === '{' || /^\[\s*(\{|$)/.test(lines[0].text)
  if (!isDocument && isTableName(name))
    throw refusal('expected one JSON object a line; only `tripline eval` and `tripline probe train` read tables')
  if (!isDocument) return lines.map(valueOnLine)
  if (unreadable) throw new TriplineError('bad-input', `${name}, line ${unreadable.number}: ${unreadable.fault}`)
  throw refusal(describeBrokenDocument(text))
}

async function* readValues(path: string): AsyncGenerator<JsonValue> {
  const name = displayName(path)
  const held: Line[] = []
  let heldSize = 0
  let isJsonLines: boolean | undefined
  for await (const line of readLines(path)) {
    isJsonLines ??= line.text.startsWith('{') && isRecord(tryParseJson(line.text))
    if (isJsonLines) {
      yield valueOnLine(line)
      continue
    }
    held.push(line)
    heldSize += line.text.length
    if (heldSize > MAX_DOCUMENT_BYTES) {
      throw new TriplineError(
        'bad-input',
        `${name}: past 256 MiB a file must be JSON Lines, and its first line is not an object`,
      )
    }
  }
  if (held.length) yield* valuesInDocument(held, name)
}

/** Streams JSON Lines, a JSON array or one object. A bad row comes out as an error, and the rest follow. */
export async function* readRows<T extends object>(
  path: string,
  parse: (value: unknown) => T,
): AsyncGenerator<ReadRow<T & { id: RowId }>> {
  let number = 0
  for await (const { line, value, fault } of readValues(path)) {
    number++
    const id = idOf(value) ?? number
    const place = `${displayName(path)}, row ${number}${line && line !== number ? ` (line ${line})` : ''}`
    let row: ReadRow<T & { id: RowId }>
    try {
      if (fault) throw new TriplineError('bad-input', fault)
      row = { id, number, place, value: { ...parse(value), id } }
    } catch (error) {
      row = { id, number, place, error: locate(error, place) }
    }
    yield row
  }
  if (number === 0) throw new TriplineError('bad-input', `${displayName(path)}: there are no rows`)
}

/** Every row, or the first bad row's error. */
export async function readAllRows<T extends object>(
  path: string,
  parse: (value: unknown) => T,
): Promise<(T & { id: RowId })[]> {
  const values: (T & { id: RowId })[] = []
  for await (const row of readRows(path, parse)) {
    if (row.error) throw row.error
    values.push(row.value)
  }
  return values
}

/** Reads a file of conversations. Throws on the first bad row, naming it. */
export function readConversations(path: string): Promise<Conversation[]> {
  return readAllRows(path, parseConversation)
}
