import type { Info } from 'csv-parse/sync'
import { TriplineError } from '../../../core/errors.js'
import { readText } from '../../../core/files.js'
import { lazyPackage } from '../../../core/lazy.js'

const csv = lazyPackage<typeof import('csv-parse/sync')>('csv-parse/sync')

const DELIMITERS = [',', ';', '\t', '|']
/** A spreadsheet may put a title, or `sep=;`, above the header. */
const MOST_TITLE_LINES = 20

export interface CsvRecord {
  line: number
  /** By the column's name in lower case. Empty cells are absent. */
  cells: Record<string, string>
  fault?: string
}

function findHeader(text: string, path: string): { line: number; delimiter: string } {
  for (const [index, line] of text.split('\n', MOST_TITLE_LINES).entries()) {
    const delimiter = DELIMITERS.find((candidate) => {
      const names = line.split(candidate).map((name) => name.replaceAll('"', '').trim().toLowerCase())
      return names.includes('label') && (names.includes('text') || names.includes('messages'))
    })
    if (delimiter) return { line: index + 1, delimiter }
  }
  throw new TriplineError('bad-input', `${path}: expected a header with the columns label, and text or messages`)
}

/** Each record with the line that it starts on. */
function recordsIn(text: string, path: string): { line: number; record: string[] }[] {
  const { line: first, delimiter } = findHeader(text, path)
  const body = text.split('\n').slice(first - 1)
  const records: { line: number; record: string[] }[] = []
  let line = first
  function keep(record: string[], { lines }: Pick<Info, 'lines'>): null {
    if (record.some(Boolean)) records.push({ line, record })
    line = first + lines
    return null
  }
  try {
    csv().parse(body.join('\n'), { delimiter, trim: true, relax_column_count: true, on_record: keep })
    return records
  } catch (error) {
    if (!(error instanceof csv().CsvError)) throw error
    // The parser's own message quotes the cell, which may hold a secret.
    throw new TriplineError(
      'bad-input',
      `${path}, line ${line}: a quote is out of place or never closed; put the whole cell in quotes, and double those inside it`,
    )
  }
}

/** A table of labelled texts, with commas, semicolons, tabs or bars between its cells. */
export async function readCsv(path: string): Promise<CsvRecord[]> {
  const [header, ...records] = recordsIn((await readText(path)).replace(/\r\n?/g, '\n'), path)
  const names = header.record.map((name) => name.trim().toLowerCase())
  const repeated = names.findIndex((name, column) => name && names.indexOf(name) < column)
  if (repeated >= 0)
    throw new TriplineError('bad-input', `${path}, line ${header.line}: column ${repeated + 1} repeats an earlier name`)
  if (records.length === 0) throw new TriplineError('bad-input', `${path}: there are no rows`)
  const width = names.findLastIndex(Boolean) + 1
  return records.map(({ line, record }) => ({
    line,
    cells: Object.fromEntries(record.flatMap((cell, column) => (cell && names[column] ? [[names[column], cell]] : []))),
    ...(record.slice(width).some(Boolean) && {
      fault: `has more than the header's ${width} cells; put quotes around a cell that holds the delimiter`,
    }),
  }))
}
