import { messageList, readFlatTool } from '../../core/chat-format.js'
import { tryParseJson } from '../../core/json.js'
import { JsonCursor } from '../../core/json-cursor.js'
import type { Json } from '../../core/json-path.js'
import { callPart, opaquePart, type Part, type PartedMessage, textPart } from '../../core/parts.js'
import { Prompt } from '../../core/prompt.js'

export const userMessage = (text: string): Json => ({ role: 'user', content: [{ type: 'text', text }] })

function readItem(item: JsonCursor, type: 'text' | 'result'): Part {
  const text = item.at('text')
  return text.exists ? textPart(type, text, { type: 'text' }) : opaquePart(item.at('type').keyword())
}

function readOutput(output: JsonCursor): Part[] {
  const [type, value] = [output.at('type').keyword(), output.at('value')]
  if (type === 'content') return value.map((item) => readItem(item, 'result'))
  if (!type.endsWith('json'))
    return [value, output.at('reason')].flatMap((at) => (at.exists ? textPart('result', at) : []))
  // A cut that runs over a string's end leaves no JSON. Providers send both kinds to the model as text.
  const encode = (text: string): Json => {
    const parsed = tryParseJson(text)
    return {
      ...output.object(),
      ...(parsed === undefined ? { type: type.replace('json', 'text'), value: text } : { value: parsed }),
    }
  }
  return [{ type: 'result', text: JSON.stringify(value.value ?? null), path: output.path, encode }]
}

/** The message itself unless it is a tool's, and then one for each result in it. */
function readMessage(at: JsonCursor, index: number): PartedMessage[] {
  const [role, content] = [at.at('role').oneOf(['system', 'user', 'assistant', 'tool']), at.at('content')]
  if (typeof content.value === 'string') return [{ role, parts: [textPart('text', content)], index }]
  const own: PartedMessage = { role, parts: [], index }
  const results: PartedMessage[] = []
  for (const item of content.map((each) => each)) {
    const [type, id] = [item.at('type').keyword(), item.at('toolCallId').id()]
    if (type === 'tool-result') results.push({ role: 'tool', callId: id, parts: readOutput(item.at('output')), index })
    else if (type === 'tool-call')
      own.parts.push(callPart(item.at('toolName').string(), item.at('input'), { id, type: 'function' }))
    else if (type === 'reasoning') own.parts.push(textPart('reasoning', item.at('text')))
    else if (!type.startsWith('tool-approval')) own.parts.push(readItem(item, 'text'))
  }
  return role === 'tool' ? results : [own, ...results]
}

/** From a call's parameters. */
export function readSdkPrompt(body: Json): Prompt {
  const root = new JsonCursor(body)
  const list = messageList(root.at('prompt'))
  const functions = root
    .at('tools')
    .map((tool) => (tool.at('type').value === 'function' ? [readFlatTool(tool, 'inputSchema')] : []))
  const isForProvider = ([key, , name]: (string | number)[]): boolean =>
    key === 'headers' || key === 'providerOptions' || (key === 'tools' && name === 'args')
  return new Prompt({ body, path: list.path, userMessage, isForProvider }, list.flatMap(readMessage), functions.flat())
}
