// Secrets that only a name gives away. Each name that could be a credential's is tried against the ways in which files,
// programs and sentences tie a value to a name. Every repetition is bounded, which keeps the search linear.

import { assigned } from './assignments.js'
import { type FileKind, type FoundSecret, matchAt } from './found.js'
import { secretOf } from './labelled.js'
import { isFlag, LINE_END, LINE_OPENING, type LinkedValue, type NameSite, NameSites, NEXT_LINE } from './name-sites.js'
import { inRow, onLineBelow, pastSyntax } from './nearby.js'
import { bareAt, quotedAt, type ValueSpan, valueAt } from './value-span.js'

const NAME_FIELD =
  /(?:name|key|variable|id|field|label)(?:\\?["'])?\s{0,8}[:=>]\s{0,8}(?:\\?["'])?[\w/.:-]{0,80}$|\bvariable "$/i
/** The name opens a record of its own. */
const OPENS_RECORD = /["']?: ?(?:\{|\r?\n\s{1,40}value:)/y
/** From a name to the `value` field of the same record, past at most a few other fields. */
const TO_VALUE_FIELD =
  /(?:(?!\}|\/>|\n\s{0,40}- |\n\n|\b(?:name|key)["']?\s?[:=]).){1,200}?(?:(?:\b|Parameter|Default)(?:value|default)(?:\\?["'])?\s{0,8}[:=>]|<string>)[ \t]{0,8}/isy
const VALUE_FIELD_BEFORE = /\bvalue["']?\s?[:=]\s?(?=[^{}<>]{1,200}$)(?!.*\n *- )/is

/** Another field of the same record holds the secret, as after `name: DB_PASSWORD`. */
function paired({ text, start, end, before, file }: NameSite): LinkedValue {
  const isField = NAME_FIELD.test(before)
  if (!isField && !matchAt(OPENS_RECORD, text, end)) return undefined
  const ahead = matchAt(TO_VALUE_FIELD, text, end)?.[0]
  const from = Math.max(0, start - 240)
  const behind = isField && !ahead ? VALUE_FIELD_BEFORE.exec(text.slice(from, start)) : null
  const at = ahead ? end + ahead.length : behind && from + behind.index + behind[0].length
  if (!at) return undefined
  const [gap = '', block] = matchAt(NEXT_LINE, text, at) ?? []
  const ending = text[at - 1] === '>' ? 'tag' : ahead?.includes('\n') ? 'word' : 'inline'
  const value = valueAt(text, at + (block ? gap.length : 0), ending)
  if (value?.isQuoted) return [value, 'quoted']
  return [value, file === 'source' || value?.value.endsWith(',') ? 'code' : 'bare']
}

const TAG_END = /["']?(?: [\w:-]{1,24}="[^"<>]{0,64}"){0,3}>\s{0,80}/y

function tagged({ text, end, before }: NameSite): LinkedValue {
  const match = /<(?:\w+:)?$|<\w+ [^<>]*["']$/.test(before) && matchAt(TAG_END, text, end)
  return match ? [valueAt(text, end + match[0].length, 'tag'), 'quoted'] : undefined
}

const TO_ARGUMENT = /["']?\s?,\s{0,40}|["']\)\.(?:send_?[kK]eys|fill|type)\(|(?:["'][)\]])? (?:\|\||\?\?|\?:|or) |\(/y

/** The name is a call's first or second argument, as a string or a Ruby symbol. */
const OPENS_ARGUMENTS = /\(\s{0,4}(?:["']\w+["'], ?)?["']#?$|\w[ (]:$/

/** `define('NAME', …)`, `['--password', …]`, `env.NAME ?? …` and `setPassword(…)`. */
function argument(site: NameSite): LinkedValue {
  const { text, name, end, before } = site
  const link = matchAt(TO_ARGUMENT, text, end)?.[0]
  if (!link) return undefined
  if (link.includes(',') && !isFlag(site) && !OPENS_ARGUMENTS.test(before)) return undefined
  if (link === '(' && !/^.?(?:set|with)[A-Z_]|\.[a-z]\w*$/i.test(before.slice(-1) + name)) return undefined
  return [quotedAt(text, end + link.length), link !== '(' && /[A-Z]{3}/.test(name) ? 'quoted' : 'beside']
}

const SAYS =
  /[*"'`]{0,2}(?:,? which| (?:for|to|of|on) [^\n:=]{1,48}?)? (?:(?:is|ist|lautet|es|est|é)(?: now| still)?|(?:was|has been) (?:set|changed|reset) to)(?::\s{1,4}| )|['’]s |[是为は] ?/y
const PROMPTS = /(?: is generated)? (?:for|to|of|FOR) [^\n=]{1,64}?(?::| =) /y
const CLAUSE_END = /[.,;!)]|[ \t]{0,16}(?:[\r\n#(]|$)| (?:and|but|or) /y

/** "The password is …". */
function said({ text, end }: NameSite): LinkedValue {
  const link = matchAt(SAYS, text, end)?.[0]
  const value = link ? valueAt(text, end + link.length) : undefined
  // A plain word with more words after it is part of a sentence.
  const isWord = value && !value.isQuoted && /^[A-Z]?[a-z]+(?:-[a-z]+)?$/.test(value.value)
  if (isWord && !matchAt(CLAUSE_END, text, value.after)) return undefined
  // As often, `'s` marks what belongs to the password.
  return [value, /^['’]s/.test(link ?? '') ? 'nearby' : 'prose']
}

/** "Password for ann: …", after which may come the answer or the next output. */
function prompted({ text, end }: NameSite): LinkedValue {
  const link = matchAt(PROMPTS, text, end)?.[0]
  return link ? [valueAt(text, end + link.length), 'beside'] : undefined
}

const GAP =
  /[*`"']{0,2}(?:[ \t]{0,80}[|│][ \t]{0,80}|[ \t]{1,80}(?:(?:[-–—→]|->|\.{3,60}|to|--body|--value) )?)|<\/t[dh]>\s{0,40}<td>(?:<code>)?/y
/** A name that is alone on its line, or is the first of two columns. */
const TO_NEXT_ITEM = /\r?\n[ \t]{0,40}(?:- )?|,/y

/** Only space, or a table's rule, lies between the name and the value. */
function beside(site: NameSite): LinkedValue {
  const { text, name, label, end, before, file } = site
  const opensLine = LINE_OPENING.test(before)
  const gap = matchAt(GAP, text, end)?.[0] ?? (opensLine && matchAt(TO_NEXT_ITEM, text, end)?.[0])
  if (!gap) return undefined
  const word = opensLine ? bareAt(text, end + gap.length, 'word') : undefined
  const endsLine = word && matchAt(LINE_END, text, word.after) && !/[.,;]$/.test(word.value)
  if (/[\n,]/.test(gap) && (!endsLine || /[=:(]./.test(word.value.replace(/=+$/, '')))) return undefined
  const value = valueAt(text, end + gap.length, endsLine ? 'word' : 'inline')
  const isArgument = gap === ' ' && isFlag(site) && !value?.value.startsWith('-')
  const isNetrc = name === 'password' && (/\blogin \S+\s+$/.test(before) || (file === 'config' && endsLine))
  const isSql = name === 'PASSWORD' && value?.isQuoted
  if (label.strength === 'sure' && (isArgument || isNetrc || isSql)) return [value, value?.isQuoted ? 'quoted' : 'bare']
  // A sentence may name a standard or a product here, so a plain word and a number are not enough.
  return !endsLine && gap === ' ' && /^[a-z]+\d+$/.test(value?.value ?? '') && !/(?:with|and|using) $/.test(before)
    ? undefined
    : [value, 'beside']
}

const TO_ALTERNATIVE = / or | -> /y
const TO_LIST_ITEM = /,\s{0,40}|\r?\n {0,40}- /y

/** Further values of the same length: `A or B`, a change from one to another, and the rest of a list. */
function othersAfter({ text, name }: NameSite, first: ValueSpan, secret: FoundSecret): FoundSecret[] {
  const others: FoundSecret[] = []
  const separator = /s$/i.test(name) && !/pass$/i.test(name) ? TO_LIST_ITEM : TO_ALTERNATIVE
  for (let last: ValueSpan | undefined = first; ; ) {
    const gap: string | undefined = matchAt(separator, text, last.after)?.[0]
    last = gap ? valueAt(text, last.after + gap.length) : undefined
    if (last?.value.length !== first.value.length) return others
    others.push({ ...secret, start: last.start, end: last.end, value: last.value })
  }
}

const RULES = [assigned, paired, tagged, argument, said, prompted, beside, pastSyntax, inRow, onLineBelow]
/** A longer value that is no secret is not searched again from each name inside it. */
const LONGEST_REREAD = 256

/** Values that a name shows to be secret, in the order of their names. */
export function namedValues(text: string, file?: FileKind): FoundSecret[] {
  const found: FoundSecret[] = []
  const sites = new NameSites(text, file)
  for (let site = sites.next(); site; site = sites.next()) {
    for (const rule of RULES) {
      const [value, syntax] = rule(site) ?? []
      if (!value || !syntax) continue
      if (!value.isQuoted && value.value.length > LONGEST_REREAD) sites.skipTo(value.end)
      const secret = secretOf(value, site.label, syntax, site.name)
      if (!secret) continue
      for (const each of [secret, ...othersAfter(site, value, secret)]) found.push(each)
      sites.skipTo(found[found.length - 1].end)
      break
    }
  }
  return found
}
