// Secrets that only a name gives away. Each name that could be a credential's is tried against the ways in which files,
// programs and sentences tie a value to a name. Every repetition is bounded, which keeps the search linear.

import { type Candidate, type FileKind, lineBefore, matchAt } from './candidate.js'
import { candidateOf } from './labelled.js'
import { type Label, labelOf, NAME_HINT } from './names.js'
import { bareAt, quotedAt, type Value, valueAt } from './reading.js'
import { isCredential, type Syntax } from './values.js'

interface Site {
  text: string
  name: string
  label: Label
  /** Where the name starts and ends. */
  start: number
  end: number
  /** The line up to the name. */
  before: string
  file?: FileKind
}

/** A value, and how it is written. */
type Reading = [Value | undefined, Syntax] | undefined

const LONGEST_NAME = 80
const NAME_CHARACTER = /[\w.\u00c0-\u024f\u0400-\u04ff-]/
const NAME_REST = new RegExp(`${NAME_CHARACTER.source}{0,${LONGEST_NAME}}`, 'y')
/** Most names in a program are followed by none of these, and need no closer look. */
const MAY_HAVE_VALUE = /[\s"'`*\\\]:=>(<,?|：&[是为は]/y

const CLOSE = String.raw`(?:\\?["'\x60]|&quot;|\*\*)?\]?`
const TYPE = String.raw`(?:\??: ?[&\w][\w.<>[\]|&' ]{0,40}?(?= =)| string(?= =)|\[\d{0,4}\])`
const ASSIGNS = new RegExp(
  String.raw`${CLOSE}(?: \([\w -]{1,24}\)| #?\d{1,2})?${TYPE}?([ \t]{0,40})(:=|=>|\?=|<-|:-|=(?![=~])|:(?!:)|：)(?:\*\*(?= ))?([ \t]{0,40})`,
  'y',
)
/** A YAML block, an open bracket or a backslash, and the start of the next line. */
const NEXT_LINE = /([|>][+-]?|[(\\[])?[ \t]{0,8}\r?\n(?:\r?\n)?[+-]?[ \t]{0,80}(?:- )?/y
const WRAPPER =
  /(?:new )?(?:\[\]byte|(?:\w{0,16}(?:Secret\w{0,8}|String|Buffer)(?:(?:\.|::)(?:from|new|of))?)|Some)\(|[([](?=["'])/y
/** A YAML tag or anchor. */
const YAML_MARK = /(?:!!str|&\w{1,32}) /y
const LINE_END = /[ \t]{0,80}(?:[\r\n\0]|$)| +#/y
/** What may stand before a setting on its line: indentation, a list's or a diff's mark, a comment's, or grep's file name. */
const LINE_OPENING = /^(?:[\w./-]{1,120}:)?[\s+>#*-]{0,80}(?:(?:export|set|ENV|ARG|declare -x) |\/\/\S{1,120}:)?$/
const DECLARATION =
  /\b(?:let|const|var|val|final|private|public|static|readonly|pub|def|fn|func|return|local|my)\b[^=:]{0,40}$|[$@&*]$/

function assigned({ text, name, label, end, before, file }: Site): Reading {
  const match = matchAt(ASSIGNS, text, end)
  if (!match) return undefined
  const [whole, spaceBefore, sign, spaceAfter] = match
  let at = end + whole.length
  if (sign === ':-') return before.endsWith('${') ? [bareAt(text, at, 'braces'), 'variable'] : undefined
  at += matchAt(YAML_MARK, text, at)?.[0].length ?? 0
  const isTight = sign === '=' && !spaceBefore && !spaceAfter
  const isUpper = /^[A-Z_][A-Z\d_]*$/.test(name)
  const nextLine = matchAt(NEXT_LINE, text, at)
  if (nextLine) {
    if (isTight && !nextLine[1]) return undefined
    at += nextLine[0].length
    const value = valueAt(text, at, 'word')
    if (value?.isQuoted) return /^\s*:/.test(text.slice(value.after, value.after + 2)) ? undefined : [value, 'quoted']
    if (!value || !matchAt(LINE_END, text, value.after) || /[:,;]$|^[\w.-]+=[^=]/.test(value.value)) return undefined
    return [value, /[|>]/.test(nextLine[1] ?? '') ? 'bare' : 'code']
  }
  const quoted = quotedAt(text, at + (matchAt(WRAPPER, text, at)?.[0].length ?? 0))
  // In `"password: " + name + "!"`, the quote closes a string.
  if (quoted && /^[\s,)]/.test(quoted.value)) return undefined
  if (isTight && text[at] === '`') return undefined
  if (quoted) return [quoted, isTight && isUpper && file !== 'source' ? 'variable' : 'quoted']

  if (isTight && /[?&]$/.test(before)) return [bareAt(text, at, 'query'), 'bare']
  if (isTight && /=[^;]*; ?(?:\w+ )?$/.test(before)) {
    return [text[at] === '{' ? bareAt(text, at + 1, 'braces') : bareAt(text, at, 'setting'), 'bare']
  }
  const opensLine = LINE_OPENING.test(before)
  const isFlag = text[end - name.length - 1] === '-' && /(?:^|\s)--?$/.test(before)
  const word = opensLine && !isFlag ? bareAt(text, at, 'word') : undefined
  if (word && isTight && isUpper)
    return [before.includes('export') ? bareAt(text, at, /;$/.test(word.value) ? 'setting' : 'word') : word, 'variable']
  const isProgram = file === 'source' || /^(?:self|this|cls)\./.test(name) || sign === ':=' || DECLARATION.test(before)
  const plain = file === 'config' && label.strength === 'sure' ? 'quoted' : 'bare'
  if (
    word &&
    !isProgram &&
    matchAt(LINE_END, text, word.after) &&
    !/[,;]$/.test(word.value) &&
    !/^[A-Z][a-z]+$/.test(name)
  ) {
    // A bracket that closes a call of several lines is no part of a value.
    return [
      word,
      /^[a-z_]\w*\)+$/i.test(word.value) && sign === '=' && file !== 'config'
        ? 'code'
        : plain === 'quoted' && !/[.(]/.test(word.value)
          ? plain
          : 'bare',
    ]
  }
  const phrase = word && !isProgram && label.kind !== 'key' ? bareAt(text, at, 'line') : undefined
  if (phrase && isCredential(phrase.value, label, 'bare')) return [phrase, 'bare']
  const value = bareAt(text, at, 'inline')
  if (!value) return undefined
  if (isTight && (isUpper || isFlag)) return [value, /[(,] ?$/.test(before) ? 'bare' : 'variable']
  const isListed = /[({,] ?$/.test(before) || /[,;)}]/.test(text.charAt(value.after))
  // After a colon, more words make it a sentence.
  return [value, isProgram || isListed ? 'code' : matchAt(MORE_WORDS, text, value.after) ? 'beside' : 'bare']
}
const MORE_WORDS = / [a-z|&]+[ .,]/iy

const NAME_FIELD = /(?:name|key|variable|id)(?:\\?["'])?\s?[:=>]\s{0,8}(?:\\?["'])?[\w/.:-]{0,80}$/i
/** From a name to the `value` field of the same record, past at most a few other fields. */
const TO_VALUE_FIELD =
  /(?:(?!\}|\/>|\n\s*- |\n\n|\b(?:name|key)["']?\s?[:=])[\s\S]){1,200}?(?:(?:\b|Parameter)(?:value|default)(?:\\?["'])?\s{0,8}[:=>]|<string>)[ \t]{0,8}/iy
const VALUE_FIELD_BEFORE = /\bvalue["']?\s?[:=]\s?(?=[^{}<>]{1,200}$)(?![\s\S]*\n\s*- )/i

/** The name is itself a value, as in `name: DB_PASSWORD`, and another field holds the secret. */
function paired({ text, start, end, before, file }: Site): Reading {
  if (!NAME_FIELD.test(before) && !/\bvariable "$/.test(before)) return undefined
  const ahead = matchAt(TO_VALUE_FIELD, text, end)
  const from = Math.max(0, start - 240)
  const behind = ahead ? null : VALUE_FIELD_BEFORE.exec(text.slice(from, start))
  const at = ahead ? end + ahead[0].length : behind && from + behind.index + behind[0].length
  if (!at) return undefined
  const block = matchAt(NEXT_LINE, text, at)
  const value = valueAt(
    text,
    at + (block?.[1] ? block[0].length : 0),
    text[at - 1] === '>' ? 'tag' : /\n/.test(ahead?.[0] ?? '') ? 'word' : 'inline',
  )
  return [value, value?.isQuoted ? 'quoted' : file === 'source' || value?.value.endsWith(',') ? 'code' : 'bare']
}

const TAG_END = /["']?(?: [\w:-]{1,24}="[^"<>]{0,64}"){0,3}>\s{0,80}/y

function tagged({ text, end, before }: Site): Reading {
  const match = /<(?:\w+:)?$|<\w+ [^<>]*["']$/.test(before) && matchAt(TAG_END, text, end)
  return match ? [valueAt(text, end + match[0].length, 'tag'), 'quoted'] : undefined
}

/** `define('NAME', …)`, `getenv('NAME', …)`, `env.NAME ?? …` and `setPassword(…)`. */
const ARGUMENT = /["']\s?,\s{0,40}|(?:["'][)\]])? (?:\|\||\?\?|\?:|or) |\(/y

function argument({ text, name, end, before }: Site): Reading {
  const link = matchAt(ARGUMENT, text, end)?.[0]
  if (!link || (link.includes(',') && !/\w\(\s{0,4}["']$/.test(before))) return undefined
  if (link === '(' && !/(?:^|\.)(?:set|with)[A-Z_]/i.test(name) && !/\.[a-z]\w*$/.test(before.slice(-1) + name))
    return undefined
  return [quotedAt(text, end + link.length), link !== '(' && /[A-Z]{3}/.test(name) ? 'quoted' : 'beside']
}

const SAYS =
  / is generated for \S{1,48}: |[*"'`]{0,2}(?:,? which| (?:for|to|of|on) [^\n:=]{1,48}?)? (?:(?:is|ist|lautet|es|est|é)(?: now| still)?|(?:was|has been) (?:set|changed|reset) to)(?::\s{1,4}| )| (?:for|to|of) [^\n:=]{1,48}?: |[是为は] ?/y
const CLAUSE_END = /[.,;!)]|[ \t]{0,16}(?:[\r\n#(]|$)| (?:and|but|or) /y

function said({ text, end }: Site): Reading {
  const link = matchAt(SAYS, text, end)?.[0]
  const value = link ? valueAt(text, end + link.length) : undefined
  if (!link || !value) return undefined
  // "Password for ann: …" is a prompt, and whatever follows may be the next output.
  if (/: $/.test(link) && !/ (?:is|to): $/.test(link)) return [value, 'beside']
  // A plain word with more words after it is part of a sentence.
  const isMidSentence =
    !value.isQuoted && /^[A-Z]?[a-z]+(?:-[a-z]+)?$/.test(value.value) && !matchAt(CLAUSE_END, text, value.after)
  return isMidSentence ? undefined : [value, 'prose']
}

const GAP = /[*`"']{0,2}(?:[ \t]{0,80}[|│][ \t]{0,80}|[ \t]{1,80}(?:(?:[-–—→]|->|to|--body|--value) )?)/y

function beside({ text, name, label, end, before, file }: Site): Reading {
  const gap = matchAt(GAP, text, end)?.[0]
  if (!gap) return undefined
  const word = bareAt(text, end + gap.length, 'word')
  const isWholeLine =
    LINE_OPENING.test(before) && word && matchAt(LINE_END, text, word.after) && !/[.,;]$/.test(word.value)
  const value = valueAt(text, end + gap.length, isWholeLine ? 'word' : 'inline')
  const isFlag = gap === ' ' && /(?:^|\s)--?$/.test(before) && !value?.value.startsWith('-')
  const isNetrc = name === 'password' && (/\blogin \S+\s+$/.test(before) || (file === 'config' && isWholeLine))
  const isSql = name === 'PASSWORD' && value?.isQuoted
  return [
    value,
    label.strength === 'sure' && (isFlag || isNetrc || isSql) ? (value?.isQuoted ? 'quoted' : 'bare') : 'beside',
  ]
}

/** Further values of the same length, as in `the password is A or B`. */
function alternativesAfter(text: string, first: Value, secret: Candidate): Candidate[] {
  const others: Candidate[] = []
  for (let last: Value | undefined = first; text.startsWith(' or ', last.after); ) {
    last = valueAt(text, last.after + ' or '.length)
    if (last?.value.length !== first.value.length) break
    others.push({ ...secret, start: last.start, end: last.end, value: last.value })
  }
  return others
}

function siteAt(
  text: string,
  hint: RegExpExecArray,
  end: number,
  labels: Map<string, Label | undefined>,
): Site | undefined {
  let start = hint.index
  while (start > 0 && hint.index - start < LONGEST_NAME && NAME_CHARACTER.test(text[start - 1])) start--
  if (text[start - 1] === '\\' && /[nrt]/.test(text[start]) && start < hint.index) start++
  while (text[start] === '-' || text[start] === '.') start++
  const name = text.slice(start, end)
  // "API key" and "access code" are names of two words.
  const previous = text[start - 1] === ' ' ? QUALIFIER.exec(text.slice(Math.max(0, start - 16), start))?.[0] : ''
  const fullName = (previous ?? '') + name
  if (!labels.has(fullName)) labels.set(fullName, labelOf(fullName))
  const label = labels.get(fullName)
  if (!label) return undefined
  const before = lineBefore(text, start - (previous?.length ?? 0))
  return { text, name: fullName, label, start, end, before }
}
const QUALIFIER =
  /\b(?:api|access|auth|secret|private|public|client|licen[cs]e|signing|encryption|master|account|unlock|recovery|seed|pass|bot|refresh|session|root|unseal|page|hashed|primary|cache|mot de) $/i

/** Values that a name shows to be secret, in the order of their names. */
export function namedValues(text: string, file?: FileKind): Candidate[] {
  const found: Candidate[] = []
  const labels = new Map<string, Label | undefined>()
  const hints = new RegExp(NAME_HINT)
  for (let hint = hints.exec(text); hint; hint = hints.exec(text)) {
    const end = hints.lastIndex + (matchAt(NAME_REST, text, hints.lastIndex)?.[0].length ?? 0)
    hints.lastIndex = end
    const named = matchAt(MAY_HAVE_VALUE, text, end) && siteAt(text, hint, end, labels)
    // Test runners print `PASS: name`, and a shell's `PWD` is a folder.
    if (
      !named ||
      (named.name === 'PASS' && text[end] !== '=') ||
      (/^(?:OLD)?PWD$/.test(named.name) && text[end + 1] === '/')
    )
      continue
    const site = { ...named, file }
    for (const read of [assigned, paired, tagged, argument, said, beside]) {
      const [value, syntax] = read(site) ?? []
      const secret = syntax && candidateOf(value, site.label, syntax, site.name)
      // A long value that is none is not searched again from each name inside it.
      if (value && !value.isQuoted && value.end - value.start > 256) hints.lastIndex = Math.max(end, value.end)
      if (!value || !secret) continue
      found.push(secret, ...alternativesAfter(text, value, secret).slice(0, 64))
      hints.lastIndex = Math.max(end, found[found.length - 1].end)
      break
    }
  }
  return found
}
