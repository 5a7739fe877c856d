import { api } from './api.js'
import { button, empty, fill, h, loader, note } from './dom.js'
import { createEditor } from './editor.js'
import { example, exampleNames } from './examples.js'
import { revealMarks } from './highlight.js'
import { outcomeOf } from './turns.js'

const GUARDS = ['melon', 'speculation']

function caveats({ key, probe, isShadow }) {
  return [
    'It runs apart from real traffic: no budget is spent, and nothing is logged.',
    key.isAdmin ? '' : "The config's own secrets are watched here only for an admin key.",
    isShadow ? 'The service is in shadow mode, and this shows what it would otherwise do.' : '',
    probe ? '' : 'The probe (cift) is off, so there are no layers to show.',
    probe && !probe.readsText ? 'The probe reads supplied activations, which typed text lacks, so it is left out.' : '',
  ].join(' ')
}

export function tryView(status) {
  const isGuarded = status.detectors.some((detector) => GUARDS.includes(detector))
  const isProbed = Boolean(status.probe?.readsText)
  const names = exampleNames({ isGuarded, isProbed })
  const editor = createEditor({ hasTools: isGuarded || isProbed })
  const outcome = h('section', { class: 'outcome', 'aria-label': 'Outcome' })
  const load = loader(outcome)

  function check() {
    const conversation = editor.get()
    fill(outcome, h('p', { class: 'empty', role: 'status' }, 'Checking…'))
    // In one column, the outcome is below the editor and out of sight.
    const isBelow = outcome.offsetTop > outcome.previousSibling.offsetTop
    load(async () => {
      const { turns } = await api('console/api/try', { method: 'POST', body: conversation })
      return outcomeOf(turns, conversation, status)
    }).then(() => {
      revealMarks(outcome)
      if (isBelow) outcome.scrollIntoView()
      const flagged = outcome.querySelector('.quote:has(mark[class])')
      // With its reasons and what is sent, as far as they fit.
      for (const node of [flagged?.parentNode, flagged]) node?.scrollIntoView({ block: 'nearest' })
    })
  }

  function pick(name) {
    editor.set(example(name))
    check()
  }

  function onsubmit(event) {
    event.preventDefault()
    check()
  }

  editor.set(example(names[0]))
  fill(outcome, empty('Pick an example, or write a conversation and check it.'))
  const examples = names.map((name) => button(name, () => pick(name)))
  return h(
    'div',
    { class: 'view' },
    h('h2', {}, 'Try a conversation'),
    note(caveats(status)),
    h('div', { class: 'bar', role: 'group', 'aria-label': 'Examples' }, examples),
    h(
      'div',
      { class: 'columns' },
      h(
        'form',
        { class: 'card', onsubmit },
        editor.node,
        h('div', { class: 'bar' }, h('button', { class: 'primary' }, 'Check'), editor.adding),
      ),
      outcome,
    ),
  )
}
