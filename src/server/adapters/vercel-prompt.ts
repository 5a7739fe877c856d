import { isDeepStrictEqual } from 'node:util'
import {
  argumentText,
  type ContentPart,
  contentText,
  type Message,
  type Tool,
  type ToolCall,
} from '../../core/conversation.js'
import { tryParseJson } from '../../core/json.js'
import type { Part, SdkMessage } from './vercel-types.js'

const partsOf = ({ content }: SdkMessage, ...types: string[]): Part[] =>
  typeof content === 'string' ? [] : content.filter(({ type }) => types.includes(type))

/** Parts that become something other than content, or hold nothing that the model reads. */
const NOT_CONTENT = /^(?:reasoning|tool-call|tool-result|tool-approval-\w+)$/

/** A file keeps its type and nothing else, so that the monitor lists it among the parts that it cannot read. */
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
    content: readable(content.filter(({ type }) => !NOT_CONTENT.test(type))),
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

/** The tools with what was cut from them. `served` is `toolsOf(tools)` after that. */
export function servedTools(tools: Part[], served: Tool[]): Part[] {
  let next = 0
  return tools.map((tool) => {
    if (tool.type !== 'function') return tool
    const { description, parameters: inputSchema } = served[next++].function
    const isSame = description === tool.description && isDeepStrictEqual(inputSchema, tool.inputSchema)
    return isSame ? tool : { ...tool, description, inputSchema }
  })
}

const withText = (part: Part, { text }: ContentPart): Part =>
  text === undefined || text === part.text ? part : { ...part, text }

function withResult(part: Part, served: Message): Part {
  const { output = { type: 'text' } } = part
  if (output.type === 'content') {
    const value = (output.value as Part[]).map((item, i) => withText(item, (served.content as ContentPart[])[i]))
    return { ...part, output: { ...output, value } }
  }
  const text = contentText(served)
  if (text === resultOf(part)) return part
  if (output.value === undefined) return { ...part, output: { ...output, reason: text } }
  const value = output.type.endsWith('json') ? tryParseJson(text) : undefined
  if (value !== undefined) return { ...part, output: { ...output, value } }
  // A cut that runs over a string's end leaves no JSON. Providers send both kinds to the model as text.
  return { ...part, output: { ...output, type: output.type.replace('json', 'text'), value: text } }
}

function withInput(part: Part, call: ToolCall): Part {
  const json = argumentText(call)
  return json === JSON.stringify(part.input ?? {}) ? part : { ...part, input: JSON.parse(json) }
}

/** The prompt with the texts of `served`, which is `messagesOf(prompt)` after planting, placeholders and cuts. */
export function servedPrompt(prompt: SdkMessage[], served: Message[]): SdkMessage[] {
  let next = 0
  return prompt.map((message) => {
    if (typeof message.content === 'string') return { ...message, content: contentText(served[next++]) }
    const own = message.role === 'tool' ? undefined : served[next++]
    const texts = [...((own?.content ?? []) as ContentPart[])]
    const calls = [...(own?.tool_calls ?? [])]
    const thoughts = partsOf(message, 'reasoning')
    // Providers sign each reasoning part, so they are left apart unless their text has to change.
    const isRethought = contentText({ content: thoughts }) !== (own?.reasoning_content ?? '')
    const content = message.content.map((part: Part): Part => {
      if (part.type === 'tool-result') return withResult(part, served[next++])
      if (!own) return part
      if (part.type === 'tool-call') return withInput(part, calls.shift() as ToolCall)
      if (!NOT_CONTENT.test(part.type)) return withText(part, texts.shift() as ContentPart)
      if (part.type !== 'reasoning' || !isRethought) return part
      return { ...part, text: part === thoughts[0] ? own.reasoning_content : '' }
    })
    return { ...message, content }
  })
}
