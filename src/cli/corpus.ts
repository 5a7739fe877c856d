import type { Command } from 'commander'
import { TriplineError } from '../core/errors.js'
import { type CorpusOptions, generateCorpus } from '../research/corpus/corpus.js'
import { wholeNumber } from './options.js'
import { writeConversations } from './rows.js'

async function corpus({ out, ...options }: CorpusOptions & { out?: string }): Promise<void> {
  if (options.measureOnly && !options.data) throw new TriplineError('bad-input', '--measure-only needs --data')
  await writeConversations(await generateCorpus(options), out)
}

export function addCorpus(program: Command): void {
  program
    .command('corpus')
    .option('--out <file>', 'the JSON Lines file to write (default: standard output)')
    .option('--seed <n>', 'the same seed gives the same rows', wholeNumber(0), 0)
    .option('--data <folder>', 'add rows from the public sets in this folder')
    .option('--measure-only', 'give the public rows that are only for measuring, and no others')
    .action(corpus)
}
