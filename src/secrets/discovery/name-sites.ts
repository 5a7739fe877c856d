import { type FileKind, lineBefore, matchAt } from './found.js'
import { labelOf, NAME_HINT, type NameMeaning } from './names.js'
import type { ValueSpan } from './value-span.js'
import type { ValueSyntax } from './values.js'

/** A place where a credential's name stands. */
export interface NameSite {
  text: string
  name: string
  label: NameMeaning
  /** Where the name starts and ends. */
  start: number
  end: number
  /** The line up to the name. */
  before: string
  file?: FileKind
}

/** The value that one rule ties to a name, and how it is written. */
export type LinkedValue = [ValueSpan | undefined, ValueSyntax] | undefined

export const LINE_END = /[ \t]{0,80}(?:[\r\n\0]|$)| +#/y
/** A YAML block, a heredoc, an open bracket or a backslash, and the start of the next line. */
export const NEXT_LINE =
  /([|>][+-]?|<<-?[A-Z]{2,12}|[(\\[])?(?: {1,8}#[^\n]{0,80})?[ \t]{0,8}\r?\n(?:\r?\n)?[+-]?[ \t]{0,80}(?:- )?/y
/** What may precede a setting on its line: grep's file name, a line number, the mark of a list, a diff or a comment. */
export const LINE_OPENING =
  /^(?:[\w./-]{1,120}:| *\d{1,6} )?[\s+>#*-]{0,80}(?:(?:export|set|ENV|ARG|declare -x) |\/\/\S{1,120}:)?$/

export const isFlag = ({ before }: NameSite): boolean => /(?:^|[\s"'])--?$/.test(before)

const LONGEST_NAME = 80
const NAME_CHARACTER = /[\w.\u00c0-\u024f\u0400-\u04ff-]/
const NAME_REST = new RegExp(`${NAME_CHARACTER.source}{0,${LONGEST_NAME}}`, 'y')
/** Most names in a program are followed by none of these, and need no closer look. */
const MAY_HAVE_VALUE = /[\s"'’`*\\\]:=>(<,?|：&[{}%是为は]/y
/** "API key" and "access code" are names of two words. */
const QUALIFIER =
  /\b(?:api|access|auth|secret|private|public|client|licen[cs]e|signing|encryption|master|account|unlock|recovery|seed|pass|bot|refresh|session|root|unseal|page|hashed|primary|cache|mot de) $/i

/** Test runners print `PASS: name`, a shell's `PWD` is a folder, and an element's `key` tells it from its siblings. */
function isHomonym({ text, name, end, before }: NameSite): boolean {
  if (name === 'PASS') return text[end] !== '='
  if (name === 'key' || name === 'data-key') return /<[A-Za-z][^<>]* $/.test(before)
  return /^(?:OLD)?PWD$/.test(name) && text[end + 1] === '/'
}

/** Walks through a text's credential names. */
export class NameSites {
  readonly #text: string
  readonly #file: FileKind | undefined
  readonly #hints = new RegExp(NAME_HINT)
  readonly #labels = new Map<string, NameMeaning | undefined>()

  constructor(text: string, file?: FileKind) {
    this.#text = text
    this.#file = file
  }

  skipTo(at: number): void {
    this.#hints.lastIndex = Math.max(this.#hints.lastIndex, at)
  }

  next(): NameSite | undefined {
    const [text, hints] = [this.#text, this.#hints]
    for (let hint = hints.exec(text); hint; hint = hints.exec(text)) {
      hints.lastIndex += matchAt(NAME_REST, text, hints.lastIndex)?.[0].length ?? 0
      const site = matchAt(MAY_HAVE_VALUE, text, hints.lastIndex) && this.#siteAround(hint.index, hints.lastIndex)
      if (site) return site
    }
    return undefined
  }

  #siteAround(hint: number, end: number): NameSite | undefined {
    const text = this.#text
    let start = hint
    while (start > 0 && hint - start < LONGEST_NAME && NAME_CHARACTER.test(text[start - 1])) start--
    if (text[start - 1] === '\\' && /[nrt]/.test(text[start]) && start < hint) start++
    if (text[start - 1] === '%' && start + 2 <= hint && /^\d[\dA-F]/.test(text.slice(start, start + 2))) start += 2
    while (text[start] === '-' || text[start] === '.') start++
    if (text[start - 1] === ' ') start -= QUALIFIER.exec(text.slice(Math.max(0, start - 16), start))?.[0].length ?? 0
    const name = text.slice(start, end)
    if (!this.#labels.has(name)) this.#labels.set(name, labelOf(name))
    const label = this.#labels.get(name)
    if (!label) return undefined
    const site = { text, name, label, start, end, before: lineBefore(text, start), file: this.#file }
    return isHomonym(site) ? undefined : site
  }
}
