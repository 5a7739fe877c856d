// The ways to tie a value to a name have no end. Where no rule knows the syntax, a value still counts if it is the first
// thing of any meaning after a sure name, and could hardly be anything but a credential.

import { matchAt } from './found.js'
import { LINE_END, type LinkedValue, type NameSite } from './name-sites.js'
import { bareAt, valueAt } from './value-span.js'
import { isScrambled } from './values.js'

/** Punctuation, a number, a tag, a call that opens, a type with its size, or a word for a value's place. */
const SYNTAX =
  /(?:[ \t"'`\\()[\]{}<>=:,;|!/*]|\r?\n(?= {1,40}\w+\(|\s{0,40}<)|%[23][\dA-F]|(?:\d{1,4}|REG_SZ|const|unsafe|value|[a-z](?=:\d))\b|(?<=<\/?)\w{1,16}(?=>)|(?:new )?[.\w]{1,40}(?=\())/iy
const MOST_PIECES = 16
/** Letters of both cases and digits, so no hash, UUID or plain name. It is no key of a record either. */
const GENERATED =
  /(?=\w{0,40}[a-z])(?=\w{0,40}[A-Z])(?=\w{0,40}\d)[\w!#$*+/^~-]{12,512}={0,2}(?=[\s\\"'`)\]}<>,;|%]|$)(?!["']?:)/y

/** `password = Sensitive("X")`, `DECLARE @password CHAR(20) = 'X'` and the like. */
export function pastSyntax({ text, end, before, label }: NameSite): LinkedValue {
  // A function, such as `getSecret`, takes an id. C++ declares a string in the same way.
  if (label.strength !== 'sure' || (text[end] === '(' && !before.endsWith('string '))) return undefined
  for (let [at, pieces] = [end, 0]; pieces < MOST_PIECES; pieces++) {
    const value = pieces > 0 ? matchAt(GENERATED, text, at)?.[0] : undefined
    if (value) return [{ start: at, end: at + value.length, after: at + value.length, value, isQuoted: true }, 'nearby']
    const piece = matchAt(SYNTAX, text, at)
    if (!piece) return undefined
    at += piece[0].length
  }
  return undefined
}

const TO_LAST_CELL = /[*`]{0,2} {0,80}\|[^|\n]{1,160}\| {0,80}/y

/** A table's row that describes a setting before it gives its value. */
export function inRow({ text, end, before, label }: NameSite): LinkedValue {
  const link = label.strength === 'sure' && /^\| {0,8}[*`]{0,2}$/.test(before) && matchAt(TO_LAST_CELL, text, end)
  return link ? [valueAt(text, end + link[0].length), 'nearby'] : undefined
}

/** A command that prints, after its prompt. */
const PRINTS =
  /^(?:\S{0,80}[$#%>] |\+ )(?:sudo )?(?:echo|printenv|cat|\S+ (?:\S+ ){0,3}(?:get|read|show|output|auth))\b/
const COMMAND_REST = /(?![^\n]{0,160}(?:sum|sha\d|hash|dgst|uuid))[^\n]{0,160}\n/y
const ANNOUNCEMENT_REST = / (?:for|to) [^\n.=]{1,120}:\r?\n(?:\r?\n)? {0,40}/y

/** The line asks for the credential or announces it, and the next holds one word. */
export function onLineBelow({ text, end, before, label }: NameSite): LinkedValue {
  const isCommand = PRINTS.test(before)
  if (label.strength === 'vague' || (!isCommand && (label.strength !== 'sure' || !/^[a-z ]*$/i.test(before))))
    return undefined
  const link = matchAt(isCommand ? COMMAND_REST : ANNOUNCEMENT_REST, text, end)
  const word = link ? bareAt(text, end + link[0].length, 'word') : undefined
  if (!word || !matchAt(LINE_END, text, word.after) || /^[\w.-]+[=:(][^=]/.test(word.value)) return undefined
  // What a program prints of a secret may be its id.
  return [word, isCommand && /\b(?:echo|printenv|cat) /.test(before) && isScrambled(word.value) ? 'beside' : 'nearby']
}
