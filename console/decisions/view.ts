import { ACTIONS } from '../../src/core/verdict.js'
import type { ListedDecision } from '../../src/server/admin/decisions.js'
import type { ConsoleStatus } from '../../src/server/console/routes.js'
import { actionOf, headlineOf } from '../../src/server/explain.js'
import { api } from '../api.js'
import { badge, button, type Child, empty, fill, h, heading, loader, named, select, time, worded } from '../dom.js'
import { detectorLabel } from '../glossary.js'
import { createList, type Filter, searchBox } from '../list.js'
import { currentRoute, go, linkWith, type View } from '../route.js'
import { detailOf, MARKS, pathOfDecision } from './detail.js'

const RAISED = 'warn,sanitize,block'
const HOURS = { '1': 'last hour', '24': 'last 24 hours', '168': 'last 7 days' }
/** Links set these, and they have no control of their own. */
const EXACT = { principal: 'Principal', conversation: 'Conversation' }

function filtersOf({ detectors }: ConsoleStatus): Filter[] {
  const choice = (name: string, label: string, options: [string, string][], usual = 'any'): Filter => ({
    name,
    label,
    control: select([['', usual], ...options]),
  })
  return [
    { name: 'q', label: 'Search', control: searchBox('Id, principal, secret, tool or host') },
    choice(
      'action',
      'Verdict',
      [['any', 'any'], ...ACTIONS.map((action): [string, string] => [action, action])],
      'all but allow',
    ),
    choice(
      'detector',
      'Raised by',
      detectors.map((name) => [name, detectorLabel(name)]),
    ),
    choice('stage', 'Stage', Object.entries({ input: 'prompt', output: 'reply' })),
    choice('mark', 'Mark', Object.entries({ none: 'unmarked', 'false-alarm': 'false alarm', attack: 'attack' })),
    choice('hours', 'Time', Object.entries(HOURS)),
  ]
}

/** Most decisions allow, so the list leaves those out until it is asked for them. */
function apiQuery(shown: URLSearchParams): URLSearchParams {
  const query = new URLSearchParams(shown)
  const [action, hours] = [shown.get('action') ?? RAISED, Number(shown.get('hours'))]
  query.set('action', action === 'any' ? '' : action)
  query.delete('hours')
  if (hours > 0) query.set('since', String(Math.round(Date.now() - hours * 3600_000)))
  return query
}

function cellsOf(decision: ListedDecision, { budget }: ConsoleStatus): Child {
  const { stage, principal, raisedBy, mark } = decision
  const place =
    actionOf(decision) === 'allow' && raisedBy.length === 0 && ` in the ${stage === 'input' ? 'prompt' : 'reply'}`
  const label = mark && h('span', { class: `badge marked-as ${mark.label}` }, MARKS[mark.label].toLowerCase())
  return [
    badge(actionOf(decision)),
    h('span', { class: 'what' }, label, worded(headlineOf(decision, budget)), place),
    h('span', { class: 'by' }, raisedBy.map(detectorLabel).join(', ')),
    h('span', { class: 'who' }, named(principal)),
    time(decision.time),
  ]
}

function nothingFor(query: URLSearchParams): Node {
  const isFiltered = [...query].some(([name, value]) => value && !['limit', 'action'].includes(name))
  const action = query.get('action')
  if (action === 'any') return empty(isFiltered ? 'No decision matches.' : 'No decisions yet.')
  const text = isFiltered || action ? 'No decision matches. ' : 'Nothing has been warned of or stopped. '
  return empty(text, h('a', { href: linkWith({ action: 'any', before: '' }) }, 'Include every verdict'))
}

export function decisionsView(status: ConsoleStatus): View {
  if (!status.isAudited)
    return { node: [heading('Decisions'), empty('The audit log is switched off, so no decisions are kept.')] }
  /** The rows on this page, by id. */
  let links = new Map<string, HTMLAnchorElement>()
  let openId: string | null = null

  function showChosen(): void {
    for (const [id, link] of links) link.ariaCurrent = id === openId ? 'true' : null
  }

  const list = createList<ListedDecision>({
    filters: filtersOf(status),
    steps: ['Newer', 'Older'],
    async read(query, signal) {
      const page = await api<{ decisions: ListedDecision[]; next: string | null }>(
        `v1/admin/decisions?${apiQuery(query)}`,
        { signal },
      )
      return { rows: page.decisions, next: page.next }
    },
    draw(rows, query) {
      if (rows.length === 0) return nothingFor(query)
      links = new Map(
        rows.map((row) => [row.decisionId, h('a', { href: linkWith({ id: row.decisionId }) }, cellsOf(row, status))]),
      )
      showChosen()
      const titles = ['Verdict', 'What was found', 'Raised by', 'Principal', 'Time'].map((text) => h('span', {}, text))
      const items = Array.from(links.values(), (link) => h('li', {}, link))
      return h(
        'ul',
        { class: 'card rows decisions' },
        h('li', { class: 'titles', 'aria-hidden': 'true' }, titles),
        items,
      )
    },
  })

  const detail = h('div', { class: 'sections' })
  const load = loader(detail)
  const close = (): void => go({ id: '' })
  const onkeydown = (event: Event): unknown => (event as KeyboardEvent).key === 'Escape' && close()
  const pane = h(
    'article',
    { class: 'card detail', 'aria-label': 'Decision', tabindex: -1, hidden: true, onkeydown },
    button('Close', close, { class: 'close' }),
    detail,
  )
  const exact = h('div', { class: 'bar' })

  function onMarked(decision: ListedDecision): void {
    const link = links.get(decision.decisionId)
    if (link) fill(link, cellsOf(decision, status))
  }

  async function open(id: string | null): Promise<void> {
    const closed = links.get(openId ?? '')
    openId = id
    pane.hidden = !id
    showChosen()
    if (!id) return closed?.focus()
    await load(async (signal) => detailOf(await api(pathOfDecision(id), { signal }), status, onMarked))
    if (currentRoute().parameters.get('id') !== id) return
    pane.scrollTop = 0
    pane.focus({ preventScroll: true })
    if (pane.getBoundingClientRect().top < 0) pane.scrollIntoView()
  }

  const about =
    'Each check of a prompt or a reply. The log keeps names, scores and positions, and never the text of a conversation.'
  return {
    node: h(
      'div',
      { class: 'stack triage' },
      heading('Decisions', about),
      list.filters,
      exact,
      h('div', { class: 'split' }, list.rows, pane),
    ),
    show(parameters, isOpening) {
      const id = parameters.get('id')
      parameters.delete('id')
      const chips = Object.entries(EXACT).map(([name, label]) => {
        const value = parameters.get(name)
        return (
          value &&
          button([`${label} `, named(value), ' ✕'], () => go({ [name]: '', before: '' }), {
            class: 'chip',
            title: 'Remove this filter',
          })
        )
      })
      fill(exact, chips)
      list.show(parameters, isOpening)
      if (isOpening || id !== openId) void open(id)
    },
  }
}
