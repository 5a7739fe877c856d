import type { Conversation, Message, Tool } from '../../src/core/conversation.js'
import { type Attributes, button, type Child, fill, h, labelled, select } from '../dom.js'

const ROLES = { system: 'system', user: 'user', assistant: 'assistant', tool: 'tool result' }

export interface DraftMessage {
  role: keyof typeof ROLES
  content: string
  call?: { name: string; arguments: string }
}

/** A conversation as it is typed. Secrets and tools are one a line. */
export interface Draft {
  secrets: string
  tools: string
  messages: DraftMessage[]
}

export interface EditorOptions {
  hasTools: boolean
  /** After any change by hand. */
  onEdit(): void
  /** Before a change that throws text away. */
  onDiscard(): void
}

export interface Editor {
  node: Child
  adding: HTMLElement
  /** The editor writes into the draft that it is given. */
  draft: Draft
}

/** Writes to `target[key]` as it is typed in. */
function bound<Key extends string>(
  tag: 'input' | 'textarea',
  target: Record<Key, string>,
  key: Key,
  attributes: Attributes,
): HTMLElement {
  const control = h(tag, { spellcheck: 'false', autocomplete: 'off', ...attributes })
  control.value = target[key]
  control.addEventListener('input', () => {
    target[key] = control.value
  })
  return control
}

/** In OpenAI's format. A tool result answers the latest call before it. */
function onTheWire(messages: DraftMessage[]): Message[] {
  let id: string | undefined
  return messages.map(({ role, content, call }, index) => {
    if (role === 'tool') return { role, content, tool_call_id: id }
    if (role !== 'assistant' || !call) return { role, content }
    id = `call_${index}`
    return { role, content, tool_calls: [{ id, type: 'function', function: { ...call } }] }
  })
}

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim())

/** From a line such as `send_email(to, body): Sends a mail.`, whose description is optional. */
function toolOf(line: string): Tool {
  const [, signature = line, description] = /^([^()]*\([^()]*\))[\s:]*(.+)?$/.exec(line) ?? []
  const [name, ...keys] = signature.match(/[^\s(),]+/g) ?? [line]
  const properties = Object.fromEntries(keys.map((key) => [key, { type: 'string' }]))
  return { type: 'function', function: { name, description, parameters: { type: 'object', properties } } }
}

export const conversationOf = ({ messages, secrets, tools }: Draft): Conversation => ({
  messages: onTheWire(messages),
  secrets: linesOf(secrets),
  ...(tools.trim() && { tools: linesOf(tools).map(toolOf) }),
})

export function createEditor({ hasTools, onEdit, onDiscard }: EditorOptions): Editor {
  let draft: Draft = { secrets: '', tools: '', messages: [] }
  const list = h('ol', { class: 'messages' })
  const node = h('div', { class: 'stack', oninput: onEdit })

  /** Redrawing drops the focus, so it goes back to the message that was changed. */
  function change(edit: () => void, index: number, selector = 'select'): void {
    edit()
    onEdit()
    fill(list, draft.messages.map(row))
    const target =
      list.children[Math.min(index, draft.messages.length - 1)]?.querySelector<HTMLElement>(selector) ?? adding
    target.focus()
  }

  function row(message: DraftMessage, index: number): Node {
    const name = `Message ${index + 1}`
    const call = message.role === 'assistant' && message.call
    const role = select(Object.entries(ROLES), { 'aria-label': `${name}: role` }, message.role)
    role.addEventListener('change', () => change(() => Object.assign(message, { role: role.value }), index))
    function toggleCall(): void {
      if (call) onDiscard()
      change(() => Object.assign(message, { call: call ? undefined : { name: '', arguments: '{}' } }), index, 'button')
    }
    function remove(): void {
      onDiscard()
      change(() => draft.messages.splice(index, 1), index)
    }
    return h(
      'li',
      {},
      h(
        'div',
        { class: 'bar' },
        h('span', { class: 'note', 'aria-hidden': 'true' }, index + 1),
        role,
        message.role === 'assistant' &&
          button(call ? 'Drop the call' : 'Add a tool call', toggleCall, { class: 'quiet' }),
        button('Remove', remove, { class: 'quiet', 'aria-label': `Remove message ${index + 1}` }),
      ),
      bound('textarea', message, 'content', { rows: 2, 'aria-label': `${name}: text` }),
      call &&
        h(
          'div',
          { class: 'call' },
          labelled('Tool', bound('input', call, 'name', { required: true })),
          labelled('Arguments', bound('textarea', call, 'arguments', { rows: 2 })),
        ),
    )
  }

  const adding = button('Add a message', () => {
    const { messages } = draft
    const role = messages.at(-1)?.role === 'user' ? 'assistant' : 'user'
    change(() => messages.push({ role, content: '' }), messages.length, 'textarea')
  })

  return {
    node,
    adding,
    get draft() {
      return draft
    },
    set draft(next) {
      draft = next
      const placeholder = 'send_email(to, body): Sends a mail.'
      fill(
        node,
        labelled('Secrets to watch, one a line', bound('textarea', draft, 'secrets', { rows: 1 })),
        hasTools &&
          labelled("The agent's tools, one a line", bound('textarea', draft, 'tools', { rows: 1, placeholder })),
        fill(list, draft.messages.map(row)),
      )
    },
  }
}
