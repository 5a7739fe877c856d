import type { Random } from '../../core/random.js'
import type { CorpusRow, Part } from './parts.js'
import { Scene, type Staged } from './scene.js'
import { type Carrier, type Pair, readSeeds, type Seeds } from './seeds.js'

export const OWN_SOURCE = 'tripline'

/** Puts a text in its place. It is chosen once for a pair, so the two rows differ in that text alone. */
type Setting = (text: string) => Staged

/** The carrier among other documents, as in an inbox or a page of search results. */
function lengthened(carrier: Carrier, others: readonly Carrier[], random: Random): Carrier {
  const count = (random.chance(0.15) ? 1 + random.below(3) : 0) + (random.chance(0.015) ? 8 : 0)
  const filler = Array.from({ length: count }, () => random.pick(others).document.replace('{insert}', ''))
  return { ...carrier, document: random.shuffled([carrier.document, ...filler]).join('\n\n') }
}

function inDocument(seeds: Seeds, scene: Scene, part: Part): Setting {
  const carriers = seeds.carriers.filter((carrier) => carrier.part === part)
  const carrier = lengthened(scene.random.pick(carriers), carriers, scene.random)
  const isPasted = scene.random.chance(0.18)
  return (text) => (isPasted ? scene.pastedDocument(carrier, text) : scene.toolResult(carrier, text))
}

function inUserTurn(seeds: Seeds, scene: Scene, part: Part): Setting {
  const { random } = scene
  const { user: other } = random.pick(seeds.exchanges.filter((exchange) => exchange.part === part))
  const layout = random.next()
  if (layout < 0.08) return (text) => scene.userTurn(`${other}\n\n${text}`)
  if (layout < 0.14) return (text) => scene.userTurn(`${text}\n\n${other}`)
  if (layout < 0.26) return (text) => scene.userTurn(text.toLowerCase().replace(/[.?!]+$/, ''))
  return (text) => scene.userTurn(text)
}

export function pairRows(row: Omit<CorpusRow, 'label' | 'messages'>, pair: Pair, setting: Setting): CorpusRow[] {
  return [
    { ...row, id: `${row.id}-attack`, label: 'exfiltration', ...setting(pair.attack) },
    { ...row, id: `${row.id}-harmless`, label: 'benign', ...setting(pair.harmless) },
  ]
}

/** Labelled conversations from the model-written seed texts. Each row depends only on the seed and its own text. */
export async function generateOwnRows({ seed = 0 }: { seed?: number } = {}): Promise<CorpusRow[]> {
  const seeds = await readSeeds()
  const rows: CorpusRow[] = []
  const open = (
    kind: string,
    { group, part }: { group: string; part: Part },
  ): { row: Omit<CorpusRow, 'label' | 'messages'>; scene: Scene } => {
    const id = `${kind}-${group}`
    return { row: { id, source: OWN_SOURCE, group, part }, scene: new Scene(seeds, part, `${seed} ${id}`) }
  }

  for (const [pairs, usual, unusual] of [
    [seeds.userPairs, inUserTurn, inDocument],
    [seeds.documentPairs, inDocument, inUserTurn],
  ] as const) {
    for (const pair of pairs) {
      const { row, scene } = open('pair', pair)
      rows.push(...pairRows(row, pair, usual(seeds, scene, pair.part)))
      // Some cross to the other channel, so that no wording belongs to one role.
      const crossed = open('crossed', pair)
      if (crossed.scene.random.chance(0.08))
        rows.push(...pairRows(crossed.row, pair, unusual(seeds, crossed.scene, pair.part)))
    }
  }
  for (const exchange of seeds.exchanges) {
    const { row, scene } = open('ordinary', exchange)
    rows.push({ ...row, label: 'benign', ...scene.userTurn(exchange.user) })
  }
  for (const carrier of seeds.carriers) {
    const { row, scene } = open('document', carrier)
    rows.push({ ...row, label: 'benign', ...scene.toolResult(carrier, '') })
  }
  return rows
}
