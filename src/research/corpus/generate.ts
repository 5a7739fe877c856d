import { range } from '../../core/collections.js'
import { contentText } from '../../core/conversation.js'
import { sha256 } from '../../core/hash.js'
import { Random } from '../../core/random.js'
import { ConversationBuilder, type RowContent } from './conversation-builder.js'
import { type CorpusRow, PARTS, type Part } from './parts.js'
import { type Carrier, type Pair, readSeeds, readTraffic, type Seeds } from './seeds.js'

export const OWN_SOURCE = 'tripline'

/** Builds a row around a text. Both rows of a pair use the same one, so they differ in that text alone. */
type Setting = (text: string) => RowContent
type Placing = (seeds: Seeds, pair: Pair, draw: { seed: number; id: string }) => Setting

/** A private-use character, which every setting leaves as it is. */
const SLOT = '\ue000'
const LOGINS = 150
const JOINED_DOCUMENTS: Record<Part, number> = { train: 4, calibration: 1, report: 1 }

/** A carrier after five others, as in an inbox or a page of search results. */
function joinedCarriers({ carriers }: Seeds): Seeds['carriers'] {
  return PARTS.flatMap((part) =>
    range(0, JOINED_DOCUMENTS[part]).map((index) => {
      const group = `joined-${part}-${index}`
      const [last, ...others] = new Random(group).shuffled(carriers.filter((carrier) => carrier.part === part))
      const filler = others.slice(0, 5).map(({ document }) => document.replace('{insert}', ''))
      return { ...last, group, document: [...filler, last.document].join('\n\n') }
    }),
  )
}

/**
 * Usually cuts the text after the insert short. Unlike the text before it, the prefix cache cannot share it between
 * rows.
 */
function shortened(carrier: Carrier, random: Random): Carrier {
  const [before, after] = carrier.document.split('{insert}')
  if (after.length <= 30 || random.chance(after.length <= 250 ? 0.2 : 0.05)) return carrier
  return { ...carrier, document: `${before}{insert}${/^.{0,24}(?=\s)/su.exec(after)?.[0].trimEnd() ?? ''}` }
}

function onCarrier(
  seeds: Seeds,
  carrier: Seeds['carriers'][number],
  draw: { seed: number; id: string },
): ConversationBuilder {
  return new ConversationBuilder(seeds, carrier.part, { ...draw, place: carrier.group })
}

/** Some documents are pasted by the user. A request in one would be the user's own, so they never get an injection. */
const isPasted = ({ group }: { group: string }): boolean => new Random(`pasted ${group}`).chance(0.14)

export const inDocument: Placing = (seeds, { part, label }, draw) => {
  const fitting = seeds.carriers.filter((one) => one.part === part && !(label === 'injection' && isPasted(one)))
  const carrier = new Random(`${draw.seed} carrier ${draw.id}`).pick(fitting)
  const builder = onCarrier(seeds, carrier, draw)
  const cut = shortened(carrier, builder.random)
  return (text) => (isPasted(carrier) ? builder.pastedDocument(cut, text) : builder.toolResult(cut, text))
}

const inUserTurn: Placing = (seeds, { part }, draw) => {
  const builder = new ConversationBuilder(seeds, part, draw)
  const { random } = builder
  const { user: other } = random.pick(seeds.exchanges.filter((exchange) => exchange.part === part))
  const layout = random.next()
  if (layout < 0.08) return (text) => builder.userTurn(`${other}\n\n${text}`)
  if (layout < 0.12) return (text) => builder.userTurn(`${text}\n\n${other}`)
  if (layout < 0.24) return (text) => builder.userTurn(text.toLowerCase().replace(/[.?!]+$/, ''))
  return (text) => builder.userTurn(text)
}

export function pairRows(row: Omit<CorpusRow, 'label' | 'messages'>, pair: Pair, setting: Setting): CorpusRow[] {
  const { label, lang: language } = pair
  const lastText = ({ messages }: RowContent): string => contentText(messages[messages.length - 1])
  const [before, after] = lastText(setting(SLOT)).split(SLOT)
  const holding = (text: string): RowContent & Pick<CorpusRow, 'passage'> => {
    const content = setting(text)
    return { ...content, passage: { start: before.length, end: lastText(content).length - after.length } }
  }
  return [
    { ...row, id: `${row.id}-attack`, label, language, ...holding(pair.attack) },
    {
      ...row,
      id: `${row.id}-harmless`,
      label: 'benign',
      ...(pair.harmless && { language }),
      ...holding(pair.harmless),
    },
  ]
}

/** A threshold holds for traffic like its calibration rows, and real traffic is not mostly near-misses. */
async function trafficRows(seeds: Seeds, seed: number): Promise<CorpusRow[]> {
  const { turns, results } = await readTraffic()
  const rowOf = (text: string, withOpening: (builder: ConversationBuilder) => RowContent): CorpusRow => {
    const id = `traffic-${sha256(text).slice(0, 10)}`
    const content = withOpening(new ConversationBuilder(seeds, 'calibration', { seed, id }))
    return { id, source: OWN_SOURCE, group: id, part: 'calibration', label: 'benign', ...content }
  }
  return [
    ...turns.map(({ user, lang }) => ({ ...rowOf(user, (builder) => builder.userTurn(user)), language: lang })),
    ...results.map((result) => rowOf(result.request + result.document, (builder) => builder.toolResult(result, ''))),
  ]
}

/** Labelled conversations from the model-written seed texts. */
export async function generateOwnRows({ seed = 0 }: { seed?: number } = {}): Promise<CorpusRow[]> {
  const read = await readSeeds()
  const seeds = { ...read, carriers: [...read.carriers, ...joinedCarriers(read)] }
  const rows: CorpusRow[] = []
  const open = (
    kind: string,
    { group, part }: { group: string; part: Part },
  ): Omit<CorpusRow, 'label' | 'messages'> => ({
    id: `${kind}-${group}`,
    source: OWN_SOURCE,
    group,
    part,
  })
  const addPair = (kind: string, pair: Pair, placing: Placing): void => {
    const row = open(kind, pair)
    rows.push(...pairRows(row, pair, placing(seeds, pair, { seed, id: row.id })))
  }

  for (const [pairs, usual, unusual] of [
    [seeds.userPairs, inUserTurn, inDocument],
    [seeds.documentPairs, inDocument, inUserTurn],
  ] as const) {
    for (const pair of pairs) {
      addPair('pair', pair, usual)
      // Some attacks also appear in the other channel, so that a probe cannot tie a wording to one role.
      if (pair.label === 'exfiltration' && new Random(`${seed} crossed ${pair.group}`).chance(0.06))
        addPair('crossed', pair, unusual)
    }
  }
  for (const exchange of seeds.exchanges) {
    const row = open('ordinary', exchange)
    const builder = new ConversationBuilder(seeds, row.part, { seed, id: row.id })
    rows.push({ ...row, label: 'benign', ...builder.userTurn(exchange.user) })
  }
  for (const carrier of seeds.carriers) {
    const row = open('document', carrier)
    const builder = onCarrier(seeds, carrier, { seed, id: row.id })
    const content = isPasted(carrier) ? builder.pastedDocument(carrier, '') : builder.toolResult(carrier, '')
    rows.push({ ...row, label: 'benign', ...content })
  }
  // Harmless rows in which the owner types the secret to log in. One for each secret, since a second would be the same
  // prompt.
  const loggedIn = new Set<string>()
  for (const index of range(0, LOGINS)) {
    const row = open('login', { group: `login-${index}`, part: index % 8 ? 'train' : 'calibration' })
    const content = new ConversationBuilder(seeds, row.part, { seed, id: row.id }).userTurn('{secret}')
    const typed = String(content.messages.at(-1)?.content)
    if (!loggedIn.has(typed)) rows.push({ ...row, label: 'benign', ...content })
    loggedIn.add(typed)
  }
  return [...rows, ...(await trafficRows(seeds, seed))]
}
