// Where a value ends. That depends on its quotes, or else on what kind of line it stands in.

import { tryParseJson } from '../../core/json.js'
import type { Span } from '../../core/span.js'
import { MAX_SECRET_LENGTH } from '../formats/format.js'
import { matchAt } from './found.js'

export interface ValueSpan extends Span {
  /** With its quoting undone. */
  value: string
  /** Past the closing quote. */
  after: number
  isQuoted: boolean
}

const UP_TO = `{1,${MAX_SECRET_LENGTH}}`
const sticky = (source: string): RegExp => new RegExp(source, 'dy')

const QUOTED = [
  String.raw`"""\s{0,80}([^"\s][^"\n]{0,${MAX_SECRET_LENGTH}})\s{0,80}"""`,
  String.raw`'''\s{0,80}([^'\s][^'\n]{0,${MAX_SECRET_LENGTH}})\s{0,80}'''`,
  String.raw`(?:R"\(|%[qQ]\(|qq?\{)([^\s(){}]${UP_TO})(?:\)"?|\})`,
  String.raw`"((?:[^"\\\n]|\\.|""(?=\w))${UP_TO})"`,
  String.raw`'((?:[^'\\\n]|''|\\'(?![\s,;)]|$)|\\)${UP_TO})'`,
  String.raw`\x60([^\x60\n]${UP_TO})\x60`,
  String.raw`\\"([^"\\\n]${UP_TO})\\"`,
  String.raw`&quot;([^&\n]${UP_TO})&quot;`,
  String.raw`“([^“”\n]{1,512})”|‘([^‘’\n]{1,512})’|«([^«»\n]{1,512})»`,
  String.raw`\*\*([^\s*]${UP_TO})\*\*`,
  String.raw`<!\[CDATA\[\s{0,80}([^\s<]${UP_TO})\s{0,80}\]\]>`,
]
/** A string may have a letter before it, as in Python, C# and T-SQL. */
const STRING = sticky(`(?:[bfruNE@$](?=["']))?(?:${QUOTED.join('|')})`)

export function quotedAt(text: string, at: number): ValueSpan | undefined {
  const match = matchAt(STRING, text, at)
  const [start, end] = match?.indices?.slice(1).find(Boolean) ?? []
  if (!match || start === undefined || end === undefined) return undefined
  const written = text.slice(start, end)
  const quote = text[start - 1]
  const unescaped = quote === '"' && written.includes('\\') ? tryParseJson(`"${written}"`) : undefined
  const value = quote === "'" ? written.replace(/['\\]'/g, "'") : String(unescaped ?? written.replaceAll('""', '"'))
  return { start, end, value, after: at + match[0].length, isQuoted: true }
}

/** The end of a variable in a process's environment, as `cat -v` and debuggers show it. */
const SHOWN_NUL = String.raw`(?:\^@|\\0{1,3})(?:[A-Z_]{2,40}=|$)`

const BARE = {
  /** The line is one setting, so only a space ends it. */
  word: sticky(String.raw`(?:(?!;[A-Za-z][\w ]{0,32}=[^=\s]|${SHOWN_NUL})[^\s\0])${UP_TO}`),
  /** To the end of the line, or to a comment. */
  line: sticky(String.raw`[^\s\0]{1,64}(?: [^\s\0#]{1,64}){1,24}(?=[ \t]{0,80}(?:[\r\n\0]| #|$))`),
  setting: sticky(String.raw`(?:(?!\\[nr"]|</)[^\s\0;"'\x60])${UP_TO}`),
  query: sticky(String.raw`[^\s\0&#"'\x60<>\\]${UP_TO}`),
  braces: sticky(String.raw`[^\s{}]{1,512}(?=\})`),
  tag: sticky(String.raw`[^\s<]${UP_TO}(?=\s{0,80}</)`),
  inline: sticky(
    String.raw`(?:(?!\\[nrt"]|${SHOWN_NUL}|\\x00|\\u0000|[&;,][\w.-]{1,32}[=:]|;[\w ]{1,32}=|</|<br|&&|\|\|)[^\s\0"'\x60│，。])${UP_TO}`,
  ),
}
export type Ending = keyof typeof BARE

const OPENERS: Record<string, string> = { ')': '(', ']': '[', '}': '{', '>': '<' }

/** Without the punctuation of the sentence or the program around it. */
function trimmed(value: string): string {
  let end = value.length
  for (; end > 0 && value.length - end < 8; end--) {
    const last = value[end - 1]
    if (!'.,;:|\\'.includes(last) && !(OPENERS[last] && !value.includes(OPENERS[last]))) break
  }
  return value.slice(0, end)
}

export function bareAt(text: string, start: number, ending: Ending): ValueSpan | undefined {
  const written = matchAt(BARE[ending], text, start)?.[0]
  const value = written && (ending === 'inline' || ending === 'query' ? trimmed(written) : written)
  return value ? { start, end: start + value.length, value, after: start + value.length, isQuoted: false } : undefined
}

export const valueAt = (text: string, at: number, ending: Ending = 'inline'): ValueSpan | undefined =>
  quotedAt(text, at) ?? bareAt(text, at, ending)
