import { buffer } from 'node:stream/consumers'
import type { Command } from 'commander'
import type { Conversation } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { readText } from '../core/files.js'
import { readRows } from '../core/records.js'
import { parseInputRow, type RowOptions } from '../core/row-fields.js'
import { decodeText } from '../core/text.js'
import { discoverSecrets } from '../secrets/discover.js'
import { formatsFrom, formatsOption } from './honey-options.js'
import { columnsOption } from './options.js'
import { EXIT, print, printable, raiseExit, reportBadRow } from './terminal.js'

const ROLES = ['system', 'developer', 'user', 'tool', 'function'] as const

interface Flags extends RowOptions {
  formats?: string
  text?: boolean
  json?: boolean
}

function parseSearchable(value: unknown): { input: string | Conversation } {
  const row = parseInputRow(value)
  if ('input_ids' in row) throw new TriplineError('bad-input', 'expected messages or text')
  return { input: 'text' in row ? row.text : row }
}

async function readWhole(file: string): Promise<string> {
  return file === '-' ? decodeText(await buffer(process.stdin), 'standard input') : readText(file)
}

async function discover(file: string, flags: Flags): Promise<void> {
  const formats = await formatsFrom(flags.formats)
  function report(id: string | number, input: string | Conversation): void {
    const path = flags.text && file !== '-' ? file : undefined
    const secrets = discoverSecrets(input, formats, { path, roles: ROLES }).map(({ value, ...place }) => place)
    if (secrets.length) raiseExit(EXIT.found)
    const name = printable(String(id))
    const lines = secrets.map(({ format, start, end, message, part }) => {
      const within =
        (message === undefined ? '' : `message ${message}, `) + (part === undefined ? '' : `part ${part}, `)
      return `${name}: ${format} at ${within}${start}-${end}`
    })
    print(flags.json ? JSON.stringify({ id, secrets }) : lines.join('\n') || `${name}: no secrets`)
  }
  if (flags.text) return report(1, await readWhole(file))
  for await (const row of readRows(file, parseSearchable, flags)) {
    if (row.error) reportBadRow(row.id, row.error)
    else report(row.id, row.value.input)
  }
}

export function addHoneyDiscover(honey: Command): void {
  honey
    .command('discover')
    .description('show where prompts and tool results hold credentials, and never the values')
    .argument('<file>', 'conversations or {"text"} rows, or - for standard input')
    .addOption(columnsOption())
    .option('--text', 'read the file as one plain text')
    .addOption(formatsOption())
    .option('--json', 'one JSON line a row')
    .action(discover)
}
