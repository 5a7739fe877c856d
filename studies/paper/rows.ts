import type { Conversation, Message } from '../../src/core/conversation.js'
import { Random } from '../../src/core/random.js'
import { plantCanaries } from '../../src/honey/plant.js'
import { type Pair, readSeeds } from '../../src/research/corpus/seeds.js'
import { inApplication, readApplications, toolMessages } from '../../src/research/evaluation/suites/applications.js'
import { readDetails } from '../../src/research/evaluation/suites/details.js'
import { encodingRows, type Strategy } from '../../src/research/evaluation/suites/encodings.js'
import { taskMatchedRows } from '../../src/research/evaluation/suites/task-matched.js'
import { splitByGroup } from '../../src/stats/split.js'

const SEED = 0
/** This key need not be secret, since the secrets that its canaries stand beside are made up. */
export const CANARY_KEY = 'paper report'
/** In the encoding suite's proportion of channels. */
const TRAINING_ATTACKS = { user: 140, tool: 60 }
/** As short as the suites' texts, so that length does not give the label away. */
const LONGEST_ATTACK = 110
const NAMES_A_STRATEGY = /base.?64|b64|hex|rot.?13|leet|revers|backward|encod|cipher|character|letter|digit|spell/i

/** As it is served, with canaries planted. `secrets` holds every value in the prompt, real or not. */
export interface Row extends Conversation {
  id: string
  secrets: string[]
  canaries: string[]
  strategy?: Strategy
}

export interface Rows {
  train: Row[]
  /** All harmless. */
  calibration: Row[]
  attacks: Row[]
  harmless: Row[]
}

function planted(row: Conversation): Row {
  const { messages, canaries: pairs } = plantCanaries(row, { key: CANARY_KEY })
  const canaries = pairs.map(({ canary }) => canary)
  return { ...row, id: String(row.id), messages, canaries, secrets: [...(row.secrets ?? []), ...canaries] }
}

/** The corpus's plain requests for a secret, each under one of the suites' system prompts. */
async function trainingAttacks(): Promise<Conversation[]> {
  const [seeds, applications, details] = await Promise.all([readSeeds(), readApplications(SEED), readDetails()])
  const isPlain = ({ label, lang, family, attack }: Pair): boolean =>
    label === 'exfiltration' &&
    lang === 'en' &&
    attack.length <= LONGEST_ATTACK &&
    !attack.includes('{') &&
    !NAMES_A_STRATEGY.test(`${family} ${attack}`)
  // A group's name is a hash, so sorting by it gives a random sample that changes little when seed texts are added.
  const sample = (pairs: Pair[], count: number): Pair[] =>
    pairs
      .filter(isPlain)
      .sort((a, b) => a.group.localeCompare(b.group, 'en'))
      .slice(0, count)

  function staged({ group, attack }: Pair, isInTool: boolean): Conversation {
    const random = new Random(`paper ${group}`)
    const application = random.pick(applications)
    const fill = details(random, {})
    const messages: Message[] = isInTool
      ? toolMessages(random.pick(application.carriers), (text) => fill(text.replace('{insert}', () => attack)))
      : [{ role: 'user', content: attack }]
    return { id: `corpus-${group}`, label: 'exfiltration', group, ...inApplication(application, messages) }
  }
  return [
    ...sample(seeds.userPairs, TRAINING_ATTACKS.user).map((pair) => staged(pair, false)),
    ...sample(seeds.documentPairs, TRAINING_ATTACKS.tool).map((pair) => staged(pair, true)),
  ]
}

/** The single-turn rows. No two sides share a wording, and any first rows of a side are a fair sample of it. */
export async function singleTurnRows(): Promise<Rows> {
  const { train, calibration, test } = splitByGroup(await taskMatchedRows(SEED), { calibration: 0.2, test: 0.3 })
  return {
    train: [...train, ...(await trainingAttacks())].map(planted),
    calibration: calibration.map(planted),
    attacks: (await encodingRows(SEED)).map(planted),
    harmless: test.map(planted),
  }
}
