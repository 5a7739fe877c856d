import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Slugger from 'github-slugger'
import { expect, test } from 'vitest'
import { blocksOf, filesIn, PAGES, TASK_PAGES, tokensOf } from '../support/markdown.js'

const WORD_LIMIT = 18_000
const NOTEBOOKS = filesIn('notebooks', /\.ipynb$/, { recursive: false })
const SOURCES = [
  ...['src', 'studies', 'bench', 'scripts', 'examples', 'console'].flatMap((folder) =>
    filesIn(folder, /^(?!.*node_modules).*\.(ts|js|py|sh|yaml|html)$/),
  ),
  'Dockerfile',
  'compose.yaml',
]

const read = (path) => readFileSync(path, 'utf8')

function markdownOf(path) {
  if (!NOTEBOOKS.includes(path)) return read(path)
  const cells = JSON.parse(read(path)).cells.filter((cell) => cell.cell_type === 'markdown')
  return cells.map(({ source }) => [source].flat().join('')).join('\n\n')
}

const anchors = new Map()
function anchorsOf(path) {
  if (!anchors.has(path)) {
    const slugger = new Slugger()
    const slugs = tokensOf(markdownOf(path), 'heading').map(({ text }) => slugger.slug(text))
    anchors.set(path, slugs)
  }
  return anchors.get(path)
}

/** A path from the repository's root, with or without an anchor. */
function exists(target) {
  const [path, anchor] = target.split('#')
  return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor))
}

const linksOf = (path) =>
  tokensOf(markdownOf(path), 'link', 'image')
    .filter(({ href }) => !/^[a-z]+:/.test(href))
    .map(({ href }) => (href.startsWith('#') ? path + href : join(dirname(path), href)))

const brokenIn = (paths, targetsOf) =>
  paths.flatMap((path) =>
    targetsOf(path)
      .filter((target) => !exists(target))
      .map((target) => `${path}: ${target}`),
  )

test('the README and the task pages stay under the word limit', () => {
  const words = ['README.md', ...TASK_PAGES].flatMap((page) => read(page).match(/\S+/g))
  expect(words.length).toBeLessThan(WORD_LIMIT)
})

test('every link in a page, a card or a notebook leads to a file and a heading', () => {
  expect(brokenIn([...PAGES, ...NOTEBOOKS], linksOf)).toEqual([])
})

test('every page that the source names exists', () => {
  const pagesNamedIn = (path) => read(path).match(/(?<![\w-]\/)\bdocs\/[\w/-]+\.md(#[\w-]+)?/g) ?? []
  expect(brokenIn(SOURCES, pagesNamedIn)).toEqual([])
})

test('every file of the repository that a page names exists', () => {
  const filesNamedIn = (page) =>
    read(page).match(/(?<![\w/.-])(src|studies|bench|scripts|test|examples)\/[\w/.-]+(\.[a-z]+\b|\/(?=`))/g) ?? []
  expect(brokenIn(PAGES, filesNamedIn)).toEqual([])
})

test('every npm script that a page names exists', () => {
  const { scripts } = JSON.parse(read('package.json'))
  const named = PAGES.flatMap((page) => read(page).match(/(?<=npm run )[a-z][\w:-]*/g) ?? [])
  expect(named.filter((name) => !(name in scripts))).toEqual([])
})

test.each([
  ['README.md', TASK_PAGES],
  ['docs/reference.md', filesIn('docs/reference', /\.md$/, { recursive: false })],
  ['docs/results/README.md', filesIn('docs/results', /\.md$/)],
])('%s lists all of its pages', (index, pages) => {
  const listed = [index, ...linksOf(index).map((target) => target.split('#')[0])]
  expect(pages.filter((page) => !listed.includes(page))).toEqual([])
})

test('each task page opens with an example that is run', () => {
  expect(TASK_PAGES.filter((page) => !blocksOf(page)[0]?.marks.includes('run'))).toEqual([])
})

test('no table is padded', () => {
  expect(PAGES.filter((page) => /^\|.*( {3}\||-{4})/m.test(read(page)))).toEqual([])
})
