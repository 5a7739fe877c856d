import { api } from './api.js'
import { badge, button, counted, decimal, empty, h, labelled, loader, named, note, select } from './dom.js'
import { hasSpoken, layersOf, reasonsOf } from './evidence.js'
import { abridged, pathOf, placesOf } from './spans.js'
import { treesOf } from './tree.js'

const PAGE = 25
const BATCH = 200
/** The service cannot filter, since its log is encrypted. One click searches this far back. */
const MOST_BATCHES = 10
const MOST_SPANS = 20
const STAGES = { input: 'prompt', output: 'reply' }

const choices = (...values) => ({ '': 'any', ...Object.fromEntries(values.map((value) => [value, value])) })
const actionOf = ({ action, shadowAction }) => shadowAction ?? action
const speakers = ({ evidence }, status) => [
  ...new Set(evidence.filter((item) => hasSpoken(item, status)).map(({ detector }) => detector)),
]

/** The log has no text, so these are for finding it in the caller's own record of the request. */
function spanFacts(evidence) {
  const facts = evidence
    .filter(({ spans }) => spans?.length)
    .map(({ head, spans }) => {
      const places = spans.map((span) => `${pathOf(span)} ${span.start}–${span.end}`)
      const lines = abridged(places, MOST_SPANS, 'span').map((place) => h('div', {}, named(place)))
      return [head ? `Spans, ${head}` : 'Spans', lines]
    })
  return Object.fromEntries(facts)
}

function raisedBy(decision, status) {
  const places = placesOf({ spans: decision.evidence.flatMap(({ spans = [] }) => spans) })
  return speakers(decision, status)
    .map((detector) => (detector === 'cift' && places ? `cift in ${places}` : detector))
    .join(', ')
}

function detailOf(decision, status) {
  const { principal, conversation, secretsWatched, probing, shadowAction, evidence } = decision
  const findings = evidence.flatMap((item) => item.findings ?? [])
  const facts = {
    Principal: named(principal),
    Conversation: named(conversation),
    'Secrets watched': String(secretsWatched),
    'Shadow mode': shadowAction && 'It was let through, whatever the verdict.',
    Probe: probing && [probing.probe, probing.precision, probing.channel].filter(Boolean).join(' · '),
    'Newest input': probing?.newest && `scored ${probing.newest.map(decimal).join(' and ')} by itself`,
    ...spanFacts(evidence),
    Findings: findings.map(({ field, start, end }) => `${field} ${start}–${end}`).join(', '),
  }
  const rows = Object.entries(facts).map(([name, value]) => value && [h('dt', {}, name), h('dd', {}, value)])
  const layers = probing?.layers && layersOf(probing.layers)
  return h('div', {}, reasonsOf(decision, status), layers, treesOf(decision), h('dl', {}, rows))
}

function rowOf(decision, status) {
  const time = new Date(decision.time)
  const cells = [
    badge(actionOf(decision)),
    h('time', { datetime: time.toISOString() }, time.toLocaleString('sv')),
    STAGES[decision.stage],
    named(decision.principal),
    raisedBy(decision, status),
  ]
  const summary = cells.map((cell) => h('span', {}, cell))
  return h('details', {}, h('summary', {}, summary), detailOf(decision, status))
}

export function decisionsView(status) {
  const title = h('h2', {}, 'Recent decisions')
  if (!status.isAudited) return [title, empty('The audit log is switched off, so no decisions are kept.')]
  const filters = {
    action: select(choices('allow', 'warn', 'sanitize', 'block')),
    stage: select({ '': 'any', ...STAGES }),
    detector: select(choices(...status.detectors)),
    name: h('input', { type: 'search' }),
  }
  // `next` is the cursor of the batch to fetch, and null once the log has been read to its end.
  let log = { decisions: [], next: '' }
  let page = 0

  function matches(decision) {
    const [action, stage, detector, name] = Object.values(filters).map(({ value }) => value.toLowerCase())
    return (
      (!action || actionOf(decision) === action) &&
      (!stage || decision.stage === stage) &&
      (!detector || speakers(decision, status).includes(detector)) &&
      [decision.principal, decision.conversation].some((text) => text.toLowerCase().includes(name))
    )
  }

  async function fetchEnough(own) {
    const isShort = () => own.next !== null && own.decisions.filter(matches).length <= (page + 1) * PAGE
    for (let batch = 0; batch < MOST_BATCHES && isShort(); batch++) {
      const before = own.next
      const { decisions, next } = await api(`v1/admin/decisions?${new URLSearchParams({ limit: BATCH, before })}`)
      // Typing in a filter can ask for the same batch twice.
      if (own.next === before) Object.assign(own, { decisions: [...own.decisions, ...decisions], next })
    }
  }

  async function listing() {
    await fetchEnough(log)
    const found = log.decisions.filter(matches)
    const shown = found.slice(page * PAGE, (page + 1) * PAGE)
    const isFull = shown.length === PAGE
    // `aria-disabled`, since a button that is disabled under the keyboard loses the focus.
    newer.ariaDisabled = page === 0
    older.ariaDisabled = log.next === null && found.length <= (page + 1) * PAGE
    older.dataset.step = isFull ? 1 : 0
    const searched = `${log.next === null ? 'all' : 'the newest'} ${counted(log.decisions.length, 'decision')}`
    position.textContent = shown.length ? `${page * PAGE + 1} to ${page * PAGE + shown.length}, among ${searched}` : ''
    if (shown.length === 0) return empty(log.decisions.length ? `No match among ${searched}.` : 'No decisions yet.')
    const heading = ['Verdict', 'Time', 'Stage', 'Principal', 'Raised by'].map((text) => h('span', {}, text))
    const rows = shown.map((decision) => rowOf(decision, status))
    return h('div', { class: 'card decisions' }, h('div', { class: 'heading', 'aria-hidden': 'true' }, heading), rows)
  }

  const list = h('div')
  const load = loader(list)
  const position = h('span', { class: 'note', role: 'status' })
  function showPage(number) {
    page = number
    load(listing)
  }
  const step = ({ target }) => target.ariaDisabled === 'true' || showPage(page + Number(target.dataset.step))
  const [newer, older] = [button('Newer', step, { 'data-step': -1 }), button('Older', step, { 'data-step': 0 })]
  function refresh() {
    log = { decisions: [], next: '' }
    showPage(0)
  }
  refresh()
  return [
    title,
    note('The log holds scores and positions, and never the text of a conversation.'),
    h(
      'div',
      { class: 'bar filters', oninput: () => showPage(0) },
      labelled('Verdict', filters.action),
      labelled('Stage', filters.stage),
      labelled('Raised by', filters.detector),
      labelled('Principal or conversation', filters.name),
      button('Refresh', refresh),
    ),
    list,
    h('div', { class: 'bar' }, newer, older, position),
  ]
}
