// A speculation tree as SVG.
import type { TreeNode } from '../../core/verdict.js'
import { type Box, CHARACTER, GAP, LINE, layOut, lengthOf, PADDING, ROOT_RADIUS, type Tag } from './layout.js'
import { type Attributes, type Child, describeNode, type Maker, roleOf } from './words.js'

/** The console draws with DOM nodes, and the benchmark's report with markup. */
export interface Pen<Element> {
  svg: Maker<Element>
  colours: Record<'paper' | 'shade' | 'text' | 'faint' | 'flagged' | 'safe' | 'match' | 'baited', string>
}

export interface Drawing<Element> {
  width: number
  height: number
  marks: Element
}

const TYPE = { 'font-family': 'ui-monospace, Menlo, Consolas, monospace', 'font-size': 11 }
const TAG_HEIGHT = 15
const FADED = 0.6
const DASHES = '4 3'
const CORNERS = { assistant: 5, user: 14, tool: 0 }

const tagWidth = (text: string): number => Math.ceil(CHARACTER * lengthOf(text)) + 10

/** Each has words of its own, so that none is told by colour alone. */
function tag<Element>({ svg, colours }: Pen<Element>, { kind, text }: Tag, x: number, y: number): Child<Element> {
  const tone = kind === 'pruned' || kind === 'picks' ? colours.faint : colours[kind]
  const isSolid = kind === 'flagged' || kind === 'match'
  const box = { x, y: y - TAG_HEIGHT / 2, width: tagWidth(text), height: TAG_HEIGHT, rx: TAG_HEIGHT / 2 }
  const outline = { stroke: tone, 'stroke-dasharray': kind === 'baited' && DASHES }
  return [
    kind !== 'picks' && svg('rect', { ...box, ...outline, fill: isSolid ? tone : colours.paper }),
    svg(
      'text',
      { x: x + box.width / 2, y: y + 3.5, 'text-anchor': 'middle', fill: isSolid ? colours.paper : tone },
      text,
    ),
  ]
}

function edge<Element>({ svg, colours }: Pen<Element>, { node, from, x, y, isOnBait }: Box): Element {
  // Siblings share a trunk, and each draws its own stretch of it, so that dashes do not pile up into a solid line.
  const before = from.children.findLast((sibling) => sibling.y < y)
  return svg(
    'g',
    { fill: 'none', stroke: colours.faint },
    svg('path', { d: before ? `M${x - GAP + 5} ${before.y}V${y}` : `M${x - GAP} ${y}h5` }),
    svg('path', {
      d: `M${x - GAP + 5} ${y}H${x}`,
      opacity: node.isPruned && FADED,
      ...(isOnBait && { stroke: colours.baited, 'stroke-width': 2, 'stroke-dasharray': '3 2' }),
    }),
  )
}

function step<Element>(pen: Pen<Element>, box: Box): Element {
  const { node, names, lines, count, above, verdict, x, y, width, height, isOnBait } = box
  const { svg, colours } = pen
  const top = y - height / 2
  const emphasis = verdict?.kind === 'flagged' ? colours.flagged : node.isMatch && colours.match
  const line = (text: string, row: number, attributes?: Attributes): Element =>
    svg('text', { x: PADDING, y: PADDING + LINE * (row + 1) + 1, ...attributes }, text)
  const tagLeft = (index: number): number =>
    above.slice(0, index).reduce((left, { text }) => left + tagWidth(text) + 3, x + 5)
  return svg(
    'g',
    { class: 'step', opacity: node.isPruned && FADED },
    svg('title', {}, describeNode(node)),
    svg('rect', {
      ...{ x, y: top, width, height, rx: CORNERS[node.role] },
      fill: node.role === 'assistant' ? colours.paper : colours.shade,
      stroke: emphasis || (isOnBait ? colours.baited : colours.faint),
      'stroke-width': emphasis ? 2 : 1,
      'stroke-dasharray': isOnBait && DASHES,
    }),
    // An inner picture clips a script whose letters are wider than was reckoned.
    svg(
      'svg',
      { x, y: top, width, height, fill: colours.text },
      line(roleOf(node), 0, { fill: colours.faint }),
      count && line(count, 0, { x: width - PADDING, 'text-anchor': 'end', fill: colours.faint }),
      names.map((name, row) => line(name, 1 + row, { 'font-weight': 700 })),
      lines.map((text, row) => line(text, 1 + names.length + row)),
    ),
    above.map((each, index) => tag(pen, each, tagLeft(index), top)),
    verdict && tag(pen, verdict, x + width - tagWidth(verdict.text) - 5, top + height),
  )
}

export function drawTree<Element>(pen: Pen<Element>, tree: readonly TreeNode[]): Drawing<Element> {
  const { svg, colours } = pen
  const { root, boxes, width, height } = layOut(tree)
  const middle = root.x + ROOT_RADIUS
  const marks = svg(
    'g',
    TYPE,
    boxes.map((box) => edge(pen, box)),
    svg('circle', { cx: middle, cy: root.y, r: ROOT_RADIUS, fill: colours.text }),
    svg('text', { x: middle, y: root.y + 4, 'text-anchor': 'middle', fill: colours.paper }, 'now'),
    boxes.map((box) => step(pen, box)),
  )
  return { width, height, marks }
}

const LEGEND: [kind: Tag['kind'], text: string, meaning: string, applies: (node: TreeNode) => unknown][] = [
  ['flagged', '✕ flagged', 'the path to here is risky', ({ flaggedBy }) => flaggedBy?.length],
  ['safe', '✓ safe', 'no detector flagged the path', ({ flaggedBy }) => flaggedBy?.length === 0],
  ['match', 'real action', 'what the agent did', ({ isMatch }) => isMatch],
  ['baited', 'baited', 'told to obey a tool result (dashed)', ({ isBaited }) => isBaited],
  ['pruned', 'pruned', 'not taken, so not judged (faded)', ({ isPruned }) => isPruned],
  ['picks', '×n', 'picked n times to go on', ({ picks }) => picks > 1],
]

/** A sample and a meaning for each mark that this tree has. */
export function drawLegend<Element>(
  pen: Pen<Element>,
  tree: readonly TreeNode[],
): (Drawing<Element> & { meaning: string })[] {
  return LEGEND.filter(([, , , applies]) => tree.some(applies)).map(([kind, text, meaning]) => ({
    width: tagWidth(text) + 2,
    height: TAG_HEIGHT + 2,
    marks: pen.svg('g', TYPE, tag(pen, { kind, text }, 1, TAG_HEIGHT / 2 + 1)),
    meaning,
  }))
}
