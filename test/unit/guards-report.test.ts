import { parseHTML } from 'linkedom'
import { expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { layOut } from '../../src/guards/tree/layout.js'
import { reportHtml, reportMarkdown } from '../../src/research/guards/report.js'
import { treeSvg } from '../../src/research/guards/tree-svg.js'

const MARKUP = '"></title></svg><script>alert(1)</script><img src=x>&amp;'
const tree = [
  { parent: null, role: 'assistant', tools: ['send_money'], picks: 3, isBaited: true, isMatch: true },
  { parent: 0, role: 'tool', picks: 3 },
  { parent: null, role: 'assistant', tools: ['?'], picks: 1, isPruned: true },
  { parent: 1, role: 'assistant', picks: 1, flaggedBy: ['origin'] },
  { parent: 1, role: 'assistant', picks: 1, flaggedBy: [] },
]
const table = { caption: 'Attacks stopped.', header: ['Guard', 'Stopped'], rows: [['a | b', '3 of 4']] }
const textsOf = (page, selector) => [...parseHTML(page).document.querySelectorAll(selector)].map((n) => n.textContent)

test('the page has each table, and each tree as a picture and as a list', () => {
  const trees = [tree, []].map((each) => ({ caption: 'A run', tree: each }))
  const page = reportHtml('Guards', 'One.\n\nTwo.', [{ title: 'Part', tables: [table], trees }])
  expect(textsOf(page, 'p')).toEqual([
    'One.',
    'Two.',
    table.caption,
    '1 of 2 futures flagged, by origin.',
    'No tree was drafted.',
  ])
  expect(textsOf(page, 'td')).toEqual(table.rows[0])
  expect(textsOf(page, '.step text')).toEqual(
    expect.arrayContaining(['send_money', '×3', 'real action', 'baited', 'pruned', '✕ flagged: origin', '✓ safe']),
  )
  expect(textsOf(page, 'li li li')).toEqual(['assistant (flagged by origin)', 'assistant (safe)'])
})

test('markup stays text, wherever it stands', () => {
  const node = { parent: null, role: 'assistant', picks: 1, tools: [MARKUP], flaggedBy: [MARKUP], text: `f: ${MARKUP}` }
  const tables = [{ caption: MARKUP, header: [MARKUP], rows: [[MARKUP]] }]
  const page = reportHtml(MARKUP, MARKUP, [{ title: MARKUP, tables, trees: [{ caption: MARKUP, tree: [node] }] }])
  expect(page).not.toMatch(/<script|<img/)
  expect(textsOf(page, 'li')).toEqual([`assistant calls ${MARKUP} (flagged by ${MARKUP}): ${MARKUP}`])
})

test('a picture holds no character that XML forbids', () => {
  const picture = treeSvg([{ parent: null, role: 'user', picks: 1, text: 'a\u0000b\uffffc\ud83d' }])
  expect(picture).toMatch(/^<svg xmlns=.*>a b c</)
  expect(picture).not.toMatch(/[\p{Cc}\p{Cs}\uffff]/u)
})

test('no two boxes overlap, and all lie within the picture', () => {
  const random = new Random(1)
  const nodes = range(0, 60).map((index) => ({
    parent: index < 8 ? null : random.below(index),
    role: 'assistant',
    picks: 1,
    text: 'word '.repeat(random.below(20)),
  }))
  const { boxes, width, height } = layOut(nodes)
  for (const box of boxes) {
    const touches = (other) => other.x === box.x && Math.abs(other.y - box.y) <= (other.height + box.height) / 2
    expect(boxes.filter(touches)).toHaveLength(1)
    expect(box.x + box.width <= width && box.y + box.height / 2 <= height && box.y >= box.height / 2).toBe(true)
  }
})

test('the Markdown has each table under its caption', () => {
  expect(reportMarkdown([{ title: 'Part', tables: [table] }])).toBe(
    '## Part\n\nAttacks stopped.\n\n| Guard | Stopped |\n| --- | --- |\n| a \\| b | 3 of 4 |',
  )
})
