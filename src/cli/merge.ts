import type { Command } from 'commander'
import { mergeActivations } from '../model/extraction/merge.js'
import { claimOutput } from './rows.js'
import { note } from './terminal.js'

export function addMerge(program: Command): void {
  program
    .command('merge')
    .argument('<files...>', 'activation files')
    .requiredOption('--out <file>', 'the .safetensors file to write')
    .action(async (files: string[], { out }: { out: string }) => {
      claimOutput(out, ...files)
      note(`Wrote ${await mergeActivations(files, out)} rows to ${out}`)
    })
}
