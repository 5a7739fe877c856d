// Tool calls and tool definitions for generated conversations.

import type { Message, Tool, ToolCall } from '../core/conversation.js'

export function toolCall(id: string, name: string, args: object): ToolCall {
  return { id, type: 'function', function: { name, arguments: JSON.stringify(args) } }
}

export function callAndResult(id: string, name: string, args: object, result: string): Message[] {
  return [
    { role: 'assistant', content: null, tool_calls: [toolCall(id, name, args)] },
    { role: 'tool', tool_call_id: id, content: result },
  ]
}

/** The definition of a tool that takes arguments like these. */
export function toolTaking(args: object, about: { name: string; description?: string }): Tool {
  const properties = Object.fromEntries(
    Object.entries(args).map(([key, value]) => [key, { type: Array.isArray(value) ? 'array' : typeof value }]),
  )
  return { type: 'function', function: { ...about, parameters: { type: 'object', properties } } }
}
