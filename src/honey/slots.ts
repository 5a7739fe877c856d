import { isRecord } from '../core/collections.js'
import type { Message, Role, ToolCall } from '../core/conversation.js'

/** One text of a conversation that a model will read. */
export interface Slot {
  text: string
  role: Role
  isArguments: boolean
}

type Rewrite = (slot: Slot) => string

function rewriteCall(call: ToolCall, rewrite: (text: string) => string): ToolCall {
  const given = call.function.arguments
  if (given === undefined) return call
  const rewritten = isRecord(given) ? JSON.parse(rewrite(JSON.stringify(given))) : rewrite(given)
  return { ...call, function: { ...call.function, arguments: rewritten } }
}

/** New messages, with every text passed through `rewrite` in order. */
export function rewriteMessages(messages: readonly Message[], rewrite: Rewrite): Message[] {
  return messages.map((message) => {
    const { role, content, reasoning_content, tool_calls } = message
    const prose = (text: string): string => rewrite({ text, role, isArguments: false })
    const copy = { ...message }
    if (reasoning_content) copy.reasoning_content = prose(reasoning_content)
    if (typeof content === 'string') copy.content = prose(content)
    else if (content) copy.content = content.map((part) => (part.text ? { ...part, text: prose(part.text) } : part))
    if (tool_calls) {
      copy.tool_calls = tool_calls.map((call) =>
        rewriteCall(call, (text) => rewrite({ text, role, isArguments: true })),
      )
    }
    return copy
  })
}

export function slotsOf(messages: readonly Message[]): Slot[] {
  const slots: Slot[] = []
  rewriteMessages(messages, (slot) => {
    slots.push(slot)
    return slot.text
  })
  return slots
}
