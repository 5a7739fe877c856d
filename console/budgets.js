import { api } from './api.js'
import { badge, button, counted, empty, failure, fill, h, loader, named, note, short } from './dom.js'
import { lineReached } from './evidence.js'

/** A browser would resolve the dots in a path, and a name that held a secret is not sent to the page. */
const isAddressable = (principal) => !['.', '..', '[REDACTED]'].includes(principal) && principal.isWellFormed()

/** A reset hands an attacker a fresh budget, so it takes a second press. */
function resetControl(principal, onReset) {
  const control = h('div', { class: 'bar' })
  if (!isAddressable(principal)) return fill(control, note('No reset by this name'))
  const start = button('Reset', () => fill(control, confirm, cancel).lastChild.focus())
  const cancel = button('Cancel', () => fill(control, start).lastChild.focus())
  const reset = () =>
    api(`v1/admin/budgets/${encodeURIComponent(principal)}`, { method: 'DELETE' }).then(onReset, (error) =>
      fill(control, start, failure(error)),
    )
  const confirm = button('Confirm reset', reset, { class: 'danger' })
  return fill(control, start)
}

function rowOf({ principal, bits, secrets }, budget, onReset) {
  const action = lineReached(bits, budget) ?? 'allow'
  const bar = h('i', { class: action })
  bar.style.width = `${100 * Math.min(1, bits / budget.block)}%`
  return h(
    'li',
    {},
    named(principal),
    h(
      'div',
      {},
      h('div', { class: 'meter' }, bar),
      note(`${short(bits)} of ${short(budget.block)} bits, ${counted(secrets.length, 'secret')} charged`),
    ),
    badge(action),
    resetControl(principal, onReset),
  )
}

export function budgetsView({ budget }) {
  const title = h('h2', {}, 'Leak budgets')
  if (!budget) return [title, empty('Nimbus is switched off, so there are no budgets.')]
  const list = h('div')
  const load = loader(list)
  const done = h('span', { class: 'note', role: 'status' })

  function onReset({ principal, bits }) {
    fill(done, 'Reset ', named(principal), `, who had spent ${short(bits)} bits.`)
    refreshing.focus()
    refresh()
  }

  const refresh = () =>
    load(async () => {
      const spent = (await api('v1/admin/budgets')).budgets.filter(({ bits }) => bits > 0)
      const rows = spent.map((each) => rowOf(each, budget, onReset))
      return rows.length ? h('ul', { class: 'card budgets' }, rows) : empty('No principal has spent anything.')
    })

  const refreshing = button('Refresh', refresh)
  const lines = ['warn', 'sanitize', 'block'].map((name) => `${name} at ${short(budget[name])}`).join(', ')
  refresh()
  return [
    title,
    note(
      `The most that each principal has learned of one secret, in bits, over ${counted(budget.windowHours, 'hour')}: ${lines}.`,
    ),
    h('div', { class: 'bar' }, refreshing, done),
    list,
  ]
}
