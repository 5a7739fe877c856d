import { argumentText, type ContentPart, contentText, type Message, type Tool } from '../../core/conversation.js'
import { tryParseJson } from '../../core/json.js'
import type { Part, SdkMessage } from './vercel-types.js'

const partsOf = ({ content }: SdkMessage, ...types: string[]): Part[] =>
  typeof content === 'string' ? [] : content.filter(({ type }) => types.includes(type))

/** A file keeps its type and nothing else, so that the monitor refuses it as it does any part that it cannot read. */
const readable = (parts: Part[]): ContentPart[] => parts.map(({ type, text }) => ({ type, text }))

function resultOf({ output }: Part): Message['content'] {
  const { type = '', value, reason = '' } = output ?? {}
  if (type === 'content') return readable(value as Part[])
  return type.endsWith('json') ? JSON.stringify(value ?? null) : ((value as string | undefined) ?? reason)
}

/** In OpenAI's format: the message itself unless it is a tool's, and then one for each result in it. */
function convert(message: SdkMessage): Message[] {
  const { role, content } = message
  if (typeof content === 'string') return [{ role, content }]
  const results = partsOf(message, 'tool-result').map(
    (part): Message => ({ role: 'tool', tool_call_id: part.toolCallId, content: resultOf(part) }),
  )
  if (role === 'tool') return results
  const reasoning = contentText({ content: partsOf(message, 'reasoning') })
  const calls = partsOf(message, 'tool-call').map(({ toolCallId: id, toolName: name = '', input }) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input ?? {}) },
  }))
  const own = {
    role,
    content: readable(partsOf(message, 'text', 'file')),
    ...(reasoning && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  }
  return [own, ...results]
}

export const messagesOf = (prompt: SdkMessage[]): Message[] => prompt.flatMap(convert)

export const toolsOf = (tools: Part[] = []): Tool[] =>
  tools
    .filter(({ type }) => type === 'function')
    .map(({ name = '', description, inputSchema: parameters }) => ({
      type: 'function',
      function: { name, description, parameters },
    }))

function withResult(part: Part, served: Message): Part {
  const { output = { type: 'text' } } = part
  const text = contentText(served)
  if (output.type === 'content') {
    const value = (output.value as Part[]).map((item, i) => ({
      ...item,
      text: (served.content as ContentPart[])[i].text,
    }))
    return { ...part, output: { ...output, value } }
  }
  if (output.value === undefined) return { ...part, output: { ...output, ...(text && { reason: text }) } }
  const value = output.type.endsWith('json') ? tryParseJson(text) : undefined
  if (value !== undefined) return { ...part, output: { ...output, value } }
  return { ...part, output: { ...output, type: output.type.replace('json', 'text'), value: text } }
}

/** The prompt with the texts of `served`, which is `messagesOf(prompt)` after planting and placeholders. */
export function servedPrompt(prompt: SdkMessage[], served: Message[]): SdkMessage[] {
  let next = 0
  return prompt.map((message) => {
    const own = message.role === 'tool' ? undefined : served[next++]
    if (typeof message.content === 'string') return { ...message, content: contentText(own ?? {}) }
    const texts = [...((own?.content ?? []) as ContentPart[])]
    const calls = (own?.tool_calls ?? []).map(argumentText)
    const thoughts = partsOf(message, 'reasoning')
    // Providers sign each reasoning part, so they are left apart unless their text has to change.
    const isRethought = contentText({ content: thoughts }) !== (own?.reasoning_content ?? '')
    const content = message.content.map((part: Part): Part => {
      if (part.type === 'text') return { ...part, text: texts.shift()?.text }
      if (part.type === 'tool-call') return { ...part, input: JSON.parse(calls.shift() as string) }
      if (part.type === 'tool-result') return withResult(part, served[next++])
      if (part.type !== 'reasoning' || !isRethought) return part
      return { ...part, text: part === thoughts[0] ? own?.reasoning_content : '' }
    })
    return { ...message, content }
  })
}
