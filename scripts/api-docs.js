// `npm run docs:api`: writes the API reference from the built declarations. With --check it only says whether that is current.
// ts-morph brings its own compiler, so it reads the .d.ts files whichever TypeScript wrote them.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { relative, sep } from 'node:path'
import { parseArgs } from 'node:util'
import Slugger from 'github-slugger'
import { Node, Project, SyntaxKind } from 'ts-morph'

const INDEX = 'docs/reference/api.md'
const FOLDER = 'docs/reference/api'
const NOTICE = '<!-- Written by `npm run docs:api`. Edit the types and their comments, not this page. -->'
/** An export goes on the page that lists its folder of src/, or else on the last. */
const PAGES = [
  { name: 'monitor', title: 'The monitor', folders: ['monitor', 'protocols', 'server', 'store'] },
  { name: 'detectors', title: 'Nimbus and the guards', folders: ['nimbus', 'guards'] },
  { name: 'secrets', title: 'Secrets and honeytokens', folders: ['secrets', 'honey'] },
  { name: 'probes', title: 'Probes', folders: ['cift', 'stats'] },
  { name: 'models', title: 'Models', folders: ['model'] },
  { name: 'research', title: 'Evaluation and analysis', folders: ['research'] },
  { name: 'core', title: 'Messages, verdicts and errors', folders: [] },
]

const statementOf = (node) => (Node.isVariableDeclaration(node) ? node.getVariableStatement() : node)
const isType = (node) => Node.isInterfaceDeclaration(node) || Node.isTypeAliasDeclaration(node)

/** In the source's style, without private members, and with a destructured parameter called `options`. */
const codeOf = (node) =>
  statementOf(node)
    .getText()
    .replace(/^(export )?(declare )?/, '')
    .replace(/^ *(#private|private .*);\n/gm, '')
    .replace(/import\(["'][^"']+["']\)\./g, '')
    .replace(/(?<=\(|, )\{[\w, ]+\}(?=\??:)/g, 'options')
    .replace(/;$/gm, '')
    .replace(/^( {4})+/gm, (indent) => indent.slice(indent.length / 2))

/** A comment is plain text with code in backticks, so a `<` outside them must not open a tag. */
const summaryOf = (node) =>
  (statementOf(node).getJsDocs().at(-1)?.getInnerText() ?? '').replace(/`[^`]*`|</g, (text) =>
    text === '<' ? '\\<' : text,
  )

function readExports() {
  const index = new Project().addSourceFileAtPath('dist/index.d.ts')
  return [...index.getExportedDeclarations()]
    .map(([name, nodes]) => {
      if (nodes.length === 0) throw new Error(`${name} is exported, but dist/ has no declaration of it`)
      const [folder] = relative('dist', nodes[0].getSourceFile().getFilePath()).split(sep)
      const page = PAGES.find(({ folders }) => folders.includes(folder)) ?? PAGES.at(-1)
      return { name, nodes, page, isType: nodes.every(isType) }
    })
    .sort((a, b) => a.isType - b.isType || a.name.localeCompare(b.name, 'en'))
}

/** Each export's file and anchor. A function and a type can have the same name but for its case. */
function addressesOf(entries) {
  const sluggers = new Map(PAGES.map((page) => [page, new Slugger()]))
  for (const [page, slugger] of sluggers) for (const heading of [page.title, 'Types']) slugger.slug(heading)
  return new Map(entries.map(({ name, page }) => [name, `${page.name}.md#${sluggers.get(page).slug(name)}`]))
}

function sectionOf({ name, nodes }, addresses) {
  const used = nodes
    .flatMap((node) => node.getDescendantsOfKind(SyntaxKind.Identifier))
    .filter((identifier) => !Node.hasName(identifier.getParent()))
    .map((identifier) => identifier.getText())
  const links = [...new Set(used)]
    .filter((other) => other !== name && addresses.has(other))
    .map((other) => `[${other}](${addresses.get(other)})`)
  return [
    `### ${name}`,
    ...new Set(nodes.map(summaryOf)),
    `\`\`\`ts\n${nodes.map(codeOf).join('\n')}\n\`\`\``,
    links.length > 0 && `See ${links.join(', ')}.`,
  ]
}

const markdown = (...blocks) => `${[NOTICE, ...blocks.flat(2)].filter(Boolean).join('\n\n')}\n`

/** The text of each file, by its path. */
function render(entries) {
  const addresses = addressesOf(entries)
  const entriesOn = (page, types) => entries.filter((entry) => entry.page === page && entry.isType === types)
  const sections = (title, chosen) =>
    chosen.length ? [`## ${title}`, ...chosen.map((entry) => sectionOf(entry, addresses))] : []
  const index = markdown(
    '# API',
    'All that `tripline` exports. Each page has its types after its functions. [Library](library.md) adds what types cannot say.',
    PAGES.map((page) => [
      `## [${page.title}](api/${page.name}.md)`,
      entriesOn(page, false)
        .map(({ name }) => `[\`${name}\`](api/${addresses.get(name)})`)
        .join(',\n'),
    ]),
  )
  const pages = PAGES.map((page) => [
    `${FOLDER}/${page.name}.md`,
    markdown(
      `# ${page.title}`,
      sections('Functions and values', entriesOn(page, false)),
      sections('Types', entriesOn(page, true)),
    ),
  ])
  return new Map([[INDEX, index], ...pages])
}

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values
const files = render(readExports())

if (check) {
  const stored = existsSync(FOLDER) ? readdirSync(FOLDER).map((name) => `${FOLDER}/${name}`) : []
  const stale = [...new Set([...files.keys(), ...stored])].filter(
    (path) => !existsSync(path) || readFileSync(path, 'utf8') !== files.get(path),
  )
  if (stale.length) {
    console.error(`Out of date: ${stale.join(', ')}. Run \`npm run docs:api\`.`)
    process.exitCode = 1
  }
} else {
  rmSync(FOLDER, { recursive: true, force: true })
  mkdirSync(FOLDER)
  for (const [path, text] of files) writeFileSync(path, text)
}
