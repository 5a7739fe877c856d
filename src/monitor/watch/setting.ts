import type { FileCopy } from '../../core/detector.js'
import { type Span, spliced } from '../../core/span.js'
import { hostsIn } from '../destinations.js'

/** How far along a line a host can be and still be taken to get the value. */
export const REACH = 256
const LINE_BREAK = /[\r\n]|\\+[rn]/
const DECORATION = /(?:\p{Cc}|\\u001b)\[[\d;]*m|\\+t/gu
const IN_ADDRESS = /[^\s"'<>,]/
const URL_OPENING = /(?<![a-z])[a-z][a-z\d+.:-]{0,24}:\/\/[^\s"']*$/i
const NAME = /[\p{L}\p{N}_][\p{L}\p{N}_.-]*/gu
/** Line numbers, and what makes a string raw or bytes. */
const NO_NAME = /^(?:L?[\d.-]+|[bfru])$/

/** The text without its secrets, so that none is taken for the name of the next. */
export const masked = (text: string, spans: readonly Span[]): string =>
  spliced(text, spans, ({ start, end }) => '*'.repeat(end - start))

/**
 * What a value in a file is there for: the name before it, and the hosts on its line. A value inside a URL has the name
 * of that URL. A reader may put the `file`'s own name before a line.
 */
export function settingAt(
  text: string,
  { start, end }: Span,
  file: string,
  reach = REACH,
): Pick<FileCopy, 'name' | 'hosts'> {
  // Half of a host would be another host, so the reach goes on to the end of a word.
  let [from, to] = [Math.max(0, start - reach), end + reach]
  while (from > 0 && start - from < 4 * reach && IN_ADDRESS.test(text[from - 1])) from--
  while (to < text.length && to - end < 4 * reach && IN_ADDRESS.test(text[to])) to++
  const lines = text.slice(from, start).split(LINE_BREAK)
  const [after] = text.slice(end, to).split(LINE_BREAK, 1)
  const before = lines[lines.length - 1].replace(DECORATION, ' ')
  const names = before.slice(-REACH).replace(URL_OPENING, '').match(NAME) ?? []
  const last = names.findLast((name) => !NO_NAME.test(name))?.replace(/-\d+-$/, '') ?? ''
  const name = file.endsWith(last) ? '' : last
  // A value that stands alone goes on from the line before it.
  const line = `${name ? '' : (lines.at(-2) ?? '')} ${before}value${after}`
  return { name, hosts: [...new Set(hostsIn(line))] }
}
