import { ACTIONS } from '../src/core/verdict.js'
import type { BudgetPage } from '../src/server/admin/budgets.js'
import type { ConsoleStatus } from '../src/server/console/routes.js'
import { type BudgetLines, lineReached } from '../src/server/explain.js'
import { api } from './api.js'
import { badge, button, type Child, empty, enable, failure, fill, h, heading, named, note, select } from './dom.js'
import { counted, short, whole } from './format.js'
import { createList, searchBox } from './list.js'
import { linkTo, type View } from './route.js'

type Budget = BudgetPage['budgets'][number]

const STATES = { block: 'blocked', sanitize: 'nearly spent', warn: 'warned', allow: 'within budget' }
const GRAVEST_FIRST = ACTIONS.toReversed()

/** A browser would resolve the dots in a path, and a name that held a secret is not sent to the page. */
const isAddressable = (principal: string): boolean =>
  !['.', '..', '[REDACTED]'].includes(principal) && principal.isWellFormed()

/** A reset hands an attacker a fresh budget, so it takes a second press. A double click on Reset lands on Cancel. */
function resetControl(principal: string, onReset: (had: Budget) => void): Node {
  const control = h('div', { class: 'bar' })
  if (!isAddressable(principal)) return fill(control, note('No reset by this name'))
  function offer(...buttons: HTMLElement[]): void {
    fill(control, buttons)
    buttons.at(-1)?.focus()
  }
  async function reset(): Promise<void> {
    for (const each of [confirm, cancel]) enable(each, false)
    try {
      onReset(await api(`v1/admin/budgets/${encodeURIComponent(principal)}`, { method: 'DELETE' }))
    } catch (error) {
      for (const each of [confirm, cancel]) enable(each, true)
      fill(control, start, failure(error as Error))
    }
  }
  const start = button('Reset', () => offer(confirm, cancel))
  const cancel = button('Cancel', () => offer(start))
  const confirm = button('Confirm reset', reset, { class: 'danger' })
  return fill(control, start)
}

function rowOf({ principal, bits, secrets }: Budget, lines: BudgetLines, onReset: (had: Budget) => void): Node {
  const action = lineReached(bits, lines)
  const bar = h('i', { class: action })
  bar.style.width = `${100 * Math.min(1, bits / lines.block)}%`
  const link = { href: linkTo('decisions', { principal, action: 'any' }), title: "This principal's decisions" }
  return h(
    'li',
    {},
    isAddressable(principal) ? h('a', link, named(principal)) : named(principal),
    h(
      'div',
      {},
      h('div', { class: 'meter' }, bar),
      note(`${short(bits)} of ${short(lines.block)} bits, ${counted(secrets.length, 'secret')} charged`),
    ),
    badge(action),
    resetControl(principal, onReset),
  )
}

function tilesOf(counts: BudgetPage['counts'], lines: BudgetLines): Child {
  return GRAVEST_FIRST.map((action) =>
    h(
      'a',
      { class: `card tile ${action}`, href: linkTo('budgets', { action }) },
      h('span', {}, h('b', { class: counts[action] > 0 && 'toned' }, whole(counts[action])), ` ${STATES[action]}`),
      note(action === 'allow' ? `under ${short(lines.warn)} bits` : `from ${short(lines[action])} bits`),
    ),
  )
}

export function budgetsView({ budget }: ConsoleStatus): View {
  if (!budget) return { node: [heading('Leak budgets'), empty('Nimbus is switched off, so there are no budgets.')] }
  const tiles = h('div', { class: 'tiles' })
  const done = h('p', { class: 'done', role: 'status', tabindex: -1 })

  function onReset({ principal, bits }: Budget): void {
    fill(done, 'Reset ', named(principal), `, who had spent ${short(bits)} bits.`).focus({ preventScroll: true })
    void list.refresh()
  }

  const states = GRAVEST_FIRST.map((action): [string, string] => [action, STATES[action]])
  const list = createList<Budget>({
    filters: [
      { name: 'q', label: 'Search', control: searchBox('Principal') },
      { name: 'action', label: 'State', control: select([['', 'any'], ...states]) },
    ],
    steps: ['Previous', 'Next'],
    async read(query, signal) {
      const { budgets, next, counts } = await api<BudgetPage>(`v1/admin/budgets?${query}`, { signal })
      fill(tiles, tilesOf(counts, budget))
      return { rows: budgets, next }
    },
    draw(rows, query) {
      if (rows.length > 0)
        return h(
          'ul',
          { class: 'card rows budgets' },
          rows.map((each) => rowOf(each, budget, onReset)),
        )
      return empty(
        ['q', 'action', 'before'].some((name) => query.get(name))
          ? 'No budget matches.'
          : 'No principal has spent anything.',
      )
    },
  })
  const about = `The most that each principal has learned of one secret in the last ${counted(budget.windowHours, 'hour')}. It is counted in bits: each halves the guesses that the secret takes.`
  return {
    node: [heading('Leak budgets', about), tiles, list.filters, list.rows, done],
    show(parameters, isOpening) {
      fill(done)
      list.show(parameters, isOpening)
    },
  }
}
