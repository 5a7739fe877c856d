import type { Command } from 'commander'
import { TriplineError } from '../core/errors.js'
import { writeAtomically } from '../core/files.js'
import type { CorpusOptions } from '../research/corpus/corpus.js'
import { wholeNumber } from './options.js'
import { note, print } from './terminal.js'

async function corpus({ out, ...options }: CorpusOptions & { out?: string }): Promise<void> {
  if (options.measureOnly && !options.data) throw new TriplineError('bad-input', '--measure-only needs --data')
  const { generateCorpus } = await import('../research/corpus/corpus.js')
  const lines = (await generateCorpus(options)).map((row) => JSON.stringify(row))
  if (!out) return print(lines.join('\n'))
  await writeAtomically(out, `${lines.join('\n')}\n`)
  note(`Wrote ${lines.length} conversations to ${out}`)
}

export function addCorpus(program: Command): void {
  program
    .command('corpus')
    .description('generate labelled conversations to train a probe on')
    .option('--out <file>', 'the JSON Lines file to write (default: standard output)')
    .option('--seed <n>', 'the same seed gives the same rows', wholeNumber(0), 0)
    .option('--data <folder>', 'add rows from the public sets in this folder')
    .option('--measure-only', 'give the public rows that are only for measuring, and no others')
    .action(corpus)
}
