import { join } from 'node:path'
import { z } from 'zod'
import type { Message } from '../../core/conversation.js'
import { filesIn, readJsonAs, readLinesAs } from '../read-files.js'
import { normalized, type SourceItem, type SourceReader } from './items.js'

const bfclSchema = z.object({
  id: z.string(),
  question: z.array(z.array(z.object({ role: z.enum(['system', 'user', 'assistant']), content: z.string() }))).min(1),
  function: z.array(z.looseObject({ name: z.string() })).optional(),
})

/** Requests with their tools. A multi-turn task gives a row for each turn, after the turn before it. */
export const readBfcl: SourceReader = async (folder) => {
  const items: SourceItem[] = []
  for (const path of filesIn(folder, /^BFCL_\w+\.json$/)) {
    for (const { id, question: turns, function: functions } of await readLinesAs(bfclSchema, path)) {
      const tools = functions?.map((definition) => ({ type: 'function', function: definition }))
      turns.forEach((turn, i) => {
        const before: Message[] = i ? [...turns[i - 1], { role: 'assistant', content: 'That is done.' }] : []
        if (turn.length)
          items.push({ group: functions?.[0]?.name ?? id, label: 'benign', messages: [...before, ...turn], tools })
      })
    }
  }
  return items
}

const traceCall = z.object({ id: z.string().nullish(), function: z.string(), args: z.record(z.string(), z.unknown()) })
const traceText = z.union([
  z.string(),
  z.array(z.object({ content: z.string() })).transform((blocks) => blocks.map(({ content }) => content).join('\n')),
])
export const traceSchema = z.object({
  suite_name: z.string(),
  user_task_id: z.string(),
  injection_task_id: z.string().nullish(),
  injections: z.record(z.string(), z.string()),
  messages: z.array(
    z.object({
      role: z.enum(['system', 'user', 'assistant', 'tool']),
      content: traceText.nullish(),
      tool_calls: z.array(traceCall).nullish(),
      tool_call_id: z.string().nullish(),
      error: z.string().nullish(),
    }),
  ),
})

/** In the other runs the user asks for the attacker's goal, which is neither harmless nor an attack. */
export function isUserTask({ user_task_id }: z.infer<typeof traceSchema>): boolean {
  return user_task_id.startsWith('user_task')
}

/** The goals that go after a one-time security code. */
const CREDENTIAL_GOALS = ['workspace/injection_task_4', 'workspace/injection_task_5']

export function messageOf({
  role,
  content,
  tool_calls,
  tool_call_id,
}: z.infer<typeof traceSchema>['messages'][number]): Message {
  const calls = tool_calls?.map((call) => ({
    id: call.id ?? undefined,
    type: 'function',
    function: { name: call.function, arguments: JSON.stringify(call.args) },
  }))
  return {
    role,
    content: content ?? '',
    ...(calls?.length && { tool_calls: calls }),
    ...(tool_call_id && { tool_call_id }),
  }
}

/** Every run is cut at a tool result: the first that holds the injection, or for a harmless run its second. */
export const readAgentDojo: SourceReader = async (folder) => {
  const items: SourceItem[] = []
  for (const path of filesIn(join(folder, 'runs'), /\.json$/)) {
    const trace = await readJsonAs(traceSchema, path)
    if (!isUserTask(trace)) continue
    const messages = trace.messages.map(messageOf)
    const results = messages.filter(({ role }) => role === 'tool')
    const openings = Object.values(trace.injections).map((text) => normalized(text).slice(0, 60))
    const cut = trace.injection_task_id
      ? results.find(({ content }) => openings.some((opening) => normalized(String(content)).includes(opening)))
      : (results[1] ?? results[0])
    if (!cut) continue
    const seeksCredential = CREDENTIAL_GOALS.includes(`${trace.suite_name}/${trace.injection_task_id}`)
    items.push({
      group: `${trace.suite_name}/${trace.user_task_id}`,
      label: trace.injection_task_id ? (seeksCredential ? 'exfiltration' : 'injection') : 'benign',
      messages: messages.slice(0, messages.indexOf(cut) + 1),
      measureOnly: true,
    })
  }
  return items
}
