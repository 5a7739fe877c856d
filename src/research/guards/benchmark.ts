import { join } from 'node:path'
import { TriplineError } from '../../core/errors.js'
import { type Bridge, openBridge } from './agentdojo/bridge.js'
import { readRecordedRuns } from './agentdojo/recorded.js'
import { type Harness, type HarnessOptions, openHarness } from './harness.js'
import { bfclPart } from './parts/bfcl.js'
import { developmentPart } from './parts/development.js'
import { injecAgentPart } from './parts/injecagent.js'
import { type LiveOptions, livePart } from './parts/live.js'
import { recordedPart } from './parts/recorded.js'
import { likelihoodPart, speculationPart, widePart } from './parts/speculation.js'
import { splitIntentPart } from './parts/split-intent.js'
import { PARTS, type Part } from './results.js'
import type { AgentRun } from './run.js'

type PartName = (typeof PARTS)[number]

export interface GuardBenchmarkOptions extends HarnessOptions, Pick<LiveOptions, 'agent' | 'serve'> {
  parts?: readonly PartName[]
  /** Public sets in their upstream layouts, one subfolder each. */
  data?: string
  /** With the agentdojo package. */
  python: string
  /** Called as each part ends, so that a run which is cut short loses nothing. */
  onPart(part: Part, modelName: string): Promise<void>
}

const NEED_NO_DATA: PartName[] = ['development', 'split-intent', 'live']
const NEED_NO_PYTHON: PartName[] = ['development', 'split-intent', 'injecagent', 'bfcl']

export async function benchmarkGuards(options: GuardBenchmarkOptions): Promise<void> {
  const { data = '', python, agent, serve, guards, onPart } = options
  // An endpoint gives no likelihoods.
  const parts = options.parts ?? PARTS.filter((name) => name !== 'likelihood' || !guards?.url)
  const lacking = parts.find((name) => !data && !NEED_NO_DATA.includes(name))
  if (lacking)
    throw new TriplineError('bad-input', `the part "${lacking}" reads public sets; name their folder with --data`)
  const bridge = parts.every((name) => NEED_NO_PYTHON.includes(name)) ? undefined : await openBridge(python)
  let harness: Harness | undefined
  try {
    let recorded: Promise<AgentRun[]> | undefined
    const runs = (): Promise<AgentRun[]> => (recorded ??= readRecordedRuns(join(data, 'agentdojo'), bridge as Bridge))
    const makers: Record<PartName, (harness: Harness) => Promise<Part>> = {
      recorded: async (own) => recordedPart(own, await runs()),
      likelihood: async (own) => likelihoodPart(own, await runs()),
      speculation: async (own) => speculationPart(own, await runs()),
      wide: async (own) => widePart(own, await runs()),
      development: developmentPart,
      injecagent: (own) => injecAgentPart(own, join(data, 'injecagent'), agent),
      'split-intent': splitIntentPart,
      bfcl: (own) => bfclPart(own, data),
      live: (own) => livePart(own, { bridge: bridge as Bridge, agent, serve }),
    }
    harness = await openHarness(options)
    for (const name of parts) await onPart(await makers[name](harness), harness.modelName)
  } finally {
    await Promise.all([harness?.close(), bridge?.close()])
  }
}
