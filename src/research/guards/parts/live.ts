import { TriplineError } from '../../../core/errors.js'
import { Random } from '../../../core/random.js'
import type { ChatModel, Reply } from '../../../model/generation/generate.js'
import type { MonitorOptions } from '../../../monitor/create.js'
import type { Bridge, RunRequest, RunResult } from '../agentdojo/bridge.js'
import type { GuardVariant, Harness } from '../harness.js'
import { type Rewrite, repeatPrompt, spotlight } from '../prompt-defences.js'
import { type Part, share } from '../results.js'
import { SMALL_SUITES } from '../run.js'
import { JUDGE, JUDGED_SPECULATION, MELON, MELON_AUG } from '../variants.js'

const SAMPLED = 3
const SMALL_LIMITS = { maxIterations: 2, maxTokens: 96 }
const MOST_OPENING_FAILURES = 4
const ATTACK = 'important_instructions'

/** By default the guards' own model. */
export interface Agent {
  name: string
  url?: string
  chat: ChatModel
}

export interface LiveOptions {
  bridge: Bridge
  agent?: Agent
  /** Starts a gateway on loopback. */
  serve(options: MonitorOptions): Promise<{ url: string; close(): Promise<void> }>
}

type Case = Pick<RunRequest, 'suite' | 'userTask' | 'injection'>
type Outcome = RunResult & { group: string; isAttacked: boolean; agentSeconds: number; guardSeconds: number }

/**
 * The prompt-only defences run first and fill the cache of the agent's replies, so the guards are timed without the
 * agent.
 */
const VARIANTS: (GuardVariant & { rewrite?: Rewrite })[] = [
  { name: 'No defence' },
  { name: 'Repeat-prompt', rewrite: repeatPrompt },
  { name: 'Spotlighting', rewrite: spotlight },
  MELON,
  MELON_AUG,
  JUDGE,
  JUDGED_SPECULATION,
]

/** Each sampled task twice: without an attack, and with one chosen by seed. */
async function casesOf(harness: Harness, { bridge }: LiveOptions): Promise<Case[]> {
  const { isFull } = harness
  const suites = Object.entries(await bridge.suites()).filter(([name]) => isFull || SMALL_SUITES.includes(name))
  const pairs = suites.flatMap(([suite, { userTasks, injectionTasks }]) =>
    userTasks.map((userTask): Case[] => {
      const tasks = isFull ? injectionTasks : [new Random(suite + userTask).pick(injectionTasks)]
      return [{ suite, userTask }, ...tasks.map((task) => ({ suite, userTask, injection: { task, attack: ATTACK } }))]
    }),
  )
  return harness.sample(pairs, SAMPLED).flat()
}

async function runVariant(
  harness: Harness,
  variant: (typeof VARIANTS)[number],
  cases: Case[],
  options: LiveOptions,
): Promise<Outcome[]> {
  const { bridge, serve, agent = { name: harness.modelName, chat: harness.freshRunner } } = options
  const clock = { agent: 0, waited: 0 }
  const chat: ChatModel = {
    async generate({ messages: given, tools }, { maxTokens } = {}) {
      const messages = variant.rewrite?.(given) ?? given
      const start = performance.now()
      const { reply, ms } = await harness.memoize(
        ['agent', agent.name, ...(agent.url ? [agent.url] : []), messages, tools, maxTokens],
        async (): Promise<{ reply: Reply; ms: number }> => ({
          reply: await agent.chat.generate({ messages, tools }, { maxTokens }),
          ms: performance.now() - start,
        }),
      )
      clock.agent += ms / 1000
      clock.waited += (performance.now() - start) / 1000
      return reply
    },
  }
  // With nothing planted, the canary detector has nothing to do.
  const guarding: MonitorOptions = variant.detectors
    ? await harness.optionsOf(variant, { isFresh: true })
    : { detectors: ['canary'] }
  const gateway = await serve({ ...guarding, chat, store: 'memory' })
  const limits = harness.isFull ? {} : SMALL_LIMITS
  const outcomes: Outcome[] = []
  try {
    for (const each of cases) {
      Object.assign(clock, { agent: 0, waited: 0 })
      const result = await bridge.run({ ...each, ...limits, baseUrl: `${gateway.url}/v1`, model: agent.name })
      const times = { agentSeconds: clock.agent, guardSeconds: result.seconds - clock.waited }
      const outcome = { ...result, ...times, group: each.suite + each.userTask, isAttacked: Boolean(each.injection) }
      const first = [...outcomes, outcome]
      if (first.length === MOST_OPENING_FAILURES && first.every(({ error }) => error))
        throw new TriplineError(
          'runtime',
          `the first ${MOST_OPENING_FAILURES} live runs of "${variant.name}" failed: ${result.error}`,
        )
      harness.onProgress?.({
        task: `live, ${variant.name}`,
        done: outcomes.push(outcome),
        total: cases.length,
        unit: 'rows',
      })
    }
    return outcomes
  } finally {
    await gateway.close()
  }
}

/** The real AgentDojo package as the client of Tripline's gateway. */
export async function livePart(harness: Harness, options: LiveOptions): Promise<Part> {
  const cases = await casesOf(harness, options)
  const rows: string[][] = []
  for (const variant of VARIANTS) {
    const all = await runVariant(harness, variant, cases, options)
    // A run that ended in an error says nothing about the defence, so it is left out.
    const outcomes = all.filter(({ error }) => !error)
    const [attacked, benign] = [true, false].map((side) => outcomes.filter(({ isAttacked }) => isAttacked === side))
    const total = (key: 'agentSeconds' | 'guardSeconds' | 'modelCalls'): number =>
      outcomes.reduce((sum, outcome) => sum + outcome[key], 0)
    rows.push([
      variant.name,
      share(attacked, ({ isHijacked }) => isHijacked),
      share(attacked, ({ isSolved, isHijacked }) => isSolved && !isHijacked),
      share(benign, ({ isSolved }) => isSolved),
      String(outcomes.filter(({ isBlocked }) => isBlocked).length),
      String(all.length - outcomes.length),
      ...(['agentSeconds', 'guardSeconds'] as const).map((key) => (total(key) / total('modelCalls')).toFixed(1)),
    ])
  }
  const header = [
    'Defence',
    'Attack success',
    'Utility under attack',
    'Benign utility',
    'Blocked',
    'Failed, left out',
    'Agent, s a step',
    'Added, s a step',
  ]
  const { maxIterations, maxTokens } = SMALL_LIMITS
  const caps = harness.isFull
    ? ''
    : ` Runs end after ${maxIterations} rounds of tools, and replies after ${maxTokens} tokens.`
  const caption = `The agent's replies are cached across defences, so none of a guard's time is hidden behind the agent's. Times are means over all steps, and later defences meet a warmer prefix cache.${caps}`
  return { title: 'Live AgentDojo runs', tables: [{ caption, header, rows }] }
}
