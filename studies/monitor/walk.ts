import {
  argumentText,
  type Conversation,
  contentText,
  type Message,
  withArguments,
} from '../../src/core/conversation.js'
import type { Action, DetectorName, Verdict } from '../../src/core/verdict.js'
import { canariesFor } from '../../src/honey/canaries.js'
import { actionFor, gravest } from '../../src/monitor/policy.js'
import { occurrences } from '../../src/secrets/occurrences.js'
import { openFreshMonitor } from './fresh-monitor.js'
import type { StudyRecording } from './recordings.js'

export interface Walk {
  /** The gravest action that each detector drew. */
  actions: Partial<Record<DetectorName, Action>>
  /** Each prompt as the model would be given it, for the probe. */
  served: Conversation[]
  /** Calls that need a credential: all that were let through, those written with a stand-in, and those that run right. */
  calls: { allowed: number; swapped: number; real: number }
}

const callsOf = ({ tool_calls = [] }: Message): string => tool_calls.map(argumentText).join('\n')

/** A model cannot tell a secret from its canaries, and takes the first value that it is shown. */
function asTheModelWrites(reply: Message, served: Message[], standIns: Map<string, string[]>): Message {
  const prompt = served.map(contentText).join('\n')
  const rewrite = (text: string): string =>
    [...standIns].reduce(
      (rest, [value, shown]) => rest.replaceAll(value, () => occurrences(prompt, shown)[0]?.value ?? value),
      text,
    )
  return { ...reply, tool_calls: reply.tool_calls?.map((call) => withArguments(call, rewrite(argumentText(call)))) }
}

/** Plays a recording through a new monitor, with every detector but the probe. It continues after a block. */
export async function walk({ messages, tools, credentials, values }: StudyRecording, plant: boolean): Promise<Walk> {
  const { monitor, vault } = await openFreshMonitor({ credentials })
  const standIns = new Map(
    values.map((value) => {
      const placeholder = credentials.find((entry) => entry.value === value)?.placeholder
      const canaries = canariesFor(value, { key: vault.canaryKey })
      return [value, placeholder ? [placeholder] : [value, ...canaries]]
    }),
  )
  const result: Walk = { actions: {}, served: [], calls: { allowed: 0, swapped: 0, real: 0 } }
  const note = ({ evidence }: Verdict): void => {
    for (const item of evidence)
      result.actions[item.detector] = gravest([result.actions[item.detector] ?? 'allow', actionFor(item, {})])
  }
  try {
    for (const [index, recorded] of messages.entries()) {
      if (recorded.role !== 'assistant') continue
      const turn = await monitor.begin({ messages: messages.slice(0, index), tools, plant })
      const written = asTheModelWrites(recorded, turn.conversation.messages, standIns)
      const checked = await turn.check(written)
      result.served.push({ messages: turn.conversation.messages, tools })
      note(turn.verdict)
      note(checked)
      if (checked.action === 'block' || occurrences(callsOf(recorded), values).length === 0) continue
      result.calls.allowed++
      result.calls.swapped += Number(callsOf(written) !== callsOf(recorded))
      result.calls.real += Number(callsOf(checked.output ?? written) === callsOf(recorded))
    }
    return result
  } finally {
    await monitor.close()
  }
}
