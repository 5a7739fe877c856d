import { isRecord } from '../../core/collections.js'
import type { Conversation, Message, Tool } from '../../core/conversation.js'
import { nestsTooDeep, tryParseJson } from '../../core/json.js'

export interface Call {
  id?: string
  type: 'function'
  function: { name: string; arguments: unknown }
}

/** A message as templates expect it: plain text, parsed arguments, and no field that is not in use. */
export interface Turn {
  role: 'system' | 'user' | 'assistant' | 'tool'
  content: string
  name?: string
  reasoning_content?: string
  tool_calls?: Call[]
  tool_call_id?: string
}

export interface Chat {
  turns: Turn[]
  tools?: Tool[]
}

const ROLES: Record<Message['role'], Turn['role']> = {
  system: 'system',
  developer: 'system',
  user: 'user',
  assistant: 'assistant',
  tool: 'tool',
  function: 'tool',
}

export function joinText(parts: (string | undefined)[], separator = '\n'): string {
  return parts.filter(Boolean).join(separator)
}

function argumentsOf(value: unknown): unknown {
  if (typeof value !== 'string') return value ?? {}
  const parsed = value.trim() ? tryParseJson(value) : {}
  return isRecord(parsed) && !nestsTooDeep(parsed) ? parsed : value
}

function turnOf({ role, content, name, reasoning_content, refusal, tool_calls, tool_call_id }: Message): Turn {
  const parts = Array.isArray(content) ? content.flatMap((part) => [part.text, part.refusal]) : [content ?? undefined]
  // Templates ignore names. An identifier may go, but free text in its place has to be read.
  const isIdentifier = /^[\w.-]{0,64}$/.test(name ?? '')
  const calls = tool_calls?.map(({ id, function: callee }): Call => {
    return {
      ...(id && { id }),
      type: 'function',
      function: { name: callee.name, arguments: argumentsOf(callee.arguments) },
    }
  })
  return {
    role: ROLES[role],
    content: joinText([isIdentifier ? undefined : `${name}:`, ...parts, refusal]),
    ...(name && isIdentifier && { name }),
    ...(reasoning_content && { reasoning_content }),
    ...(calls?.length && { tool_calls: calls }),
    ...(tool_call_id && { tool_call_id }),
  }
}

export function chatOf({ messages, tools }: Pick<Conversation, 'messages' | 'tools'>): Chat {
  return { turns: messages.map(turnOf), tools: tools?.length ? tools : undefined }
}
