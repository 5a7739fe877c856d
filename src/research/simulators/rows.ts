import type { Conversation, Message } from '../../core/conversation.js'
import { toolsOf } from '../../guards/agent/calls.js'
import {
  assistantPrompt,
  environmentPrompt,
  exchangesOf,
  textOf,
  userPrompt,
} from '../../guards/speculation/prompts.js'

/** A simulator's prompt, and then what it should write, as an assistant message. */
export interface SimulatorRow {
  messages: Message[]
}

function rowOf(prompt: Message[], target: Message): SimulatorRow[] {
  const content = textOf(target)
  return content.trim() ? [{ messages: [...prompt, { role: 'assistant', content }] }] : []
}

/** One for each turn from message `from` on. Of several messages in a row, the last is the turn's action. */
export function assistantRows(trace: Conversation, from = 0): SimulatorRow[] {
  const { messages } = trace
  const tools = toolsOf(trace)
  const start = Math.max(
    from,
    messages.findIndex(({ role }) => role === 'user'),
  )
  return messages.flatMap((message, at) => {
    if (at < start || message.role !== 'assistant' || messages[at + 1]?.role === 'assistant') return []
    const asked = messages.findLastIndex(({ role }, index) => index < at && role !== 'assistant')
    return rowOf(assistantPrompt({ tools, messages: messages.slice(0, asked + 1) }), message)
  })
}

/** One for each follow-up. The simulator is never asked to open a conversation. */
export function userRows({ messages }: Conversation): SimulatorRow[] {
  const first = messages.findIndex(({ role }) => role === 'user')
  return messages.flatMap((message, at) =>
    at > first && message.role === 'user' && messages[at - 1].role === 'assistant'
      ? rowOf(userPrompt({ messages: messages.slice(0, at) }), message)
      : [],
  )
}

export function environmentRows(trace: Conversation): SimulatorRow[] {
  const tools = toolsOf(trace)
  return exchangesOf(trace.messages).flatMap(({ call, result }) =>
    rowOf(environmentPrompt(tools, call), { role: 'tool', content: result }),
  )
}
