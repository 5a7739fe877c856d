import { button, type Child, fill, h } from '../dom.js'
import type { Highlight } from '../spans.js'

type Range = Pick<Highlight, 'start' | 'end'>

interface Line extends Range {
  number: number
}

/** Up to this much is shown whole. */
const SHORT = { lines: 8, characters: 500 }
/** What an excerpt shows to either side of a span. Minified files have one long line. */
const AROUND = { lines: 2, characters: 200 }
const MOST_EXCERPTS = 10

/** `text` from `from` to `to`, with a mark wherever spans lie. Where they overlap, one mark has all their kinds. */
export function highlighted(text: string, spans: Highlight[], from = 0, to = text.length): Child {
  const near = spans.filter(({ start, end }) => start < to && end > from)
  const edges = near.flatMap(({ start, end }) => [Math.max(from, start), Math.min(to, end)])
  const cuts = [...new Set([from, ...edges, to])].sort((a, b) => a - b)
  const pieces: (Highlight & { isMarked: boolean })[] = []
  for (const [i, end] of cuts.slice(1).entries()) {
    const covering = near.filter((span) => span.start <= cuts[i] && span.end >= end)
    const all = (key: 'kind' | 'title', joint: string): string | undefined =>
      [...new Set(covering.flatMap((span) => span[key] ?? []))].join(joint) || undefined
    const [isMarked, kinds, last] = [covering.length > 0, all('kind', ' '), pieces.at(-1)]
    if (isMarked && last?.isMarked && last.kind === kinds) last.end = end
    else pieces.push({ start: cuts[i], end, isMarked, kind: kinds, title: all('title', ', and ') })
  }
  return pieces.map(({ start, end, isMarked, kind, title }) =>
    isMarked ? h('mark', { class: kind, title }, text.slice(start, end)) : text.slice(start, end),
  )
}

function linesOf(text: string): Line[] {
  let start = 0
  return text.split('\n').map(({ length }, index) => {
    const line = { number: index + 1, start, end: start + length }
    start = line.end + 1
    return line
  })
}

const lineAt = (lines: Line[], offset: number): number => lines.findLastIndex(({ start }) => start <= offset)

/** A cut must not part the halves of an emoji. */
const whole = (text: string, offset: number): number =>
  /[\udc00-\udfff]/.test(text[offset] ?? '') ? offset - 1 : offset

/** The spans with their surroundings, in order, and joined where they meet. */
function rangesAround(text: string, lines: Line[], spans: Highlight[]): Range[] {
  const ranges: Range[] = []
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const first = lines[Math.max(0, lineAt(lines, span.start) - AROUND.lines)]
    const last = lines[Math.min(lines.length - 1, lineAt(lines, span.end - 1) + AROUND.lines)]
    const start = whole(text, Math.max(first.start, span.start - AROUND.characters))
    const end = whole(text, Math.min(last.end, span.end + AROUND.characters))
    const previous = ranges.at(-1)
    if (previous && start <= previous.end + 1) previous.end = Math.max(previous.end, end)
    else ranges.push({ start, end })
  }
  return ranges
}

/** The numbers are drawn by the style sheet, so that a copy of the text has none. */
function numbered(text: string, lines: Line[], spans: Highlight[], { start, end }: Range): Node {
  const rows = lines.slice(lineAt(lines, start), lineAt(lines, end) + 1).map((line) => {
    const shown = highlighted(text, spans, Math.max(start, line.start), Math.min(end, line.end))
    const content = h('bdi', {}, start > line.start && '…', shown, end < line.end && '…')
    return h('div', { 'data-line': line.number }, content)
  })
  // One at a time, since a file may have more lines than a call can take arguments.
  const node = h('div', { class: 'lines' })
  for (const row of rows) node.append(row)
  return node
}

/** Scrolls each box of text inside `root` to its first mark, and leaves the page where it is. */
export function revealMarks(root: Element): void {
  for (const box of root.querySelectorAll('.text')) {
    const mark = box.querySelector('mark')
    if (mark) box.scrollTop = mark.offsetTop - box.clientHeight / 3
  }
}

function excerpts(text: string, lines: Line[], spans: Highlight[]): Node {
  const ranges = rangesAround(text, lines, spans)
  const box = h('div', { class: 'text', tabindex: 0, role: 'group', 'aria-label': 'Marked text in its surroundings' })
  let isWhole = false
  function draw(): void {
    const shown = isWhole ? [{ start: 0, end: text.length }] : ranges.slice(0, MOST_EXCERPTS)
    fill(
      box,
      shown.map((range) => numbered(text, lines, spans, range)),
    )
    toggle.textContent = isWhole ? 'Show only the excerpts' : 'Show all of it'
  }
  const toggle = button('', () => {
    isWhole = !isWhole
    draw()
    revealMarks(node)
  })
  const line = lineAt(lines, Math.min(...spans.map(({ start }) => start))) + 1
  const hidden = ranges.length > MOST_EXCERPTS ? `, ${MOST_EXCERPTS} of them in the excerpts` : ''
  const places = ranges.length > 1 ? `, the first of ${ranges.length} places${hidden}` : ''
  const caption = `At line ${line} of ${lines.length}${places}.`
  const node: Element = h('div', { class: 'excerpts' }, box, h('div', { class: 'bar note' }, caption, toggle))
  draw()
  return node
}

export const textBox = (content: Child): Node => h('p', { class: 'text', dir: 'auto' }, content)

/** A short text whole, and of a long one the lines around its spans. */
export function flaggedText(text: string, spans: Highlight[]): Node {
  const lines = linesOf(text)
  const isShort = lines.length <= SHORT.lines && text.length <= SHORT.characters
  return isShort || spans.length === 0 ? textBox(highlighted(text, spans)) : excerpts(text, lines, spans)
}
