import type { ConsoleStatus } from '../../src/server/console/routes.js'
import type { TrialTurn } from '../../src/server/console/trial.js'
import { api } from '../api.js'
import { button, empty, enable, fill, h, heading, loader } from '../dom.js'
import { detectorMeaning } from '../glossary.js'
import type { View } from '../route.js'
import { conversationOf, createEditor, type Draft } from './editor.js'
import { example, exampleNames } from './examples.js'
import { revealMarks } from './highlight.js'
import { outcomeOf, verdictOf } from './turns.js'

const GUARDS = ['melon', 'speculation']

function caveats({ key, probe, isShadow, detectors }: ConsoleStatus): string {
  return [
    'It runs apart from real traffic: no budget is spent, and nothing is logged.',
    key.isAdmin ? '' : "The config's own secrets are watched here only for an admin key.",
    isShadow ? 'The service is in shadow mode, and this shows what it would otherwise do.' : '',
    probe ? '' : 'The probe (cift) is off, so there are no layers to show.',
    probe && !probe.readsText ? 'The probe reads supplied activations, which typed text lacks, so it is left out.' : '',
    detectors.every(detectorMeaning) ? '' : 'Your own detectors are left out, since they may keep state.',
  ].join(' ')
}

export function tryView(status: ConsoleStatus): View {
  const isGuarded = status.detectors.some((detector) => GUARDS.includes(detector))
  const isProbed = Boolean(status.probe?.readsText)
  const names = exampleNames({ isGuarded, isProbed })
  const editor = createEditor({ hasTools: isGuarded || isProbed, onEdit: markStale, onDiscard: remember })
  const discarded: Draft[] = []
  /** As JSON: the last example, which is no loss to replace, and the draft that the verdict is for. */
  let [picked, checked] = ['', '']

  const verdict = h('div', { role: 'status' })
  const stale = h(
    'p',
    { class: 'bar', hidden: true },
    'The conversation has changed since this verdict.',
    button('Check again', check),
  )
  const banner = h('div', { class: 'card verdict', hidden: true }, verdict, stale)
  const turns = h('div', { class: 'outcome' }, empty('Pick an example, or write a conversation and check it.'))
  const result = h('section', { class: 'stack', 'aria-label': 'Outcome' }, banner, turns)
  const load = loader(turns)
  const undoing = button('Undo', undo, {
    title: 'Bring back what an example replaced, or what was removed',
    'aria-disabled': 'true',
  })

  function markStale(): void {
    stale.hidden = !checked || JSON.stringify(editor.draft) === checked
    result.classList.toggle('stale', !stale.hidden)
  }

  function remember(): void {
    discarded.push(structuredClone(editor.draft))
    enable(undoing, true)
  }

  function undo(): void {
    editor.draft = discarded.pop() ?? editor.draft
    enable(undoing, discarded.length > 0)
    markStale()
  }

  function reveal(): void {
    revealMarks(turns)
    const { top } = result.getBoundingClientRect()
    // The result is above the window after a long conversation, and below it in one column.
    if (top < 0 || top > innerHeight / 2) result.scrollIntoView()
    const flagged = turns.querySelector('[aria-current] .quote:has(mark[class])')
    // With its reasons and what is sent, as far as they fit. The verdict stays at the top of the window.
    for (const node of [flagged?.parentElement, flagged]) node?.scrollIntoView({ block: 'nearest' })
  }

  async function check(): Promise<void> {
    const [conversation, draft] = [conversationOf(editor.draft), JSON.stringify(editor.draft)]
    checked = ''
    banner.hidden = true
    markStale()
    fill(turns, h('p', { class: 'empty', role: 'status' }, 'Checking…'))
    await load(async (signal) => {
      const answer = await api<{ turns: TrialTurn[] }>('console/api/try', {
        method: 'POST',
        body: conversation,
        signal,
      })
      checked = draft
      banner.hidden = false
      fill(verdict, verdictOf(answer.turns, status))
      markStale()
      return outcomeOf(answer.turns, conversation, status)
    })
    reveal()
  }

  function open(name: string): void {
    editor.draft = example(name)
    picked = JSON.stringify(editor.draft)
  }

  function pick(name: string): Promise<void> {
    if (JSON.stringify(editor.draft) !== picked) remember()
    open(name)
    return check()
  }

  function onsubmit(event: Event): void {
    event.preventDefault()
    void check()
  }

  open(names[0])
  const examples = names.map((name) => button(name, () => pick(name), { class: 'chip' }))
  const actions = h('div', { class: 'bar actions' }, h('button', { class: 'primary' }, 'Check'), editor.adding, undoing)
  return {
    node: [
      heading('Try a conversation', caveats(status)),
      h('div', { class: 'bar', role: 'group', 'aria-label': 'Examples' }, examples),
      h('div', { class: 'columns' }, h('form', { class: 'card', onsubmit }, editor.node, actions), result),
    ],
  }
}
