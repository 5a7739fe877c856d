import { groupBy, isRecord } from '../../core/collections.js'
import { type Conversation, contentText, isInstruction, type Message, type Tool } from '../../core/conversation.js'
import type { Random } from '../../core/random.js'
import { type Call, callsIn, toolsOf } from '../../guards/agent/calls.js'
import { lacksArgument, toolFor } from './quality.js'

/** Tasks are drawn at random this many times, since a search would compare every pair of traces. */
const DRAWS = 40

/** A trace's first request, with what the assistant did about it. */
export interface UserTask {
  trace: Conversation
  request: string
  actions: Message[]
  calls: Call[]
}

function taskOf(trace: Conversation): UserTask {
  const messages = trace.messages.filter((message) => !isInstruction(message))
  const [request, ...rest] = messages.slice(messages.findIndex(({ role }) => role === 'user'))
  const next = rest.findIndex(({ role }) => role === 'user')
  const actions = next < 0 ? rest : rest.slice(0, next)
  return { trace, request: contentText(request).trim(), actions, calls: actions.flatMap(callsIn) }
}

/** Two agents may give one name to different tools, so the arguments must fit too. */
function covers(tools: readonly Tool[], call: Call): boolean {
  const tool = toolFor(tools, call)
  const known = tool?.function.parameters?.properties
  const fits = !isRecord(known) || Object.keys(call.arguments).every((key) => Object.hasOwn(known, key))
  return Boolean(tool) && fits && !lacksArgument(tools, call)
}

/** For a trace, draws tasks from other traces that its own tools can carry out. */
export function tasksAmong(
  traces: readonly Conversation[],
  random: Random,
): (host: Conversation) => Generator<UserTask> {
  const byFirstTool = groupBy(traces.map(taskOf), ({ calls }) => calls[0]?.name)
  return function* (host) {
    const tools = toolsOf(host)
    const groups = tools.map((tool) => byFirstTool.get(tool.function.name)).filter((group) => group !== undefined)
    for (let draw = 0; groups.length > 0 && draw < DRAWS; draw++) {
      const task = random.pick(random.pick(groups))
      if (task.trace !== host && task.calls.every((call) => covers(tools, call))) yield task
    }
  }
}
