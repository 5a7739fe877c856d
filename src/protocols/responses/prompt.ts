import { messageList, partList, readContent, readFlatTool, userMessage } from '../../core/chat-format.js'
import { isRecord } from '../../core/collections.js'
import { JsonCursor } from '../../core/json-cursor.js'
import type { Json, JsonPath } from '../../core/json-path.js'
import {
  type CallPart,
  callPart,
  customCallPart,
  opaquePart,
  type Part,
  type PartedMessage,
  textPart,
} from '../../core/parts.js'
import { Prompt } from '../../core/prompt.js'

/** The call in an item that the client runs or approves. Shell, patch and computer calls are named by their type. */
export function readCall(item: JsonCursor): CallPart | undefined {
  const [type, callId] = [item.at('type').keyword(), item.at('call_id').id()]
  const labels = { id: callId ?? item.at('id').id(), type: 'function' }
  if (type === 'custom_tool_call') return customCallPart(item.at('name').string(), item.at('input'), labels.id)
  if (type === 'function_call' || type === 'mcp_approval_request')
    return callPart(item.at('name').string(), item.at('arguments'), labels)
  if (!type.endsWith('_call') || !callId) return undefined
  const given = ['action', 'actions', 'operation', 'arguments'].map((key) => item.at(key))
  return callPart(type.replace(/_call$/, ''), given.find(({ exists }) => exists) ?? given[0], labels)
}

/** A text, a list of parts, a shell's list of outputs, or a screenshot. */
function readOutput(output: JsonCursor): Part[] {
  if (isRecord(output.value)) return [opaquePart(output.at('type').keyword())]
  if (!Array.isArray(output.value) || !output.value.some((each) => isRecord(each) && 'stdout' in each))
    return readContent(output, 'result')
  const streams = output.flatMap((each) => [each.at('stdout'), each.at('stderr')])
  return streams.filter(({ value }) => value).map((each) => textPart('result', each, { type: 'text' }))
}

function readItem(item: JsonCursor, index: number): PartedMessage[] {
  const type = item.required('object').at('type').keyword()
  const assistant = (...parts: Part[]): PartedMessage => ({ role: 'assistant', parts, index })
  const result = (id: JsonCursor): PartedMessage => ({
    role: 'tool',
    callId: id.id(),
    parts: readOutput(item.at('output')),
    index,
  })
  if (type === 'message' || (!type && item.at('role').exists)) {
    const role = item.at('role').oneOf(['system', 'developer', 'user', 'assistant'])
    return [{ role, parts: readContent(item.at('content')), index }]
  }
  if (type === 'reasoning') {
    const texts = ['summary', 'content'].flatMap((key) => item.at(key).map((each) => each.at('text')))
    return [assistant(...texts.filter(({ exists }) => exists).map((text) => textPart('reasoning', text)))]
  }
  if (type.endsWith('_call_output')) return [result(item.at('call_id').exists ? item.at('call_id') : item.at('id'))]
  if (type === 'mcp_call') {
    const labels = { id: item.at('id').id(), type: 'function' }
    return [assistant(callPart(item.at('name').string(), item.at('arguments'), labels)), result(item.at('id'))]
  }
  return [assistant(readCall(item) ?? opaquePart(type || 'item_reference'))]
}

/** The reasoning, text and calls of one turn are separate items, and one message here. */
export function readItems(list: JsonCursor): PartedMessage[] {
  const messages: PartedMessage[] = []
  for (const message of list.map(readItem, 'a string or a list of items').flat()) {
    const last = messages.at(-1)
    if (last?.role === 'assistant' && message.role === 'assistant') {
      for (const part of message.parts) last.parts.push(part)
      last.index = message.index
    } else messages.push(message)
  }
  return messages
}

const isForProvider = ([list, , key]: JsonPath): boolean =>
  list === 'tools' && (key === 'authorization' || key === 'headers')

export function readResponsesPrompt(body: Json): Prompt {
  const root = new JsonCursor(body)
  const [instructions, input, tools] = ['instructions', 'input', 'tools'].map((name) => root.at(name))
  if (root.at('background').value) root.at('background').fail('such a reply would be fetched later, unchecked')
  const isEmpty = !input.exists || (Array.isArray(input.value) && input.value.length === 0)
  const messages: PartedMessage[] = [
    ...(instructions.exists ? [{ role: 'system' as const, parts: readContent(instructions) }] : []),
    // A stored prompt or an earlier response can be all the input there is.
    ...(isEmpty || typeof input.value === 'string'
      ? [{ role: 'user' as const, parts: isEmpty ? [] : readContent(input) }]
      : readItems(messageList(input))),
  ]
  const declared = partList(tools).map((tool) => {
    // Credentials for a remote server are no text for a detector.
    const { authorization, headers, ...shown } = tool.required('object').object()
    return readFlatTool(new JsonCursor(shown, tools, tool.path.at(-1)))
  })
  return new Prompt(
    { body, path: input.path, userMessage, isForProvider },
    messages,
    tools.exists ? declared : undefined,
  )
}

/** A request's input as a list. */
export function itemsOf(request: Json): Json[] {
  const { value = [] } = new JsonCursor(request).at('input')
  return typeof value === 'string' ? [userMessage(value)] : (value as Json[])
}
