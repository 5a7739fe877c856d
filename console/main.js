import { api, setKey } from './api.js'
import { budgetsView } from './budgets.js'
import { decisionsView } from './decisions.js'
import { button, empty, failure, fill, h, labelled, loader, note } from './dom.js'
import { driftView } from './drift.js'
import { tryView } from './try.js'

const [main, nav, service] = ['main', 'nav', '#service'].map((selector) => document.querySelector(selector))
const ADMIN_VIEWS = { '#decisions': decisionsView, '#budgets': budgetsView, '#drift': driftView }

function describe({ key, mode, detectors, isShadow }, needsKey) {
  return [
    h('span', {}, `${mode} · ${detectors.join(', ')}`),
    isShadow && h('span', { class: 'badge warn' }, 'shadow mode'),
    needsKey && h('span', {}, `key ${key.name} of tenant ${key.tenant}`),
    needsKey && button('Forget key', () => location.reload()),
  ]
}

function open(status, needsKey) {
  // Made once, so that an edited conversation outlasts a look at another view.
  const trying = tryView(status)
  function show() {
    const current = Object.hasOwn(ADMIN_VIEWS, location.hash) ? location.hash : '#try'
    for (const link of nav.children) link.ariaCurrent = link.hash === current ? 'page' : null
    if (current === '#try') fill(main, trying)
    else fill(main, status.key.isAdmin ? ADMIN_VIEWS[current](status) : empty('This view needs an admin key.'))
  }
  fill(service, describe(status, needsKey))
  nav.hidden = false
  addEventListener('hashchange', show)
  show()
}

function askForKey() {
  const input = h('input', { type: 'password', autocomplete: 'off', required: true, pattern: '\\s*[!-~]+\\s*' })
  const outcome = h('div')
  const load = loader(outcome)
  function onsubmit(event) {
    event.preventDefault()
    setKey(input.value.trim())
    load(async () => open(await api('console/api/status'), true))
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
  if ((await api('console/access.json')).needsKey) askForKey()
  else open(await api('console/api/status'), false)
} catch (error) {
  fill(main, failure(error))
}
