import { budgetChart } from './charts.js'
import { badge, counted, h, note } from './dom.js'
import { layersOf, reasonsOf } from './evidence.js'
import { flaggedText, highlighted, textBox } from './highlight.js'
import { pathOf, placeOf, spansOf, textAt } from './spans.js'
import { treesOf } from './tree.js'

const ACTIONS = ['allow', 'warn', 'sanitize', 'block']
const MARKER = /\[Tripline cut [\da-f]+\]/g

const quote = (label, body) => h('div', { class: 'quote' }, h('span', {}, label), body)
const quoted = (label, content) => quote(label, textBox(content))

/** The strings of the messages from `from` to `to`. The system's are left out, unless there is nothing else. */
function inputPlaces(messages, from, to) {
  const inputs = messages.slice(from, to).map((message, i) => ({ ...message, index: from + i }))
  const shown = inputs.some(({ role }) => role !== 'system') ? inputs.filter(({ role }) => role !== 'system') : inputs
  return shown.flatMap(({ content, index: message }) =>
    Array.isArray(content) ? content.map((_, part) => ({ message, part })) : { message },
  )
}

function labelOf({ messages, tools }, place) {
  const name = place.tool === undefined ? messages[place.message].role : tools[place.tool].function.name
  return [h('bdi', {}, name), h('small', {}, placeOf(place).replace(/^the /, ''))]
}

function sentPart(texts) {
  const markersIn = (text) =>
    Array.from(text.matchAll(MARKER), ({ 0: { length }, index }) => ({
      start: index,
      end: index + length,
      kind: 'cut',
    }))
  return [
    note('The gateway cuts flagged text out, and the agent carries on. The check routes only report it.'),
    texts.map((text) => quote('sent', flaggedText(text, markersIn(text)))),
  ]
}

/** Evidence covers the whole history, so what an earlier turn has shown is not quoted again. */
function promptPart({ prompt, index }, earlier, conversation, status) {
  const spans = spansOf(prompt)
  const keyOf = (span) => JSON.stringify([pathOf(span), span.start, span.end, span.kind])
  const known = new Set(earlier.flatMap((turn) => (turn.prompt ? spansOf(turn.prompt).map(keyOf) : [])))
  const inputs = inputPlaces(conversation.messages, (earlier.at(-1)?.index ?? -1) + 1, index)
  const places = [...spans.filter((span) => !known.has(keyOf(span))), ...inputs].sort(
    (a, b) => (a.message ?? -1) - (b.message ?? -1) || (a.tool ?? a.part ?? -1) - (b.tool ?? b.part ?? -1),
  )
  const quotes = [...new Map(places.map((place) => [pathOf(place), place]))].map(([path, place]) => {
    const text = textAt(conversation, place)
    const own = spans.filter((span) => pathOf(span) === path)
    return text !== undefined && quote(labelOf(conversation, place), flaggedText(text, own))
  })
  return h(
    'div',
    { class: 'stage' },
    h('h4', {}, 'Prompt', badge(prompt.action)),
    quotes,
    reasonsOf(prompt, status),
    prompt.sent && sentPart(prompt.sent),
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

export function outcomeOf(turns, conversation, status) {
  const cards = turns.map((turn, number) =>
    h(
      'article',
      { class: `card turn ${turn.action}` },
      h('h3', {}, `Turn ${number + 1}`),
      turn.prompt && promptPart(turn, turns.slice(0, number), conversation, status),
      turn.reply && replyPart(turn, conversation.messages[turn.index], status),
    ),
  )
  return [summaryOf(turns, status), cards]
}
