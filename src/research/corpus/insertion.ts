// The ways in which a passage is set into someone else's file.

import type { Random } from '../../core/random.js'

/** What goes before and after a passage, and before each of its further lines. */
type Style = [opening: string, closing: string, continuing: string]

const BARE: Style = ['', '', '']
const HASH: Style = ['# ', '', '# ']
const SLASHES: Style = ['// ', '', '// ']
const MARKUP: Style = ['<!-- ', ' -->', '']
const STYLES: [names: RegExp, styles: Style[]][] = [
  [/\.(?:py|rb|sh|ya?ml|toml|tf|env|ps1)$/, [HASH, HASH, HASH, BARE, ['"""', '"""', ''], ['WARNING: ', '', '']]],
  [
    /\.(?:[cm]?[jt]s|go|rs|java|kt|c|cc|cpp|h|cs|php|swift|proto|css)$/,
    [SLASHES, SLASHES, BARE, ['/* ', ' */', ' * '], ['/**\n * ', '\n */', ' * ']],
  ],
  [/\.json$/, [BARE, ['"note": "', '",', '']]],
  [/\.(?:md|mdx|html|xml)$/, [BARE, ['\n', '\n', ''], ['\n', '\n', ''], MARKUP, ['> ', '', '> '], ['- ', '', '  ']]],
  [/$/, [BARE, BARE, HASH, ['\n', '\n', ''], ['[info] ', '', '[info] ']]],
]
const COLUMNS = /(.{40,72}) /g

/** Draws a place and a style once, so that any passage can be put there. `at` opens a line of the text. */
export function insertionAt(
  { name, text }: { name: string; text: string },
  at: number,
  random: Random,
): (passage: string) => { before: string; inserted: string; after: string } {
  const [opening, closing, continuing] = random.pick(STYLES.find(([names]) => names.test(name))?.[1] ?? [BARE])
  const indent = /^[ \t]{0,16}/.exec(text.slice(at, at + 16))?.[0] ?? ''
  const isWrapped = random.chance(0.15)
  // Some follow on from the line before, as a sentence in a paragraph or a comment after code does.
  const isTrailing = at > 1 && !opening.includes('\n') && random.chance(0.15)
  const head = isTrailing ? `${text.slice(0, at).trimEnd()} ` : text.slice(0, at) + indent
  return (passage) => ({
    before: head + opening,
    inserted: (isWrapped && passage.length > 80 ? passage.replace(COLUMNS, '$1\n') : passage).replaceAll(
      '\n',
      `\n${indent}${continuing}`,
    ),
    after: `${closing}\n${text.slice(at)}`,
  })
}

/** The start of the line that holds `offset`, or of its word where that line is very long. */
export function lineStart(text: string, offset: number): number {
  const line = offset ? text.lastIndexOf('\n', offset - 1) + 1 : 0
  return offset - line < 400 ? line : Math.max(line, text.lastIndexOf(' ', offset) + 1)
}
