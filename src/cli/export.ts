import { type Command, InvalidArgumentError } from 'commander'
import { PRECISIONS, type Precision } from '../model/precision.js'
import { exportModel } from '../model/source.js'
import { choice, revisionOption } from './options.js'
import { onProgress, print, printable } from './terminal.js'

interface Flags {
  out: string
  precision: Precision
  revision?: string
  adapter?: Record<string, string>
  json?: boolean
}

function namedFolder(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, folder] = /^([^=]+)=(.+)$/.exec(value) ?? []
  if (!name) throw new InvalidArgumentError('Expected NAME=FOLDER.')
  return { ...earlier, [name]: folder }
}

export function addExport(program: Command): void {
  program
    .command('export')
    .argument('<model>', 'a hub id or a checkpoint folder')
    .requiredOption('--out <folder>', 'an empty folder, or an earlier export to replace')
    .addOption(choice('--precision <name>', 'of the weights', PRECISIONS).default('int8'))
    .addOption(revisionOption())
    .option('--adapter <name=folder>', 'a PEFT LoRA adapter to carry along; may be repeated', namedFolder)
    .option('--json', 'print the result as JSON')
    .action(async (model: string, { json, adapter, ...flags }: Flags) => {
      await exportModel(model, { ...flags, adapters: adapter, onProgress })
      const { out, precision } = flags
      print(json ? JSON.stringify({ model, precision, out }) : printable(`Exported ${model} in ${precision} to ${out}`))
    })
}
