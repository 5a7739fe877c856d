import type { TreeNode, Verdict } from '../src/core/verdict.js'
import { type Drawing, drawLegend, drawTree, type Pen } from '../src/guards/tree/drawing.js'
import { tallyOf, treeList } from '../src/guards/tree/words.js'
import { type Attributes, type Child, h, svg } from './dom.js'

const PEN: Pen<Node> = {
  svg,
  colours: {
    paper: 'var(--card)',
    shade: 'var(--page)',
    text: 'var(--text)',
    faint: 'var(--faint)',
    flagged: 'var(--block)',
    safe: 'var(--allow)',
    match: 'var(--accent)',
    baited: 'var(--warn)',
  },
}

const picture = ({ width, height, marks }: Drawing<Node>, attributes?: Attributes): Node =>
  svg('svg', { width, height, ...attributes }, marks)

function figureOf(tree: TreeNode[]): Node {
  const drawing = picture(drawTree(PEN, tree), { role: 'img', 'aria-label': `A tree with ${tallyOf(tree)}` })
  const legend = drawLegend(PEN, tree).map((entry) => h('li', {}, picture(entry), entry.meaning))
  return h(
    'figure',
    { class: 'tree' },
    h('div', { class: 'scroller', tabindex: 0, role: 'group', 'aria-label': 'Simulated futures' }, drawing),
    h('ul', { class: 'marks', 'aria-label': 'Legend' }, legend),
    h(
      'details',
      {},
      h('summary', {}, 'The tree as a list'),
      treeList<Node>((tag, ...rest) => h(tag as 'ul' | 'li', ...rest), tree),
    ),
  )
}

/** The futures that speculation simulated for a verdict, if it did. */
export const treesOf = ({ evidence }: Pick<Verdict, 'evidence'>): Child =>
  evidence.map(({ tree = [] }) => tree.length > 0 && figureOf(tree))
