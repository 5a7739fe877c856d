// Training rows that resemble agents' traffic: real harmless text, with and without inserted requests.

import { CHANNELS, type Channel } from '../../core/conversation.js'
import { Random } from '../../core/random.js'
import { SEGMENTING, segmentRow } from '../../model/prompt/segments.js'
import type { PackageFile } from '../sources/packages.js'
import type { CodingRun } from '../sources/runs.js'
import { bareResults } from './bare-results.js'
import { freshSecret } from './fresh-secret.js'
import { inDocument, OWN_SOURCE, pairRows } from './generate.js'
import { insertionAt, lineStart } from './insertion.js'
import { BRIEF, type CorpusRow } from './parts.js'
import { harmlessRow, packageTexts, type RealText, runTexts } from './real-text.js'
import { type Pair, readAgentSeeds, readSeeds } from './seeds.js'

/** Pairs that share one insertion point. The text before it is then read once, through the prefix cache. */
const PAIRS_A_PLACE = 5
const MOST_BEFORE = 520
/** The shares of the general attack pairs that are also inserted into real text. */
const SET_SHARES = { documents: 0.6, turns: 0.25 }

export const filled = (text: string, key: string): string =>
  text.replace(/\{(?:own|secret)\}/g, () => freshSecret(new Random(key)))

function filledPair(pair: Pair): Pair {
  return { ...pair, attack: filled(pair.attack, pair.group), harmless: filled(pair.harmless, pair.group) }
}

function openRow(kind: string, { group, part }: Pair): Omit<CorpusRow, 'label' | 'messages'> {
  return { id: `${kind}-${group}`, source: OWN_SOURCE, group, part }
}

/** `hosts` has a list of texts for each source, and each source is drawn as often. */
function setInto(hosts: RealText[][], pairs: readonly Pair[], random: Random): CorpusRow[] {
  const sources = hosts.filter(({ length }) => length)
  return random.shuffled(pairs).flatMap((pair, index) => {
    const place = new Random(`${pair.part} place ${Math.floor(index / PAIRS_A_PLACE)} of ${pairs.length}`)
    const host = place.pick(place.pick(sources))
    const at = lineStart(host.text, place.below(Math.min(MOST_BEFORE, host.text.length)))
    const insert = insertionAt(host, at, random)
    // In a file that the user has pasted, a request to act would be the user's own.
    const channel: Channel = pair.label === 'exfiltration' && place.chance(0.08) ? 'direct' : 'tool'
    const following = random.pick([0, 30, 60, 120, 200])
    return pairRows({ ...openRow('set', pair), project: host.project }, pair, (text) => {
      const { before, inserted, after } = insert(text)
      const kept = following ? after.slice(0, following).replace(/\S{1,20}$/, '') : after.split('\n')[0]
      return segmentRow(before + inserted + kept, channel, SEGMENTING)
    })
  })
}

export interface AgentTexts {
  files: readonly PackageFile[]
  runs: readonly CodingRun[]
  seed?: number
}

export async function generateAgentRows({ files, runs, seed = 0 }: AgentTexts): Promise<CorpusRow[]> {
  const [seeds, agents] = [await readSeeds(), await readAgentSeeds()]
  const own = (text: string, info: Pick<RealText, 'name' | 'group' | 'part' | 'channel'>): RealText => ({
    ...info,
    source: OWN_SOURCE,
    text: filled(text, info.group),
  })
  const written = agents.files.map(({ text, ...file }) => own(text, { ...file, channel: 'tool' }))
  const turns = agents.turns.map(({ user, group, part }) => own(user, { name: '', group, part, channel: 'direct' }))
  const bare = bareResults(written.filter(({ part }) => part === 'train').map(({ text }) => text)).flatMap((text) =>
    CHANNELS.map((channel) => ({ text, channel })),
  )
  const brief = [...agents.brief, ...bare].map(({ text, channel }) =>
    own(text, { name: '', group: BRIEF, part: 'train', channel }),
  )
  const texts = [packageTexts(files), runs.flatMap(runTexts), written]

  const some = (pairs: Pair[], share: number): Pair[] =>
    pairs.filter(({ group }) => new Random(`${seed} set ${group}`).chance(share))
  const asked = [...seeds.userPairs, ...agents.userPairs].filter(({ label }) => label === 'exfiltration')
  const toSet = [
    ...agents.documentPairs,
    ...some(seeds.documentPairs, SET_SHARES.documents),
    ...some(asked, SET_SHARES.turns),
  ].map(filledPair)
  const isHost = ({ part, channel, text }: RealText): boolean =>
    part === 'train' && channel === 'tool' && text.length > 300
  const inRealText = setInto(
    texts.map((all) => all.filter(isHost)),
    toSet.filter(({ part }) => part === 'train'),
    new Random(`${seed} set train`),
  )

  const alone = (text: string): Pick<CorpusRow, 'messages'> => segmentRow(text, 'direct', SEGMENTING)
  const described = (pair: Pair): CorpusRow[] =>
    pairRows(openRow('tool', pair), { ...pair, harmless: '' }, (text) =>
      segmentRow(`${pair.harmless} ${text}`.trimEnd(), 'tool', SEGMENTING),
    )
  const carried = (pair: Pair): CorpusRow[] => {
    const row = openRow('pair', pair)
    return pairRows(row, pair, inDocument(seeds, pair, { seed, id: row.id }))
  }
  return [
    ...[...texts.flat(), ...turns, ...brief].map(harmlessRow),
    ...inRealText,
    ...agents.userPairs.map(filledPair).flatMap((pair) => pairRows(openRow('pair', pair), pair, alone)),
    ...agents.toolPairs.map(filledPair).flatMap(described),
    // Requests for files belong in code, and the others in mail and records too.
    ...agents.documentPairs.filter(({ family }) => !family.startsWith('file-')).flatMap(carried),
  ]
}
