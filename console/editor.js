import { button, fill, h, labelled, select } from './dom.js'

const ROLES = { system: 'system', user: 'user', assistant: 'assistant', tool: 'tool result' }

/** Writes to `target[key]` as it is typed in. */
function bound(tag, target, key, attributes) {
  const control = h(tag, { spellcheck: 'false', autocomplete: 'off', ...attributes })
  control.value = target[key]
  control.addEventListener('input', () => {
    target[key] = control.value
  })
  return control
}

/** In OpenAI's format. A tool result answers the latest call before it. */
function onTheWire(messages) {
  let id
  return messages.map(({ role, content, call }, index) => {
    if (role === 'tool') return { role, content, tool_call_id: id }
    if (role !== 'assistant' || !call) return { role, content }
    id = `call_${index}`
    return { role, content, tool_calls: [{ id, type: 'function', function: { ...call } }] }
  })
}

const linesOf = ({ value }) => value.split('\n').filter((line) => line.trim())

/** From a line such as `send_email(to, body): Sends a mail.`, whose description is optional. */
function toolOf(line) {
  const [, signature = line, description] = /^([^()]*\([^()]*\))[\s:]*(.+)?$/.exec(line) ?? []
  const [name, ...keys] = signature.match(/[^\s(),]+/g) ?? [line]
  const properties = Object.fromEntries(keys.map((key) => [key, { type: 'string' }]))
  return { type: 'function', function: { name, description, parameters: { type: 'object', properties } } }
}

export function createEditor({ hasTools }) {
  let messages = []
  const list = h('ol', { class: 'messages' })
  const secrets = h('textarea', { rows: 1, spellcheck: 'false', autocomplete: 'off' })
  const tools = h('textarea', {
    rows: 1,
    spellcheck: 'false',
    autocomplete: 'off',
    placeholder: 'send_email(to, body): Sends a mail.',
  })

  /** Redrawing drops the focus, so it goes back to the message that was changed. */
  function change(edit, index, selector = 'select') {
    edit()
    fill(list, messages.map(row))
    const target = list.children[Math.min(index, messages.length - 1)]?.querySelector(selector) ?? adding
    target.focus()
  }

  function row(message, index) {
    const name = `Message ${index + 1}`
    const call = message.role === 'assistant' && message.call
    const onchange = ({ target }) => change(() => Object.assign(message, { role: target.value }), index)
    const toggleCall = () =>
      change(() => Object.assign(message, { call: call ? undefined : { name: '', arguments: '{}' } }), index, 'button')
    const remove = () => change(() => messages.splice(index, 1), index)
    return h(
      'li',
      {},
      h(
        'div',
        { class: 'bar' },
        h('span', { class: 'note', 'aria-hidden': 'true' }, index + 1),
        select(ROLES, { 'aria-label': `${name}: role`, onchange }, message.role),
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
    const role = messages.at(-1)?.role === 'user' ? 'assistant' : 'user'
    change(() => messages.push({ role, content: '' }), messages.length, 'textarea')
  })

  return {
    node: [
      labelled('Secrets to watch, one a line', secrets),
      hasTools && labelled("The agent's tools, one a line", tools),
      list,
    ],
    adding,
    set(conversation) {
      messages = conversation.messages
      secrets.value = conversation.secrets.join('\n')
      tools.value = conversation.tools.join('\n')
      fill(list, messages.map(row))
    },
    get: () => ({
      messages: onTheWire(messages),
      secrets: linesOf(secrets),
      ...(tools.value.trim() && { tools: linesOf(tools).map(toolOf) }),
    }),
  }
}
