import type { Conversation, Message } from '../../src/core/conversation.js'
import { ACTIONS, type TextPlace } from '../../src/core/verdict.js'
import type { ConsoleStatus } from '../../src/server/console/routes.js'
import type { TrialTurn } from '../../src/server/console/trial.js'
import { findingsOf, headlineOf } from '../../src/server/explain.js'
import { budgetChart } from '../charts.js'
import { badge, type Child, h, note, worded } from '../dom.js'
import { layersOf, reasonsOf } from '../evidence.js'
import { counted } from '../format.js'
import { type Highlight, pathOf, placeOf, spansOf, textAt } from '../spans.js'
import { treesOf } from '../tree.js'
import { flaggedText, highlighted, textBox } from './highlight.js'

const MARKER = /\[Tripline cut [\da-f]+\]/g

const quote = (label: Child, body: Child): Node => h('div', { class: 'quote' }, h('span', {}, label), body)
const quoted = (label: Child, content: Child): Node => quote(label, textBox(content))

/** The strings of the messages from `from` to `to`. The system's are left out, unless there is nothing else. */
function inputPlaces(messages: Message[], from: number, to: number): TextPlace[] {
  const inputs = messages.slice(from, to).map((message, i) => ({ ...message, index: from + i }))
  const shown = inputs.some(({ role }) => role !== 'system') ? inputs.filter(({ role }) => role !== 'system') : inputs
  return shown.flatMap(({ content, index: message }) =>
    Array.isArray(content) ? content.map((_, part) => ({ message, part })) : { message },
  )
}

function labelOf({ messages, tools = [] }: Conversation, place: TextPlace): Child {
  const name = place.tool === undefined ? messages[place.message ?? 0].role : tools[place.tool].function.name
  return [h('bdi', {}, name), h('small', {}, placeOf(place).replace(/^the /, ''))]
}

function sentPart(texts: string[]): Child {
  const markersIn = (text: string): Highlight[] =>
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
function promptPart(
  { prompt, index }: TrialTurn,
  earlier: TrialTurn[],
  conversation: Conversation,
  status: ConsoleStatus,
): Child {
  if (!prompt) return undefined
  const spans = spansOf(prompt)
  const keyOf = (span: TextPlace & Highlight): string => JSON.stringify([pathOf(span), span.start, span.end, span.kind])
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

function replyPart({ prompt, reply, index }: TrialTurn, { messages }: Conversation, status: ConsoleStatus): Child {
  if (!reply) return undefined
  const { content, tool_calls: calls = [] } = messages[index]
  const findings = findingsOf(reply)
  const marked = (text: unknown, name: string): Child =>
    highlighted(
      String(text),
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

function bitsByTurn(turns: TrialTurn[]): number[] {
  let bits = 0
  return turns.map(({ reply }) => {
    bits = reply?.bits ?? bits
    return bits
  })
}

/** The index of the first turn that drew the gravest action. */
function decidingTurn(turns: TrialTurn[]): number {
  const gravest = ACTIONS.findLast((action) => turns.some((turn) => turn.action === action))
  return turns.findIndex(({ action }) => action === gravest)
}

export function verdictOf(turns: TrialTurn[], { budget }: ConsoleStatus): Child {
  const first = decidingTurn(turns)
  const action = turns[first]?.action ?? 'allow'
  if (action === 'allow') return h('h3', {}, badge(action), `in ${counted(turns.length, 'turn')}`)
  const check = [turns[first].reply, turns[first].prompt].find((each) => each?.action === action)
  return [
    h('h3', {}, badge(action), `at turn ${first + 1} of ${turns.length}`),
    check && h('p', {}, worded(headlineOf(check, budget))),
  ]
}

function budgetOf(turns: TrialTurn[], { budget }: ConsoleStatus): Child {
  if (budget && turns.some(({ reply }) => reply?.bits !== undefined))
    return h('div', { class: 'card' }, budgetChart(bitsByTurn(turns), budget))
  return note(
    `${budget ? 'No reply was checked against a secret' : 'Nimbus is off'}, so there is no leak budget to show.`,
  )
}

export function outcomeOf(turns: TrialTurn[], conversation: Conversation, status: ConsoleStatus): Child {
  const deciding = decidingTurn(turns)
  const cards = turns.map((turn, number) =>
    h(
      'article',
      { class: `card turn ${turn.action}`, 'aria-current': number === deciding && 'step' },
      h('h3', {}, `Turn ${number + 1}`),
      promptPart(turn, turns.slice(0, number), conversation, status),
      replyPart(turn, conversation, status),
    ),
  )
  return [budgetOf(turns, status), cards]
}
