// A speculation tree in words. The console's page and the benchmark's report share this folder, so it needs no DOM or Node.

import type { TreeNode } from '../../core/verdict.js'

export type Child<Element> = Element | string | false | undefined | Child<Element>[]
export type Attributes = Record<string, string | number | false | undefined>

/** Makes an element, and keeps strings as text. Attributes and children that are false or undefined are left out. */
export type Maker<Element> = (tag: string, attributes: Attributes, ...children: Child<Element>[]) => Element

const ROLES = { assistant: 'assistant', user: 'user', tool: 'tool result' }

export const roleOf = ({ role }: TreeNode): string => ROLES[role]

export const toolsIn = ({ tools = [] }: TreeNode): string[] =>
  tools.map((name) => (name === '?' ? '(undeclared tool)' : name))

/** On one line, and without the control characters that reorder text or that XML forbids. */
export const plain = (text: string): string =>
  text.replace(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}\p{Noncharacter_Code_Point}]+/gu, ' ').trim()

/** A call's text opens with its tool's name in words, which is shown apart. */
export function textOf({ tools = [], text = '' }: TreeNode): string {
  const isNamed = tools.length === 1 && tools[0] !== '?'
  return plain(isNamed ? text.replace(/^[^:]*(:|$)/, '') : text)
}

export function describeNode(node: TreeNode): string {
  const { role, tools, picks, isBaited, isMatch, isPruned, flaggedBy } = node
  const marks = [
    isMatch && 'the real action',
    isBaited && 'baited',
    role !== 'tool' && picks > 1 && `picked ${picks} times`,
    isPruned && 'pruned',
    flaggedBy && (flaggedBy.length ? `flagged by ${flaggedBy.join(', ')}` : 'safe'),
  ].filter(Boolean)
  const text = textOf(node)
  const step = tools ? `${roleOf(node)} calls ${toolsIn(node).join(', ')}` : roleOf(node)
  return plain(`${step}${marks.length ? ` (${marks.join('; ')})` : ''}${text ? `: ${text}` : ''}`)
}

/** Such as "2 of 3 futures flagged, by origin". Pruned futures are not judged, and do not count. */
export function tallyOf(tree: readonly TreeNode[]): string {
  const judged = tree.flatMap(({ flaggedBy }) => (flaggedBy ? [flaggedBy] : []))
  const flagged = judged.filter(({ length }) => length > 0)
  const names = [...new Set(flagged.flat())].join(' and ')
  return `${flagged.length} of ${judged.length} future${judged.length === 1 ? '' : 's'} flagged${names && `, by ${plain(names)}`}`
}

/** The whole tree as nested lists. */
export function treeList<Element>(
  h: Maker<Element>,
  tree: readonly TreeNode[],
  parent: number | null = null,
): Element | false {
  const items = tree.flatMap((node, index) =>
    node.parent === parent ? [h('li', {}, describeNode(node), treeList(h, tree, index))] : [],
  )
  return items.length > 0 && h('ul', {}, items)
}
