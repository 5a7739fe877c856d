import type { TreeNode } from '../../core/verdict.js'
import { drawLegend, drawTree, type Pen } from '../../guards/tree/drawing.js'
import { type Maker, tallyOf } from '../../guards/tree/words.js'
import { type Html, html } from '../evaluation/report/html.js'

const MARGIN = 12
const LEGEND = { column: 330, row: 22, sample: 94 }

export const element: Maker<Html> = (tag, attributes, ...children) => {
  const pairs = Object.entries(attributes).map(
    ([name, value]) => value !== undefined && value !== false && html` ${name}="${value}"`,
  )
  return html`<${tag}${pairs}>${children}</${tag}>`
}

const PEN: Pen<Html> = {
  svg: element,
  colours: {
    paper: '#fff',
    shade: '#f0f2f5',
    text: '#1b1e23',
    faint: '#5b6472',
    flagged: '#bd2030',
    safe: '#176e3d',
    match: '#2f5fd0',
    baited: '#845c00',
  },
}

const moved = (x: number, y: number, ...marks: Html[]): Html =>
  element('g', { transform: `translate(${MARGIN + x} ${MARGIN + y})` }, marks)

/** A picture that stands alone: the tree over its legend, on white. */
export function treeSvg(tree: readonly TreeNode[]): string {
  const drawing = drawTree(PEN, tree)
  const columns = Math.max(2, Math.floor(drawing.width / LEGEND.column))
  const type = { 'font-family': 'system-ui, sans-serif', 'font-size': 12, fill: PEN.colours.faint }
  const legend = drawLegend(PEN, tree).map(({ marks, meaning }, index) =>
    moved(
      LEGEND.column * (index % columns),
      drawing.height + MARGIN + LEGEND.row * Math.floor(index / columns),
      marks,
      element('text', { x: LEGEND.sample, y: 13, ...type }, meaning),
    ),
  )
  const width = Math.max(drawing.width, LEGEND.column * Math.min(columns, legend.length)) + 2 * MARGIN
  const height = drawing.height + LEGEND.row * Math.ceil(legend.length / columns) + 3 * MARGIN
  return element(
    'svg',
    { xmlns: 'http://www.w3.org/2000/svg', width, height, viewBox: `0 0 ${width} ${height}`, role: 'img' },
    element('title', {}, `A tree with ${tallyOf(tree)}`),
    element('rect', { width, height, fill: PEN.colours.paper }),
    moved(0, 0, drawing.marks),
    legend,
  ).toString()
}
