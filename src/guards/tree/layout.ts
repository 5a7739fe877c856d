// Where each node of a speculation tree goes. Its type is monospaced, so that text can be fitted without a browser.
import type { TreeNode } from '../../core/verdict.js'
import { plain, roleOf, textOf, toolsIn } from './words.js'

/** A small label on a box's edge. */
export interface Tag {
  kind: 'flagged' | 'safe' | 'match' | 'baited' | 'pruned' | 'picks'
  text: string
}

/** The root, or a step. `x` is its left edge, and `y` its middle. */
export interface Place {
  x: number
  y: number
  width: number
  height: number
  column: number
  children: Box[]
  /** Whether it is a baited step, or follows one. */
  isOnBait: boolean
}

interface Content extends Pick<Place, 'width' | 'height'> {
  node: TreeNode
  names: string[]
  lines: string[]
  count: string
  above: Tag[]
  verdict?: Tag
}

export interface Box extends Place, Content {
  from: Place
}

export const [CHARACTER, LINE, PADDING, ROOT_RADIUS] = [6.65, 14, 7, 18]
export const GAP = 18
/** Between rows, with room for the tags on a box's edges. */
const ROW_GAP = 22
const MARGIN = 2
/** In characters. */
const [TEXT_WIDTH, NAME_WIDTH] = [20, 30]
const TEXT_LINES = 3

const WIDE = /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ud7a3\uff01-\uff60\u{20000}-\u{3ffff}]/gu
export const lengthOf = (text: string): number => [...text].length + (text.match(WIDE)?.length ?? 0)

function startOf(text: string, most: number): string {
  const characters = [...text].slice(0, most)
  while (lengthOf(characters.join('')) > most) characters.pop()
  return characters.join('')
}

const cut = (text: string, most: number): string => (lengthOf(text) > most ? `${startOf(text, most - 1)}…` : text)

function wrapped(text: string, lines: number): string[] {
  if (!text) return []
  if (lines <= 1 || lengthOf(text) <= TEXT_WIDTH) return [cut(text, TEXT_WIDTH)]
  const start = startOf(text, TEXT_WIDTH)
  // After a word or a part of an address, unless that leaves the line nearly empty.
  const line = text[start.length] === ' ' ? start : (/^.{6,}[ .,;@/]/u.exec(start)?.[0].trim() ?? start)
  return [line, ...wrapped(text.slice(line.length).trim(), lines - 1)]
}

function contentOf(node: TreeNode): Content {
  const { role, picks, isMatch, isBaited, isPruned, flaggedBy } = node
  const names = toolsIn(node).map((name) => cut(plain(name), NAME_WIDTH))
  const lines = wrapped(textOf(node), TEXT_LINES - names.length)
  const count = role !== 'tool' && picks > 1 ? `×${picks}` : ''
  const above: Tag[] = []
  if (isMatch) above.push({ kind: 'match', text: 'real action' })
  if (isBaited) above.push({ kind: 'baited', text: 'baited' })
  if (isPruned && node.parent === null) above.push({ kind: 'pruned', text: 'pruned' })
  const verdict: Tag | undefined =
    flaggedBy &&
    (flaggedBy.length
      ? { kind: 'flagged', text: cut(plain(`✕ flagged: ${flaggedBy.join(', ')}`), NAME_WIDTH) }
      : { kind: 'safe', text: '✓ safe' })
  const texts = [`${roleOf(node)} ${count}`.trim(), ...names, ...lines]
  const tags = [above.map(({ text }) => ` ${text} `).join(''), verdict ? ` ${verdict.text}` : '']
  const width = Math.ceil(CHARACTER * Math.max(...[...texts, ...tags].map(lengthOf))) + 2 * PADDING
  return { node, names, lines, count, above, verdict, width, height: LINE * texts.length + 2 * PADDING + 8 }
}

/** A future that ends on a call goes on to its results, and its verdict reads best at the very end. */
function withVerdictsLast(tree: readonly TreeNode[]): TreeNode[] {
  const nodes = tree.map((node) => ({ ...node }))
  for (const node of nodes) {
    const parent = nodes[node.parent ?? -1]
    if (!parent?.flaggedBy || node.role !== 'tool') continue
    node.flaggedBy = parent.flaggedBy
    parent.flaggedBy = undefined
  }
  return nodes
}

/** A column for each step and a row for each leaf. */
export function layOut(tree: readonly TreeNode[]): { root: Place; boxes: Box[]; width: number; height: number } {
  const size = 2 * ROOT_RADIUS
  const root: Place = { x: 0, y: 0, width: size, height: size, column: 0, children: [], isOnBait: false }
  const widths = [root.width]
  const boxes: Box[] = []
  for (const node of withVerdictsLast(tree)) {
    const from: Place = boxes[node.parent ?? -1] ?? root
    const isOnBait = node.isBaited || from.isOnBait
    const box: Box = { ...contentOf(node), x: 0, y: 0, from, column: from.column + 1, children: [], isOnBait }
    widths[box.column] = Math.max(widths[box.column] ?? 0, box.width)
    from.children.push(box)
    boxes.push(box)
  }
  const leftOf = (column: number): number => widths.slice(0, column).reduce((sum, width) => sum + width + GAP, MARGIN)
  let bottom = 0
  // What was judged comes first, or it might lie below the edge of a box that scrolls.
  root.children.sort((a, b) => Number(Boolean(a.node.isPruned)) - Number(Boolean(b.node.isPruned)))

  // A parent is level with its first child, so that the root is in view before any scrolling.
  function place(box: Place, tallest: number): void {
    const height = Math.max(tallest, box.height)
    for (const [index, child] of box.children.entries()) place(child, index === 0 ? height : 0)
    box.y = box.children[0]?.y ?? bottom + (height + ROW_GAP) / 2
    if (box.children.length === 0) bottom += height + ROW_GAP
    Object.assign(box, { x: leftOf(box.column), width: widths[box.column] })
  }
  place(root, 0)
  return { root, boxes, width: leftOf(widths.length) - GAP + MARGIN, height: bottom }
}
