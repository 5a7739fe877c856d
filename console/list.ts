// A list that the server filters and pages. The address has the filters, and a `before` for each page turned.

import { button, type Child, enable, fill, h, labelled, loader } from './dom.js'
import { whole } from './format.js'
import { currentRoute, go, linkWith } from './route.js'

export interface Filter {
  /** The parameter that it sets. */
  name: string
  label: string
  control: HTMLInputElement | HTMLSelectElement
}

export interface ListOptions<Row> {
  filters: Filter[]
  /** The buttons for the page before and the page after. */
  steps: [string, string]
  read(query: URLSearchParams, signal: AbortSignal): Promise<{ rows: Row[]; next: string | null }>
  draw(rows: Row[], query: URLSearchParams): Child
}

export interface List {
  filters: HTMLElement
  rows: HTMLElement
  show(parameters: URLSearchParams, isOpening: boolean): void
  refresh(): Promise<void>
}

const PAGE = 25
const TYPING_MS = 200

export const searchBox = (placeholder: string): HTMLInputElement =>
  h('input', { type: 'search', placeholder, maxlength: 512, spellcheck: 'false', autocomplete: 'off' })

function listen({ name, control }: Filter): void {
  let timer: number | undefined
  function apply(): void {
    if (!control.isConnected) return
    const link = linkWith({ [name]: control.value, before: '' })
    // A search takes one step of the history, however many keys it took.
    if (control instanceof HTMLInputElement && currentRoute().parameters.has(name)) location.replace(link)
    else location.assign(link)
  }
  control.addEventListener('input', () => {
    clearTimeout(timer)
    if (control instanceof HTMLInputElement) timer = window.setTimeout(apply, TYPING_MS)
    else apply()
  })
}

export function createList<Row>({ filters, steps, read, draw }: ListOptions<Row>): List {
  let shown = new URLSearchParams()
  let next: string | null = null
  const content = h('div', { class: 'results' })
  const load = loader(content)
  const position = h('span', { class: 'note', role: 'status' })
  const back = button(steps[0], () => turn(shown.getAll('before').slice(0, -1)))
  const forth = button(steps[1], () => turn([...shown.getAll('before'), next ?? '']))
  const pager = h('div', { class: 'bar', hidden: true }, back, forth, position)

  function turn(before: string[]): void {
    go({ before })
    if (content.getBoundingClientRect().top < 0) scrollTo({ top: 0 })
  }

  function refresh(): Promise<void> {
    const cursors = shown.getAll('before')
    const query = new URLSearchParams(shown)
    query.set('before', cursors.at(-1) ?? '')
    query.set('limit', String(PAGE))
    enable(back, cursors.length > 0)
    enable(forth, false)
    return load(async (signal) => {
      const page = await read(query, signal)
      const skipped = cursors.length * PAGE
      const end = whole(skipped + page.rows.length)
      next = page.next
      enable(forth, next !== null)
      pager.hidden = skipped + page.rows.length === 0
      fill(
        position,
        page.rows.length > 0 && `${whole(skipped + 1)} to ${end}${next ? ', and more follow' : ` of ${end}`}`,
      )
      return draw(page.rows, query)
    })
  }

  filters.forEach(listen)
  const controls = filters.map(({ label, control }) => labelled(label, control))
  return {
    filters: h('search', { class: 'bar filters' }, controls, button('Refresh', refresh)),
    rows: h('div', { class: 'stack' }, content, pager),
    refresh,
    show(parameters, isOpening) {
      for (const { name, control } of filters) {
        const value = parameters.get(name) ?? ''
        // Only on a change, or it would undo what has been typed since.
        if (isOpening || value !== (shown.get(name) ?? '')) control.value = value
      }
      if (!isOpening && String(parameters) === String(shown)) return
      shown = parameters
      void refresh()
    },
  }
}
