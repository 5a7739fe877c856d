import type { ConsoleStatus } from '../src/server/console/routes.js'
import { api, setKey } from './api.js'
import { budgetsView } from './budgets.js'
import { decisionsView } from './decisions/view.js'
import { button, type Child, empty, failure, fill, h, labelled, loader, note } from './dom.js'
import { driftView } from './drift.js'
import { detectorLabel, glossaryView } from './glossary.js'
import { currentRoute, type View } from './route.js'
import { tryView } from './try/view.js'

const [main, nav, service] = ['main', 'nav', '#service'].map(
  (selector) => document.querySelector(selector) as HTMLElement,
)

const VIEWS = [
  { name: 'try', title: 'Try', create: tryView },
  { name: 'decisions', title: 'Decisions', create: decisionsView, needsAdmin: true },
  { name: 'budgets', title: 'Budgets', create: budgetsView, needsAdmin: true },
  { name: 'drift', title: 'Drift', create: driftView, needsAdmin: true },
  { name: 'glossary', title: 'Glossary', create: glossaryView },
]

function describe({ key, mode, detectors, isShadow }: ConsoleStatus, needsKey: boolean): Child {
  return [
    h(
      'a',
      { href: '#glossary', title: `The detectors in use, in ${mode} mode` },
      detectors.map(detectorLabel).join(' · '),
    ),
    isShadow && h('span', { class: 'badge warn', title: 'Nothing is stopped or changed' }, 'shadow mode'),
    needsKey && h('span', {}, `key ${key.name} of tenant ${key.tenant}`),
    needsKey && button('Forget key', () => location.reload()),
  ]
}

async function open(needsKey: boolean): Promise<undefined> {
  const status = await api<ConsoleStatus>('console/api/status')
  const links = VIEWS.map(({ name, title }) => h('a', { href: `#${name}` }, title))
  // Each is made once, so that an edited conversation outlasts a look at another view.
  const views: View[] = []
  let shown: View | undefined

  function show(): void {
    const route = currentRoute()
    const index = Math.max(
      0,
      VIEWS.findIndex(({ name }) => name === route.name),
    )
    const { title, create, needsAdmin } = VIEWS[index]
    views[index] ??=
      needsAdmin && !status.key.isAdmin ? { node: empty('This view needs an admin key.') } : create(status)
    const isOpening = views[index] !== shown
    shown = views[index]
    // Its tab leads back to the same filters.
    if (route.name === VIEWS[index].name) links[index].hash = location.hash
    for (const link of links) link.ariaCurrent = link === links[index] ? 'page' : null
    document.title = `${title} · Tripline`
    if (isOpening) fill(main, shown.node)
    shown.show?.(route.parameters, isOpening)
  }

  fill(service, describe(status, needsKey))
  fill(nav, links)
  addEventListener('hashchange', show)
  show()
}

function askForKey(): void {
  const input = h('input', { type: 'password', autocomplete: 'off', required: true, pattern: '\\s*[!-~]+\\s*' })
  const outcome = h('div')
  const load = loader(outcome)
  function onsubmit(event: Event): void {
    event.preventDefault()
    if (outcome.ariaBusy) return
    setKey(input.value.trim())
    void load(() => open(true))
  }
  fill(
    main,
    h(
      'form',
      { class: 'card key', onsubmit },
      h('h2', {}, 'This service needs a key'),
      labelled('API key', input),
      h('button', { class: 'primary' }, 'Open the console'),
      outcome,
      note('The key stays in the memory of this tab, and a reload forgets it.'),
    ),
  )
  input.focus()
}

try {
  if ((await api<{ needsKey: boolean }>('console/access.json')).needsKey) askForKey()
  else await open(false)
} catch (error) {
  fill(main, failure(error as Error))
}
