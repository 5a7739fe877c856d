import type { Message, Tool } from './conversation.js'
import { edited, type Json, type JsonEdit, type JsonPath, valueAt } from './json-path.js'
import { type CallPart, chatMessageOf, editOf, type PartedMessage, type TextPart } from './parts.js'

export interface PromptTool {
  tool: Tool
  /** Where its function's fields are in the original, and what it calls those that it names otherwise. */
  path: JsonPath
  names?: Record<string, string>
}

export interface PromptSource {
  /** The request as it came. */
  body: Json
  /** Where its list of messages is. */
  path: JsonPath
  /** A user's message, in its protocol. */
  userMessage(text: string): unknown
  /** Whether a field is for the provider and not the model, as a credential for a remote MCP server is. */
  isForProvider?(path: JsonPath): boolean
}

/** A request, parsed once. It is never rebuilt: changes to its parts become edits of the original. */
export class Prompt {
  readonly source: PromptSource
  readonly messages: readonly PartedMessage[]
  readonly tools: readonly PromptTool[] | undefined
  readonly #edits: readonly JsonEdit[]
  #conversation: { messages: Message[]; tools?: Tool[] } | undefined

  constructor(
    source: PromptSource,
    messages: readonly PartedMessage[],
    tools?: readonly PromptTool[],
    edits: readonly JsonEdit[] = [],
  ) {
    this.source = source
    this.messages = messages
    this.tools = tools
    this.#edits = edits
  }

  /** In OpenAI's chat format, message for message. */
  get conversation(): { messages: Message[]; tools?: Tool[] } {
    this.#conversation ??= {
      messages: this.messages.map(chatMessageOf),
      ...(this.tools && { tools: this.tools.map(({ tool }) => tool) }),
    }
    return this.#conversation
  }

  /** With every text passed through `rewrite`, in order. The same prompt if none changes. */
  withTexts(rewrite: (part: TextPart | CallPart, message: number) => string): Prompt {
    const edits: JsonEdit[] = []
    let isChanged = false
    const messages = this.messages.map((message, index) => {
      const parts = message.parts.map((part) => {
        if (part.type === 'opaque') return part
        const text = rewrite(part, index)
        if (text === part.text) return part
        isChanged = true
        edits.push(...editOf(part, text))
        return { ...part, text }
      })
      return { ...message, parts }
    })
    return isChanged ? new Prompt(this.source, messages, this.tools, this.#edits.concat(edits)) : this
  }

  /** With another value at `keys` within a tool's function. */
  withToolValue(index: number, [name, ...rest]: JsonPath, value: unknown): Prompt {
    const { tool, path, names } = (this.tools as PromptTool[])[index]
    const changed = { tool: edited(tool, [{ path: ['function', name, ...rest], value }]), path, names }
    const edit = { path: [...path, names?.[name] ?? name, ...rest], value }
    return new Prompt(this.source, this.messages, this.tools?.with(index, changed), [...this.#edits, edit])
  }

  /** Some of its messages, to check and not to send on. */
  slice(start: number, end: number): Prompt {
    const part = new Prompt(this.source, this.messages.slice(start, end), this.tools, this.#edits)
    part.#conversation = { ...this.conversation, messages: this.conversation.messages.slice(start, end) }
    return part
  }

  /** With earlier messages that the original leaves out, before its message `at`. */
  withHistory(history: readonly PartedMessage[], at: number): Prompt {
    const messages = [...this.messages.slice(0, at), ...history, ...this.messages.slice(at)]
    return new Prompt(this.source, messages, this.tools, this.#edits)
  }

  /** The original with the changes made, and with a user's message after each message that `added` has a text for. */
  patched(added: ReadonlyMap<number, string> = new Map()): Json {
    const { body, path, userMessage } = this.source
    const changed = edited(body, this.#edits)
    const texts = new Map([...added].map(([message, text]) => [this.messages[message].index, text]))
    const list = valueAt(changed, path)
    if (texts.size === 0 || !Array.isArray(list)) return changed
    const value = list.flatMap((item, index) =>
      texts.has(index) ? [item, userMessage(texts.get(index) as string)] : [item],
    )
    return edited(changed, [{ path, value }])
  }
}
