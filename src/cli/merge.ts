import type { Command } from 'commander'
import { mergeActivations } from '../model/extraction/merge.js'
import { claimOutput } from './rows.js'
import { note } from './terminal.js'

export function addMerge(program: Command): void {
  program
    .command('merge')
    .argument('<files...>', 'activation files')
    .requiredOption('--out <file>', 'the .safetensors or .npy file to write')
    .option('--bfloat16', 'store single tokens in half the space, which PyTorch reads and NumPy does not')
    .action(async (files: string[], { out, bfloat16 }: { out: string; bfloat16?: boolean }) => {
      claimOutput(out, ...files)
      note(`Wrote ${await mergeActivations(files, out, { bfloat16 })} rows to ${out}`)
    })
}
