import type { FileText, Visitor } from './file-text.js'
import { resolvePath } from './paths.js'

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/
/** The format of OpenAI's `apply_patch`. */
const FILE_ACTION = /^\*\*\* (Add|Update|Delete) File: (.+)/
const MOVE = '*** Move to:'
const DIRECTIVE = /^\s*\*\*\* (?:Begin|End|Add|Update|Delete|Move)\b/
const SIDES: Record<string, FileText['side']> = { '+': 'new', '-': 'old', ' ': 'both' }
/** Search-and-replace blocks, as Aider and Cline write them. */
const FENCE = /^(?:[<-]{3,} SEARCH|={3,}|[>+]{3,} REPLACE)\s*$/
const OPENING_FENCE = /^[<-]{3,} SEARCH\s*$/m

export const isPatch = (text: string): boolean => /^(?:\*\*\* Begin Patch|--- .*\n\+\+\+ .*\n@@ )/m.test(text)

const withCounts = (header: string, old: number, added: number): string =>
  header.replace(
    HUNK,
    (_, from, removes = 1, to, adds = 1) => `@@ -${from},${Number(removes) + old} +${to},${Number(adds) + added} @@`,
  )

/** The path of a unified diff's `+++` line. Git puts `b/` before it. */
function pathOf(before: string, after: string): string {
  const path = after.slice(4).split('\t')[0].trim()
  return /^--- (?:a\/|\/dev\/null)/.test(before) ? path.replace(/^b\//, '') : path
}

function visitBlocks(patch: string, file: string | undefined, visitor: Visitor): string {
  const sections: { fence?: string; lines: string[] }[] = [{ lines: [] }]
  for (const line of patch.split('\n')) {
    if (FENCE.test(line)) sections.push({ fence: line, lines: [] })
    else sections[sections.length - 1].lines.push(line)
  }
  const visited = sections.flatMap(({ fence, lines }) => {
    const text = lines.join('\n')
    const side = fence?.includes('SEARCH') ? 'old' : fence?.startsWith('=') ? 'new' : undefined
    if (!side) visitor.other(text)
    const changed = side && lines.length ? visitor.content({ text, file, side, overwrites: false }).split('\n') : lines
    const hasFence = changed.some((line) => FENCE.test(line))
    if (hasFence) visitor.refuse('not-inert')
    return [...(fence ? [fence] : []), ...(hasFence ? lines : changed)]
  })
  return visited.join('\n')
}

/**
 * Shows the visitor each run of added, removed or context lines. What it gives back gets the run's prefix on every line,
 * so it cannot become a header, and the hunk's counts follow. `file` is for a patch that names none.
 */
export function visitPatch(patch: string, place: { folder: string; file?: string }, visitor: Visitor): string {
  if (OPENING_FENCE.test(patch) && !isPatch(patch)) return visitBlocks(patch, place.file, visitor)
  const lines = patch.split('\n')
  const opensFile = (at: number): boolean =>
    lines[at].startsWith('--- ') && Boolean(lines[at + 1]?.startsWith('+++ ') && lines[at + 2]?.startsWith('@@'))
  const visited: string[] = []
  let { file } = place
  let overwrites = false
  let header = -1
  for (let at = 0; at < lines.length; ) {
    const line = lines[at]
    const side = SIDES[line[0]]
    if (!side || opensFile(at)) {
      const [, action, path] = FILE_ACTION.exec(line) ?? []
      const kept = lines.slice(at, at + (side ? 2 : 1))
      if (side || action) {
        file = resolvePath(place.folder, side ? pathOf(line, kept[1]) : path.trim())
        overwrites = action === 'Add' || line.startsWith('--- /dev/null')
        header = -1
      } else if (HUNK.test(line)) header = visited.length
      else if (line.startsWith(MOVE)) file = resolvePath(place.folder, line.slice(MOVE.length).trim())
      else if (line.startsWith('@@ ')) {
        // In `apply_patch`, a line of the file says where the hunk is.
        const anchor = visitor.content({ text: line.slice(3), file, side: 'both', overwrites: false })
        if (anchor.includes('\n')) visitor.refuse('not-inert')
        visited.push(anchor.includes('\n') ? line : `@@ ${anchor}`)
        at++
        continue
      }
      for (const each of kept) visitor.other(each)
      visited.push(...kept)
      at += kept.length
      continue
    }
    const run: string[] = []
    for (; lines[at]?.[0] === line[0] && !opensFile(at); at++) run.push(lines[at].slice(1))
    let changed = visitor.content({ text: run.join('\n'), file, side, overwrites }).split('\n')
    overwrites = false
    // Some parsers trim a line before they look for a directive.
    if (side === 'both' && changed.some((each) => DIRECTIVE.test(each) && !run.includes(each))) {
      visitor.refuse('not-inert')
      changed = run
    }
    const gained = changed.length - run.length
    if (gained !== 0 && header >= 0)
      visited[header] = withCounts(visited[header], side === 'new' ? 0 : gained, side === 'old' ? 0 : gained)
    visited.push(changed.map((each) => line[0] + each).join('\n'))
  }
  return visited.join('\n')
}
