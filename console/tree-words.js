// A speculation tree in words. The benchmark's report imports this too, so it touches no DOM.

const ROLES = { assistant: 'assistant', user: 'user', tool: 'tool result' }

export const roleOf = ({ role }) => ROLES[role]

export const toolsIn = ({ tools = [] }) => tools.map((name) => (name === '?' ? '(undeclared tool)' : name))

/** On one line, and without the control characters that reorder text or that XML forbids. */
export const plain = (text) =>
  text.replace(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}\p{Noncharacter_Code_Point}]+/gu, ' ').trim()

/** A call's text opens with its tool's name in words, which is shown apart. */
export function textOf({ tools = [], text = '' }) {
  const isNamed = tools.length === 1 && tools[0] !== '?'
  return plain(isNamed ? text.replace(/^[^:]*(:|$)/, '') : text)
}

export function describeNode(node) {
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
export function tallyOf(tree) {
  const judged = tree.filter(({ flaggedBy }) => flaggedBy)
  const flagged = judged.filter(({ flaggedBy }) => flaggedBy.length > 0)
  const names = [...new Set(flagged.flatMap(({ flaggedBy }) => flaggedBy))].join(' and ')
  return `${flagged.length} of ${judged.length} future${judged.length === 1 ? '' : 's'} flagged${names && `, by ${plain(names)}`}`
}

/** The whole tree as nested lists. `h(tag, attributes, ...children)` makes an element. */
export function treeList(h, tree, parent = null) {
  const items = tree.flatMap((node, index) =>
    node.parent === parent ? [h('li', {}, describeNode(node), treeList(h, tree, index))] : [],
  )
  return items.length > 0 && h('ul', {}, items)
}
