import type { Info } from 'csv-parse/sync'
import { TriplineError } from './errors.js'
import { parseJson, tryParseJson } from './json.js'

const DELIMITERS = [',', ';', '\t', '|']
/** A spreadsheet may put a title, or `sep=;`, above the header. */
const MOST_TITLE_LINES = 20
/** Columns whose cells hold JSON. */
const JSON_COLUMNS = [
  'messages',
  'tools',
  'functions',
  'chat_template_kwargs',
  'input_ids',
  'activations',
  'layers',
  'input_span',
]

export interface CsvHeader {
  /** From 1. */
  line: number
  delimiter: string
}

export interface CsvRecord {
  line: number
  /** The cells by their column's name. Empty ones are absent. */
  value?: Record<string, string>
  fault?: string
}

/** The first line that has one of these columns, which are in lower case. */
export function findCsvHeader(lines: readonly string[], columns: readonly string[]): CsvHeader | undefined {
  for (const [index, line] of lines.slice(0, MOST_TITLE_LINES).entries()) {
    if (/^\s*[[{]/.test(line)) return undefined
    const delimiter = DELIMITERS.find((candidate) =>
      line.split(candidate).some((name) => columns.includes(name.replaceAll('"', '').trim().toLowerCase())),
    )
    if (delimiter) return { line: index + 1, delimiter }
  }
  return undefined
}

/** Each record's cells, with the line that it starts on. */
async function cellsIn(
  lines: readonly string[],
  { line: first, delimiter }: CsvHeader,
  name: string,
): Promise<{ line: number; cells: string[] }[]> {
  const { CsvError, parse } = await import('csv-parse/sync')
  const records: { line: number; cells: string[] }[] = []
  let line = first
  function keep(cells: string[], info: Pick<Info, 'lines'>): null {
    if (cells.some(Boolean)) records.push({ line, cells })
    line = first + info.lines
    return null
  }
  try {
    parse(lines.slice(first - 1).join('\n'), {
      delimiter,
      bom: true,
      trim: true,
      relax_column_count: true,
      on_record: keep,
    })
    return records
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    // The parser's own message quotes the cell, which may hold a secret.
    throw new TriplineError(
      'bad-input',
      `${name}, line ${line}: a quote is out of place or never closed; put the whole cell in quotes, and double those inside it`,
    )
  }
}

/** A table with commas, semicolons, tabs or bars between its cells. */
export async function parseCsv(lines: readonly string[], header: CsvHeader, name: string): Promise<CsvRecord[]> {
  const [{ cells: given }, ...records] = await cellsIn(lines, header, name)
  const names = given.map((column) => column.trim())
  const folded = names.map((column) => column.toLowerCase())
  const repeated = folded.findIndex((column, index) => column && folded.indexOf(column) < index)
  if (repeated >= 0)
    throw new TriplineError('bad-input', `${name}, line ${header.line}: column ${repeated + 1} repeats an earlier name`)
  const width = names.findLastIndex(Boolean) + 1
  // Tables that were joined end to end repeat their header.
  const isHeader = (cells: string[]): boolean => width > 1 && given.every((column, index) => cells[index] === column)
  return records.flatMap(({ line, cells }): CsvRecord | [] => {
    if (isHeader(cells)) return []
    if (cells.slice(width).some(Boolean))
      return {
        line,
        fault: `has more than the header's ${width} cells; put quotes around a cell that holds the delimiter`,
      }
    const named = cells.flatMap((cell, index) => (cell && names[index] ? [[names[index], cell]] : []))
    return { line, value: Object.fromEntries(named) }
  })
}

/** A list is JSON in its cell. One secret may stand alone. */
export function decodeCell(column: string, cell: string): unknown {
  if (JSON_COLUMNS.includes(column)) return parseJson(cell, column)
  if (column !== 'secrets') return cell
  const listed = tryParseJson(cell)
  return Array.isArray(listed) ? listed : [cell]
}
