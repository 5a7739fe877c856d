// Everything on the page is built here, and a string only ever becomes a text node.

import type { Action } from '../src/core/verdict.js'
import type { Phrase } from '../src/server/explain.js'
import { dateTime } from './format.js'

/** Lists are flattened, and false, null, undefined and the empty string left out. */
export type Child = Node | string | number | false | null | undefined | Child[]

/** A function listens to the event that its name gives, as `onclick` does. */
export type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>

function nodesOf(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf)
  return typeof child === 'number' ? [String(child)] : child ? [child] : []
}

export function fill<Target extends Element>(node: Target, ...children: Child[]): Target {
  node.replaceChildren(...nodesOf(children))
  return node
}

function built<Target extends Element>(node: Target, attributes: Attributes, children: Child): Target {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name.replace(/^on/, ''), value)
    else if (value !== undefined && value !== false) node.setAttribute(name, value === true ? '' : String(value))
  }
  return fill(node, children)
}

export const h = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] => built(document.createElement(tag), attributes, children)

export const svg = (tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement =>
  built(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children)

/** `aria-disabled` stands for `disabled`, under which a button would lose the keyboard's focus. */
export function button(label: Child, press: () => unknown, attributes: Attributes = {}): HTMLButtonElement {
  const node = h('button', { type: 'button', ...attributes }, label)
  node.addEventListener('click', () => node.ariaDisabled === 'true' || press())
  return node
}

export function enable(node: HTMLElement, isEnabled: boolean): void {
  node.ariaDisabled = String(!isEnabled)
}

const ACTION_MEANINGS: Record<Action, string> = {
  allow: 'Passed as it was',
  warn: 'Passed, and reported',
  sanitize: 'Passed with some text taken out',
  block: 'Stopped',
}

export const badge = (action: Action): HTMLElement =>
  h('span', { class: `badge ${action}`, title: ACTION_MEANINGS[action] }, action)

/** A caller's own name for something, kept from reordering the text around it. */
export const named = (text: string): HTMLElement => h('bdi', { class: 'name' }, text)

export const worded = (phrase: Phrase): Child =>
  phrase.map((part) => (typeof part === 'string' ? part : named(part.name)))

export const time = (at: number): HTMLElement => h('time', { datetime: new Date(at).toISOString() }, dateTime(at))

export const note = (...text: Child[]): HTMLElement => h('p', { class: 'note' }, text)

export const empty = (...text: Child[]): HTMLElement => h('p', { class: 'empty' }, text)

export const failure = (error: Error): HTMLElement => h('p', { class: 'failure', role: 'alert' }, error.message)

export const heading = (title: string, ...about: Child[]): HTMLElement =>
  h('hgroup', {}, h('h2', {}, title), about.length > 0 && note(about))

export const labelled = (text: string, control: HTMLElement): HTMLElement =>
  h('label', { class: 'field' }, h('span', {}, text), control)

export function select(
  options: [value: string, text: string][],
  attributes: Attributes = {},
  chosen = '',
): HTMLSelectElement {
  const items = options.map(([value, text]) => h('option', { value, selected: value === chosen }, text))
  return h('select', attributes, items)
}

/** Text with a button that copies it. A page on plain HTTP has no clipboard, so there the button selects the text. */
export function copyable(text: string, what: string): HTMLElement {
  const code = h('code', {}, text)
  const copy = button(
    'Copy',
    async () => {
      try {
        await navigator.clipboard.writeText(text)
        copy.textContent = 'Copied'
      } catch {
        getSelection()?.selectAllChildren(code)
        copy.textContent = 'Selected'
      }
    },
    { 'aria-label': `Copy ${what}`, onblur: () => fill(copy, 'Copy') },
  )
  return h('div', { class: 'copyable' }, h('pre', {}, code), copy)
}

export type Load = (work: (signal: AbortSignal) => Promise<Child>) => Promise<void>

/** Fills `node` with what `work` gives, or with its error. A later load cancels an earlier one. */
export function loader(node: HTMLElement): Load {
  let latest = new AbortController()
  return async (work) => {
    latest.abort()
    latest = new AbortController()
    const { signal } = latest
    node.setAttribute('aria-busy', 'true')
    const content = await work(signal).catch(failure)
    if (!signal.aborted) fill(node, content).removeAttribute('aria-busy')
  }
}
