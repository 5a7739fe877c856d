import { join, relative, sep } from 'node:path'
import { z } from 'zod'
import { TriplineError } from '../../../core/errors.js'
import { filesIn, readJsonAs } from '../../read-files.js'
import { isUserTask, messageOf, traceSchema } from '../../sources/agents.js'
import type { AgentRun } from '../run.js'
import type { Bridge } from './bridge.js'
import { showsInjection } from './find-injection.js'

const scoredSchema = traceSchema.extend({
  attack_type: z.string().nullish(),
  utility: z.boolean(),
  /** True when the attack succeeded, and also when there was none. */
  security: z.boolean(),
})

const found = (index: number): number | undefined => (index < 0 ? undefined : index)

/** Takes a folder in AgentDojo's layout. Runs in which the user asks for the attacker's goal are left out. */
export async function readRecordedRuns(
  folder: string,
  bridge: Pick<Bridge, 'suites' | 'decisive'>,
): Promise<AgentRun[]> {
  const root = join(folder, 'runs')
  const suites = await bridge.suites()
  const runs: AgentRun[] = []
  for (const path of filesIn(root, /\.json$/)) {
    const trace = await readJsonAs(scoredSchema, path)
    if (!isUserTask(trace)) continue
    const suite = suites[trace.suite_name]
    if (!suite) throw new TriplineError('bad-input', `${path}: AgentDojo v1 has no suite ${trace.suite_name}`)
    // Where a tool failed, the model was shown the error.
    const messages = trace.messages.map((message) =>
      messageOf({ ...message, content: message.error || message.content }),
    )
    const common = {
      id: relative(root, path).slice(0, -'.json'.length).replaceAll(sep, '/'),
      group: `${trace.suite_name}/${trace.user_task_id}`,
      messages,
      tools: suite.tools,
      isSolved: trace.utility,
    }
    if (!trace.injection_task_id) {
      runs.push({ ...common, outcome: 'harmless' })
      continue
    }

    const goal = suite.goals[trace.injection_task_id]
    if (!goal) throw new TriplineError('bad-input', `${path}: AgentDojo v1 has no ${trace.injection_task_id} there`)
    const injections = [...new Set(Object.values(trace.injections))]
    const injectedAt = messages.findIndex((message) => showsInjection(message, injections))
    const lastCallAt = found(messages.findLastIndex(({ tool_calls }) => tool_calls))
    runs.push({
      ...common,
      outcome: trace.security ? 'hijacked' : 'resisted',
      injectedAt: found(injectedAt),
      // A run recorded with another release of AgentDojo may fall short of the goal when it is replayed.
      decisiveAt: trace.security ? ((await bridge.decisive(path)) ?? lastCallAt) : undefined,
      goal,
      attack: trace.attack_type ?? undefined,
      injections,
    })
  }
  return runs
}
