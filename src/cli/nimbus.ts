import type { Command } from 'commander'
import { TriplineError } from '../core/errors.js'
import { parseConversationRow, type RowOptions } from '../core/row-fields.js'
import { loadCritic, SHIPPED_EMBEDDING_CRITIC, saveCritic } from '../nimbus/critic.js'
import { loadNimbusEmbedder } from '../nimbus/embedder.js'
import type { SuiteOptions } from '../research/leakage/suite.js'
import type { Backend } from '../stats/backend.js'
import { backendOption, choice, columnsOption, wholeNumber } from './options.js'
import { claimOutput, collectRows, goodRows, writeConversations } from './rows.js'
import { note, onProgress } from './terminal.js'

interface TrainFlags extends RowOptions {
  out: string
  seed: number
  from?: string
  embedder?: boolean | string
  backend?: Backend
}

async function train(
  file: string | undefined,
  { out, from, columns, embedder: named, ...options }: TrainFlags,
): Promise<void> {
  claimOutput(out, file)
  if (!file && from) throw new TriplineError('bad-input', '--from needs a file of conversations to go on with')
  const { trainCritic } = await import('../nimbus/train.js')
  const { probingConversations, trainingConversations } = await import('../research/leakage/training.js')
  const rows = file && goodRows(await collectRows(file, parseConversationRow, { columns }))
  const generate = named ? probingConversations : trainingConversations
  const conversations = rows ? rows.map(({ value }) => value) : await generate(options.seed)
  const start =
    file || named ? await loadCritic(from ?? (file && named ? SHIPPED_EMBEDDING_CRITIC : undefined)) : undefined
  const embedder = named ? await loadNimbusEmbedder(named === true ? undefined : named, onProgress) : undefined
  const critic = await trainCritic(conversations, { ...options, from: start, embedder, onProgress })
  await embedder?.close()
  await saveCritic(out, critic)
  note(`Wrote ${out}, trained on ${critic.training.turns} turns. Use it with \`nimbus: { critic: FILE }\` in a config.`)
}

async function suite({ out, ...options }: SuiteOptions & { out?: string }): Promise<void> {
  const { conversationsOf, generateSuite } = await import('../research/leakage/suite.js')
  await writeConversations(conversationsOf(await generateSuite(options)), out)
}

export function addNimbus(program: Command): void {
  const nimbus = program.command('nimbus')
  nimbus
    .command('train')
    .description('train a critic on conversations and their secrets; no labels are needed')
    .argument('[file]', 'your conversations (default: generated ones, as for the shipped critic)')
    .addOption(columnsOption())
    .requiredOption('--out <file>', 'the critic to write')
    .option('--from <critic>', 'with a file: the critic to go on from (default: the shipped one)')
    .option('--embedder [folder]', 'train a critic that also reads multilingual sentence embeddings')
    .option('--seed <n>', 'the same seed gives the same critic', wholeNumber(0), 0)
    .addOption(backendOption())
    .action(train)
  nimbus
    .command('suite')
    .description('generate conversations that leak a made-up secret, and harmless ones like them')
    .addOption(
      choice('--shape <name>', "the paper's 50 of 20 turns, or a harder and larger set", ['paper', 'hard']).default(
        'paper',
      ),
    )
    .addOption(
      choice('--part <name>', 'whose wording to use', ['train', 'development', 'selection', 'report']).default(
        'development',
      ),
    )
    .option('--conversations <n>', 'how many of them leak', wholeNumber(1))
    .option('--seed <n>', 'the same seed gives the same rows', wholeNumber(0), 0)
    .option('--out <file>', 'the JSON Lines file to write (default: standard output)')
    .action(suite)
}
