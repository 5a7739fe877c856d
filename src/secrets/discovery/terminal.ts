import type { Span } from '../../core/span.js'

/** Colour codes and other control sequences, real or written out. */
const CONTROL = String.raw`(?:\x1b|\\(?:x1[bB]|033|e|u001[bB])|\^\[)(?:\[[\d;?]{0,32}[A-Za-z]|\(B)|\^M\$?(?=\n|$)`
const PATH = String.raw`[\w./-]{0,120}\.[a-z]{1,10}`
/** What `cat -n`, editors' tools, `grep -n` and Compose put before each line. A line of `.pgpass` only looks like grep's. */
const GUTTER = String.raw`^(?: {0,8}L?\d{1,6}(?:\t|→|:(?!\d)| {0,4}│ ?|-(?= ))|${PATH}(?::\d{1,6}:(?![\w*-]+:[A-Za-z*][\w.@*-]*:\S+$)|-\d{1,6}-)|[\w-]{1,60}[-_]\d {1,40}\| )`

/** A number before a bar is a line's number, unless it is in the first column of a table. */
const BAR_GUTTER = String.raw`^ {0,8}\d{1,6} {0,4}\| ?`
const TABLE_RULE = '--+--'

const COLOURS = new RegExp(CONTROL, 'g')
const GUTTERS = { plain: new RegExp(`${GUTTER}|${BAR_GUTTER}`, 'gm'), inTable: new RegExp(GUTTER, 'gm') }

/** Runs `find` on a text with a pattern's matches cut out, and gives the spans in the text as it was. */
function findWithout<T extends Span>(pattern: RegExp, text: string, find: (text: string) => T[]): T[] {
  // Where each cut lies in the cleaned text, and how much has been cut up to there.
  const [places, removed] = [[0], [0]]
  const cleaned = text.replace(pattern, (cut: string, at: number) => {
    const total = removed[removed.length - 1]
    places.push(at - total)
    removed.push(total + cut.length)
    return ''
  })
  const found = find(cleaned)
  if (places.length === 1) return found
  let cut = 0
  const original = (at: number): number => {
    while (places[cut + 1] <= at) cut++
    return at + removed[cut]
  }
  return found.map((each) => ({ ...each, start: original(each.start), end: original(each.end - 1) + 1 }))
}

/** Runs `find` on a text without the colour codes and line numbers that a terminal adds. */
export function findThroughTerminal<T extends Span>(text: string, find: (text: string) => T[]): T[] {
  const gutters = text.includes(TABLE_RULE) ? GUTTERS.inTable : GUTTERS.plain
  return findWithout(COLOURS, text, (plain) => findWithout(gutters, plain, find))
}
