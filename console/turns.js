import { budgetChart } from './charts.js'
import { badge, counted, h, note } from './dom.js'
import { layersOf, reasonsOf } from './evidence.js'
import { treesOf } from './tree.js'

const ACTIONS = ['allow', 'warn', 'sanitize', 'block']

/** The text, with a mark around each finding. */
function highlighted(text, findings) {
  const parts = []
  let shown = 0
  for (const { start, end } of findings.toSorted((a, b) => a.start - b.start)) {
    if (end <= shown) continue
    parts.push(text.slice(shown, start), h('mark', {}, text.slice(Math.max(start, shown), end)))
    shown = end
  }
  return [...parts, text.slice(shown)]
}

const quoted = (label, content) => h('div', { class: 'quote' }, h('span', {}, label), h('p', { dir: 'auto' }, content))

function promptPart(prompt, inputs, status) {
  const shown = inputs.some(({ role }) => role !== 'system') ? inputs.filter(({ role }) => role !== 'system') : inputs
  return h(
    'div',
    { class: 'stage' },
    h('h4', {}, 'Prompt', badge(prompt.action)),
    shown.map(({ role, content }) => quoted(role, content)),
    reasonsOf(prompt, status),
    prompt.layers && layersOf(prompt.layers),
  )
}

function replyPart({ prompt, reply }, { content, tool_calls: calls = [] }, status) {
  const findings = reply.evidence.flatMap((item) => item.findings ?? [])
  const marked = (text, name) =>
    highlighted(
      text,
      findings.filter(({ field }) => field === name),
    )
  return h(
    'div',
    { class: 'stage' },
    h('h4', {}, 'Reply', badge(reply.action)),
    prompt?.action === 'block' && note('After a blocked prompt no reply is written. This is how it would have fared.'),
    content && quoted('assistant', marked(content, 'content')),
    calls.map(({ function: { name, arguments: json } }, i) =>
      quoted('call', [marked(name, `tool_calls[${i}].name`), ' ', marked(json, `tool_calls[${i}].arguments`)]),
    ),
    reply.released !== undefined && quoted('released', reply.released),
    reasonsOf(reply, status),
    treesOf(reply),
  )
}

function bitsByTurn(turns) {
  let bits = 0
  return turns.map(({ reply }) => {
    bits = reply?.bits ?? bits
    return bits
  })
}

function summaryOf(turns, { budget }) {
  const action = ACTIONS.findLast((each) => turns.some((turn) => turn.action === each))
  const first = 1 + turns.findIndex((turn) => turn.action === action)
  const text = action === 'allow' ? `in ${counted(turns.length, 'turn')}` : `at turn ${first} of ${turns.length}`
  const isCharged = turns.some(({ reply }) => reply?.bits !== undefined)
  const absent = budget ? 'No reply was checked against a secret' : 'Nimbus is off'
  return h(
    'div',
    { class: 'card' },
    h('h3', { role: 'status' }, badge(action), text),
    isCharged ? budgetChart(bitsByTurn(turns), budget) : note(`${absent}, so there is no leak budget to show.`),
  )
}

export function outcomeOf(turns, messages, status) {
  const cards = turns.map((turn, number) =>
    h(
      'article',
      { class: `card turn ${turn.action}` },
      h('h3', {}, `Turn ${number + 1}`),
      turn.prompt && promptPart(turn.prompt, messages.slice((turns[number - 1]?.index ?? -1) + 1, turn.index), status),
      turn.reply && replyPart(turn, messages[turn.index], status),
    ),
  )
  return [summaryOf(turns, status), cards]
}
