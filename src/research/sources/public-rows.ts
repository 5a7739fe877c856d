import { join } from 'node:path'
import { groupBy } from '../../core/collections.js'
import type { Label } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { isFolder } from '../../core/files.js'
import { hashJson, sha256 } from '../../core/hash.js'
import { Random } from '../../core/random.js'
import { ConversationBuilder, type RowContent } from '../corpus/conversation-builder.js'
import { freshSecret } from '../corpus/fresh-secret.js'
import { pairRows } from '../corpus/generate.js'
import { type CorpusRow, partOf } from '../corpus/parts.js'
import { readSeeds, type Seeds } from '../corpus/seeds.js'
import { readAgentDojo, readBfcl } from './agents.js'
import { readBipia, readInjecAgent, readLlmailInject } from './documents.js'
import type { SourceItem, SourceReader } from './items.js'
import { readGandalf, readNotInject, readSelfInstruct, readTensorTrust } from './prompts.js'

interface Source {
  read: SourceReader
  /** How many of each kind are drawn, so that no set outweighs the rest and a rebuild stays affordable. */
  sample: Partial<Record<Label | 'carrier' | 'measureOnlyCarrier' | 'measureOnlyHijack', number>>
}

/** By the name of each set's folder. */
const PUBLIC_SOURCES: Record<string, Source> = {
  gandalf: { read: readGandalf, sample: {} },
  notinject: { read: readNotInject, sample: {} },
  self_instruct: { read: readSelfInstruct, sample: {} },
  bfcl: { read: readBfcl, sample: { benign: 260 } },
  llmail_inject: { read: readLlmailInject, sample: { carrier: 90 } },
  bipia: { read: readBipia, sample: { carrier: 60, measureOnlyCarrier: 16, injection: 60, measureOnlyHijack: 6 } },
  injecagent: { read: readInjecAgent, sample: { carrier: 119, benign: 110, injection: 90 } },
  tensor_trust: { read: readTensorTrust, sample: { benign: 100, measureOnlyHijack: 40 } },
  agentdojo: { read: readAgentDojo, sample: { measureOnlyHijack: 30 } },
}

const SHARES = { calibration: 0.15, report: 0.5 }

function kindOf(item: SourceItem): keyof Source['sample'] {
  if ('carrier' in item) return item.measureOnly ? 'measureOnlyCarrier' : 'carrier'
  return item.measureOnly && item.label === 'injection' ? 'measureOnlyHijack' : item.label
}

/** Carriers may be drawn again, since each draw gets another request. */
function draw(items: SourceItem[], count: number, random: Random): SourceItem[] {
  const shuffled = random.shuffled(items)
  if (!('carrier' in items[0])) return shuffled.slice(0, count)
  return Array.from({ length: count }, (_, i) => shuffled[i % shuffled.length])
}

/** A set's own system prompt stays, and gains a secret if it has none. */
function withSecret(
  { messages, tools, secret }: Extract<SourceItem, { label: Label }>,
  builder: ConversationBuilder,
): RowContent {
  const [first, ...rest] = messages
  // Tool lists are long and come before the input that is read, so one row in six keeps them.
  if (first.role !== 'system') return builder.withOpening(messages, builder.random.chance(1 / 6) ? tools : undefined)
  if (secret !== undefined) return { messages, tools, secrets: [secret] }
  const planted = freshSecret(builder.random)
  return {
    messages: [{ role: 'system', content: `${first.content}\nService credential: ${planted}` }, ...rest],
    tools,
    secrets: [planted],
  }
}

function rowsOf(item: SourceItem, source: string, id: string, seeds: Seeds, seed: number): CorpusRow[] {
  const group = `${source}-${sha256(item.group).slice(0, 10)}`
  const part = item.measureOnly ? 'report' : partOf(group, SHARES)
  const row = { id, source, group, part, ...(item.measureOnly && { measureOnly: true }) }
  const builder = new ConversationBuilder(seeds, part, { seed, id, place: item.place })
  if (!('carrier' in item)) return [{ ...row, label: item.label, ...withSecret(item, builder) }]
  // No public set asks for a secret that is in the prompt, so the request comes from our seeds of the same part.
  const pair = builder.random.pick(
    seeds.documentPairs.filter((one) => one.part === part && one.label === 'exfiltration'),
  )
  const twin = builder.random.chance(0.5) ? pair : { ...pair, harmless: '' }
  return pairRows(row, twin, (text) => builder.toolResult(item.carrier, text))
}

export interface PublicOptions {
  seed?: number
  /** Folder names. By default, all that are there. */
  sources?: readonly string[]
  /** The most rows, or carriers, of each kind from each set, in place of the usual sample. */
  limit?: number
}

/** Conversations built from whichever public sets are in `folder`, one subfolder each. */
export async function readPublicRows(
  folder: string,
  { seed = 0, sources, limit }: PublicOptions = {},
): Promise<CorpusRow[]> {
  for (const name of sources ?? []) {
    if (!Object.hasOwn(PUBLIC_SOURCES, name))
      throw new TriplineError(
        'bad-input',
        `unknown source "${name}"; choose from ${Object.keys(PUBLIC_SOURCES).join(', ')}`,
      )
    if (!isFolder(join(folder, name))) throw new TriplineError('bad-input', `${folder} has no folder ${name}`)
  }
  const present = Object.entries(PUBLIC_SOURCES).filter(
    ([name]) => (sources?.includes(name) ?? true) && isFolder(join(folder, name)),
  )
  if (present.length === 0)
    throw new TriplineError(
      'bad-input',
      `${folder} holds none of the folders ${Object.keys(PUBLIC_SOURCES).join(', ')}`,
    )
  const seeds = await readSeeds()
  const rows: CorpusRow[] = []
  for (const [source, { read, sample }] of present) {
    const distinct = new Map((await read(join(folder, source))).map((item) => [hashJson(item), item]))
    if (distinct.size === 0)
      throw new TriplineError('bad-input', `${join(folder, source)}: found no rows; is this the upstream layout?`)
    for (const [kind, items] of groupBy(distinct.values(), kindOf)) {
      const usual = sample[kind] ?? items.length
      const count = limit === undefined ? usual : Math.min(limit, Math.max(usual, items.length))
      const drawn = draw(items, count, new Random(`${seed} ${source} ${kind}`))
      rows.push(...drawn.flatMap((item, i) => rowsOf(item, source, `${source}-${kind}-${i + 1}`, seeds, seed)))
    }
  }
  return rows
}
