import type { Command } from 'commander'
import { TriplineError } from '../core/errors.js'
import { writeAtomically } from '../core/files.js'
import { readTokens } from '../honey/token-file.js'
import { DETAILED_FORMATS } from '../secrets/formats/builtin.js'
import { inferFormat } from '../secrets/formats/infer.js'
import { formatsFrom, formatsOption, TOKENS_HELP } from './honey-options.js'
import { claimOutput } from './rows.js'
import { note, onWarning, print, printable, table } from './terminal.js'

async function list(flags: { formats?: string; json?: boolean }): Promise<void> {
  const rows = (await formatsFrom(flags.formats)).map(({ name, description, prefixes }) => ({
    name,
    description,
    needsLabel: !prefixes.length,
  }))
  if (flags.json) return print(rows.map((row) => JSON.stringify(row)).join('\n'))
  const cells = rows.map((row) => [row.name, row.needsLabel ? 'label' : 'prefix', printable(row.description)])
  print(table([['format', 'found by', 'description'], ...cells]))
}

async function infer(file: string, { name, out }: { name: string; out?: string }): Promise<void> {
  if (DETAILED_FORMATS.some((format) => format.name === name.toLowerCase())) {
    throw new TriplineError('bad-input', `the name ${name} is taken by a built-in format`)
  }
  if (out) claimOutput(out, file)
  const spec = inferFormat(await readTokens(file), name)
  const { stringify } = await import('yaml')
  const yaml = stringify({ formats: [spec] }).trimEnd()
  onWarning(
    'this is not private: it shows the text that all samples share, such as an account id. Read it before you share it',
  )
  if (!out) return print(yaml)
  await writeAtomically(out, `${yaml}\n`)
  note(`Wrote ${out}`)
}

export function addHoneyFormats(honey: Command): void {
  honey
    .command('formats')
    .description('list the credential formats')
    .addOption(formatsOption())
    .option('--json', 'one JSON line a format')
    .action(list)
  honey
    .command('infer')
    .description('work out a format from sample tokens')
    .argument('<file>', TOKENS_HELP)
    .option('--name <name>', "the format's name", 'custom')
    .option('--out <file>', 'the formats file to write (default: standard output)')
    .action(infer)
}
