import { messageList, partList, readFlatTool, userMessage } from '../../core/chat-format.js'
import { JsonCursor } from '../../core/json-cursor.js'
import type { Json, JsonPath } from '../../core/json-path.js'
import { callPart, opaquePart, type Part, type PartedMessage, textPart } from '../../core/parts.js'
import { Prompt } from '../../core/prompt.js'

/** A string, or blocks: of text, of documents and search results that hold text, and of attachments. */
function readBlocks(at: JsonCursor, type: 'text' | 'result'): Part[] {
  if (typeof at.value === 'string') return [textPart(type, at)]
  return partList(at)
    .map((block) => readBlock(block, type), 'a string or a list of blocks')
    .flat()
}

function readBlock(block: JsonCursor, type: 'text' | 'result'): Part[] {
  const kind = block.required('object').at('type').keyword()
  const source = block.at('source')
  if (kind === 'text' || typeof block.at('text').value === 'string')
    return [textPart(type, block.at('text'), { type: 'text' })]
  if (kind === 'search_result') return readBlocks(block.at('content'), type)
  if (kind === 'document' && source.at('type').keyword() === 'text')
    return [textPart(type, source.at('data'), { type: 'text' })]
  if (kind === 'document' && source.at('type').keyword() === 'content') return readBlocks(source.at('content'), type)
  return [opaquePart(kind)]
}

/** A tool's results come inside a user's message, and each is a message of its own here. */
function readMessage(at: JsonCursor, index: number): PartedMessage[] {
  const role = at.required('object').at('role').oneOf(['user', 'assistant', 'system'])
  const content = at.at('content').required('a string or a list of blocks')
  if (typeof content.value === 'string') return [{ role, parts: [textPart('text', content)], index }]
  const messages: PartedMessage[] = []
  const add = (...parts: Part[]): void => {
    if (messages.at(-1)?.role !== role) messages.push({ role, parts: [], index })
    messages[messages.length - 1].parts.push(...parts)
  }
  partList(content).map((block) => {
    const kind = block.required('object').at('type').keyword()
    if (kind === 'tool_result' || kind === 'mcp_tool_result') {
      const parts = readBlocks(block.at('content'), 'result')
      return messages.push({ role: 'tool', callId: block.at('tool_use_id').id(), parts, index })
    }
    if (kind.endsWith('tool_use'))
      return add(callPart(block.at('name').string(), block.at('input'), { id: block.at('id').id(), type: 'function' }))
    if (kind === 'thinking') {
      const part = textPart('reasoning', block.at('thinking'))
      return add(block.at('signature').value ? { ...part, path: undefined } : part)
    }
    return kind === 'redacted_thinking' || add(...readBlock(block, 'text'))
  }, 'a string or a list of blocks')
  return messages.length > 0 ? messages : [{ role, parts: [], index }]
}

/** The provider wrote its signed thinking, and refuses it if it is changed. */
const isForProvider = (path: JsonPath): boolean =>
  path[0] === 'mcp_servers' || (path.length === 5 && path[4] === 'thinking')

export function readMessagesPrompt(body: Json): Prompt {
  const root = new JsonCursor(body)
  const [system, list, tools] = [root.at('system'), messageList(root.at('messages')), root.at('tools')]
  const messages: PartedMessage[] = [
    ...(system.exists ? [{ role: 'system' as const, parts: readBlocks(system, 'text') }] : []),
    ...list.flatMap(readMessage),
  ]
  return new Prompt(
    { body, path: list.path, userMessage, isForProvider },
    messages,
    tools.exists ? partList(tools).map((tool) => readFlatTool(tool, 'input_schema')) : undefined,
  )
}
