import type { FileCopy } from '../../core/detector.js'
import type { Span } from '../../core/span.js'
import { hostsIn } from '../destinations.js'

/** How far along a line a host can be and still be taken to get the value. */
export const REACH = 256
const LINE_BREAK = /[\r\n]|\\+[rn]/
const DECORATION = /(?:\p{Cc}|\\u001b)\[[\d;]*m|\\+t/gu
const URL_OPENING = /[a-z][a-z\d+.:-]*:\/\/[^\s"']*$/i
const NAME = /[\p{L}\p{N}_][\p{L}\p{N}_.-]*/gu
/** Line numbers, and what makes a string raw or bytes. */
const NO_NAME = /^(?:L?[\d.-]+|[bfru])$/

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
  const lines = text.slice(Math.max(0, start - reach), start).split(LINE_BREAK)
  const [after] = text.slice(end, end + reach).split(LINE_BREAK, 1)
  const before = lines[lines.length - 1].replace(DECORATION, ' ')
  const names = before.replace(/\S{0,256}$/, (word) => word.replace(URL_OPENING, '')).match(NAME) ?? []
  const last = names.findLast((name) => !NO_NAME.test(name))?.replace(/-\d+-$/, '') ?? ''
  const name = file.endsWith(last) ? '' : last
  // A value that stands alone goes on from the line before it.
  const line = `${name ? '' : (lines.at(-2) ?? '')} ${before}value${after}`
  return { name, hosts: [...new Set(hostsIn(line))] }
}
