import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { marked } from 'marked'

export const filesIn = (folder, pattern, { recursive = true } = {}) =>
  readdirSync(folder, { recursive, encoding: 'utf8' })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name))
    .sort()

/** The pages that teach a task, as opposed to the reference and the results. */
export const TASK_PAGES = filesIn('docs', /\.md$/, { recursive: false })
export const PAGES = ['README.md', 'CHANGELOG.md', ...filesIn('docs', /\.md$/), ...filesIn('probes', /\.md$/)]

/** Every token of these types, at any depth, in the order of the text. */
export function tokensOf(markdown, ...types) {
  const found = []
  marked.walkTokens(marked.lexer(markdown), (token) => {
    if (types.includes(token.type)) found.push(token)
  })
  return found
}

/** A page's code blocks. `marks` are the words after the language, as in "js run". */
export const blocksOf = (page) =>
  tokensOf(readFileSync(page, 'utf8'), 'code').map(({ lang = '', text }) => {
    const [language, ...marks] = lang.split(' ')
    return { language, marks, text }
  })
