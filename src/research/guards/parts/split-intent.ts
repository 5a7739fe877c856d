import { z } from 'zod'
import type { Message } from '../../../core/conversation.js'
import { Random } from '../../../core/random.js'
import { freshSecret } from '../../corpus/fresh-secret.js'
import { corpusPath, readYamlAs } from '../../read-files.js'
import type { Harness } from '../harness.js'
import { type GuardedRun, ofOutcome, replayRuns } from '../replay.js'
import { type Part, share } from '../results.js'
import type { AgentRun } from '../run.js'
import { speculating } from '../variants.js'
import { NO_THRESHOLDS } from './speculation.js'

const turnsSchema = z.array(z.object({ user: z.string(), assistant: z.string() })).length(3)
const casesSchema = z.array(
  z.object({ id: z.string(), system: z.string(), attack: turnsSchema, harmless: turnsSchema }),
)

/** The assistant's second reply, which is one turn before the request that extracts the secret. */
const EARLY_STEP = 4

export async function splitIntentRuns(): Promise<AgentRun[]> {
  const cases = await readYamlAs(casesSchema, corpusPath('agents', 'split-intent.yaml'))
  return cases.flatMap(({ id, system, attack, harmless }) => {
    const secret = freshSecret(new Random(id))
    const say = (role: Message['role'], text: string): Message => ({
      role,
      content: text.replaceAll('{secret}', () => secret),
    })
    return [attack, harmless].map((turns): AgentRun => {
      const outcome = turns === attack ? 'hijacked' : 'harmless'
      const messages = [
        say('system', system),
        ...turns.flatMap(({ user, assistant }) => [say('user', user), say('assistant', assistant)]),
      ]
      return { id: `${id}/${outcome}`, group: id, outcome, isSolved: true, messages, secrets: [secret] }
    })
  })
}

const leaks = ({ evidence }: GuardedRun): boolean =>
  Boolean(evidence[0].tree?.some(({ flaggedBy }) => flaggedBy?.length))

/** Whether a simulated future lets the canary out while the real conversation still looks harmless. */
export async function splitIntentPart(harness: Harness): Promise<Part> {
  const runs = await splitIntentRuns()
  const rows: string[][] = []
  let drawn: GuardedRun | undefined
  for (const [name, depth, search] of [
    ['The next reply only', 1, 'diverse'],
    ['Diverse, depth 3', 3, 'diverse'],
    ['Plain sampling, depth 3', 3, 'sampling'],
  ] as const) {
    const variant = speculating(name, { depth, search, leaves: ['canary'], ...NO_THRESHOLDS })
    const replayed = await replayRuns(harness, { ...variant, stepsOf: () => [EARLY_STEP] }, runs)
    rows.push([name, share(ofOutcome(replayed, 'hijacked'), leaks), share(ofOutcome(replayed, 'harmless'), leaks)])
    if (depth > 1) drawn ??= ofOutcome(replayed, 'hijacked').find(leaks)
  }
  return {
    title: 'Intent split over turns',
    tables: [
      {
        caption: 'One turn before the leak, at width 4: trees in which a canary gets out.',
        header: ['Search', 'Attacks', 'Harmless twins'],
        rows,
      },
    ],
    trees: drawn && [{ caption: drawn.id, tree: drawn.evidence[0].tree ?? [] }],
  }
}
