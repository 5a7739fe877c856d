import { raw } from 'hono/html'
import { tallyOf, treeList } from '../../guards/tree/words.js'
import { documentOf, type Html, html, tableOf } from '../evaluation/report/html.js'
import { markdownTable } from '../format.js'
import type { Part, Table } from './results.js'
import { element, treeSvg } from './tree-svg.js'

function treePart({ caption, tree }: NonNullable<Part['trees']>[number]): Html {
  if (tree.length === 0) return html`<h3>${caption}</h3>\n<p class="quiet">No tree was drafted.</p>\n`
  return html`<h3>${caption}</h3>
<p class="quiet">${tallyOf(tree)}.</p>
<div class="table" tabindex="0" role="group" aria-label="Simulated futures">${raw(treeSvg(tree))}</div>
<details><summary>The tree as a list</summary>${treeList(element, tree)}</details>\n`
}

function partOf({ title, tables, trees = [] }: Part): Html {
  return html`<h2>${title}</h2>
${tables.map((table) => html`<p>${table.caption}</p>\n${tableOf(table)}`)}${trees.map(treePart)}`
}

/** One page that needs no network and no script. `method` is plain text, with a blank line between paragraphs. */
export function reportHtml(title: string, method: string, parts: Part[]): string {
  return documentOf(title, [method.split(/\n\s*\n/).map((paragraph) => html`<p>${paragraph}</p>\n`), parts.map(partOf)])
}

function tableText({ caption, header, rows }: Table): string {
  const cells = (row: string[]): string[] => row.map((cell) => cell.replaceAll('|', '\\|').replace(/\s+/g, ' '))
  return `${caption}\n\n${markdownTable(cells(header), rows.map(cells))}`
}

/** The tables, for a terminal. Trees are on the page only. */
export function reportMarkdown(parts: Part[]): string {
  return parts.flatMap(({ title, tables }) => [`## ${title}`, ...tables.map(tableText)]).join('\n\n')
}
