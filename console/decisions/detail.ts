import type { MarkLabel } from '../../src/monitor/audit.js'
import type { ListedDecision } from '../../src/server/admin/decisions.js'
import type { ConsoleStatus } from '../../src/server/console/routes.js'
import { actionOf, causesOf, findingsOf, headlineOf, phraseOf } from '../../src/server/explain.js'
import { api } from '../api.js'
import { badge, button, type Child, copyable, enable, failure, fill, h, named, time, worded } from '../dom.js'
import { layersOf, reasonsOf } from '../evidence.js'
import { decimal, short } from '../format.js'
import { linkTo } from '../route.js'
import { abridged, pathOf } from '../spans.js'
import { treesOf } from '../tree.js'
import { adviceOf, cluesIn, effectOf, type Step } from './advice.js'

const MOST_PLACES = 20

export const MARKS: Record<MarkLabel, string> = { 'false-alarm': 'False alarm', attack: 'Attack' }

export const pathOfDecision = (id: string): string => `v1/admin/decisions/${encodeURIComponent(id)}`

const section = (title: string, ...content: Child[]): Node =>
  h('section', { class: 'stack' }, h('h4', {}, title), content)

/** Pressing the mark that is set takes it away. */
function markControl(first: ListedDecision, onMarked: (decision: ListedDecision) => void): Node {
  let { mark } = first
  const state = h('span', { class: 'note', role: 'status' })
  const labels = Object.keys(MARKS) as MarkLabel[]
  const buttons = labels.map((label) => button(MARKS[label], () => press(label), { class: `mark ${label}` }))

  function draw(): void {
    for (const [i, each] of buttons.entries()) each.ariaPressed = String(mark?.label === labels[i])
    fill(
      state,
      mark ? ['Marked by ', named(mark.actor), ' at ', time(mark.time)] : 'Recalibrating the probe uses your marks.',
    )
  }

  async function press(label: MarkLabel): Promise<void> {
    for (const each of buttons) enable(each, false)
    try {
      const request = mark?.label === label ? { method: 'DELETE' } : { method: 'PUT', body: { label } }
      const marked = await api<ListedDecision>(`${pathOfDecision(first.decisionId)}/mark`, request)
      mark = marked.mark
      draw()
      onMarked(marked)
    } catch (error) {
      fill(state, failure(error as Error))
    }
    for (const each of buttons) enable(each, true)
  }

  const group = h('div', { class: 'bar', role: 'group', 'aria-label': 'Mark as' }, 'Mark as', buttons, state)
  // The second click of a double click would take the mark away again.
  group.addEventListener('click', (event) => event.detail > 1 && event.stopPropagation(), { capture: true })
  draw()
  return group
}

function stepsOf(title: string, tone: string, steps: Step[]): Child {
  const items = steps.map(({ text, code, link }) =>
    h(
      'li',
      {},
      worded(text),
      link && [' ', h('a', { href: link.href }, link.text)],
      code && copyable(code.text, code.what),
    ),
  )
  return (
    items.length > 0 && h('div', { class: `branch ${tone}` }, h('h5', {}, title), h('ul', { class: 'steps' }, items))
  )
}

/** The log has no text, so these are for finding it in the caller's own record of the request. */
function factsOf(decision: ListedDecision): Node {
  const { decisionId, requestId, traceparent, principal, conversation, secretsWatched, durationMs, probing, evidence } =
    decision
  const linked = (filter: string, value: string): Child =>
    value === '[REDACTED]'
      ? named(value)
      : h('a', { href: linkTo('decisions', { [filter]: value, action: 'any' }) }, named(value))
  const places = (items: string[], noun: string): Child =>
    items.length > 0 && abridged(items, MOST_PLACES, noun).map((place) => h('div', {}, named(place)))
  const facts: [string, Child][] = [
    ['Principal', linked('principal', principal)],
    ['Conversation', linked('conversation', conversation)],
    ['Decision id', named(decisionId)],
    ['Request id', requestId && named(requestId)],
    ['Trace id', traceparent && named(traceparent.split('-')[1] ?? traceparent)],
    ['Secrets watched', secretsWatched],
    ['Check took', durationMs !== undefined && `${short(durationMs)} ms`],
    ['Probe', probing && [probing.probe, probing.precision, probing.channel].filter(Boolean).join(' · ')],
    ['Newest input', probing?.newest && `scored ${probing.newest.map(decimal).join(' and ')} by itself`],
    ...evidence.map(({ head, spans = [] }): [string, Child] => [
      head ? `Spans, ${head}` : 'Spans',
      places(
        spans.map((span) => `${pathOf(span)} ${span.start}–${span.end}`),
        'span',
      ),
    ]),
    [
      'Findings',
      places(
        findingsOf(decision).map(({ field, start, end }) => `${field} ${start}–${end}`),
        'finding',
      ),
    ],
  ]
  return h(
    'dl',
    { class: 'facts' },
    facts.map(([name, value]) => (value || value === 0) && [h('dt', {}, name), h('dd', {}, value)]),
  )
}

export function detailOf(
  decision: ListedDecision,
  status: ConsoleStatus,
  onMarked: (decision: ListedDecision) => void,
): Child {
  const causes = causesOf(decision, status.budget)
  const { attack, falseAlarm } = adviceOf(causes, decision)
  const others = causes
    .slice(1)
    .map((cause) => h('p', { class: 'note' }, 'Also: ', worded(phraseOf(cause, decision)), '.'))
  return [
    h(
      'section',
      { class: 'stack' },
      h('p', { class: 'bar note' }, badge(actionOf(decision)), time(decision.time)),
      h('h3', { class: 'headline' }, worded(headlineOf(decision, status.budget))),
      h(
        'p',
        {},
        effectOf(decision),
        cluesIn(findingsOf(decision)).map((clue) => [' ', worded(clue)]),
      ),
      others,
      markControl(decision, onMarked),
    ),
    causes.length > 0 &&
      section(
        'What to do next',
        stepsOf('If it was an attack', 'block', attack),
        stepsOf('If it was a false alarm', 'allow', falseAlarm),
      ),
    section(
      'What each detector found',
      reasonsOf(decision, status),
      decision.probing?.layers && layersOf(decision.probing.layers),
      treesOf(decision),
    ),
    section('Details', factsOf(decision)),
  ]
}
