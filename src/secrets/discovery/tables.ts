// Files in which a value's place says that it is a secret.

import { type FileKind, type FoundSecret, matchAt } from './found.js'
import { KEY, PASSWORD, secretOf } from './labelled.js'
import { labelOf } from './names.js'
import { quotedAt, type ValueSpan } from './value-span.js'

const spanOf = (start: number, value: string): ValueSpan => {
  const end = start + value.length
  return { start, end, value, after: end, isQuoted: true }
}

/** `host:port:database:user:password`, in which a backslash escapes a colon. */
const PGPASS =
  /^[+-]?([a-z*/][\w./*-]{0,128}|[\d.]{7,15}):(\d{2,5}|\*):[a-z*][\w*-]{0,64}:[a-z*][\w.@*-]{0,64}:(\S{4,256})$/gim

function pgpass(text: string, file?: FileKind): (FoundSecret | undefined)[] {
  return [...text.matchAll(PGPASS)].map(({ 0: line, 2: port, 3: written, index }) => {
    const isSure = file === 'pgpass' || /^(?:\*|[56]43\d|\d543\d|26257)$/.test(port)
    const value = {
      ...spanOf(index + line.length - written.length, written),
      value: written.replace(/\\([:\\])/g, '$1'),
    }
    return secretOf(value, PASSWORD, isSure ? 'variable' : 'beside', 'pgpass')
  })
}

/** A server, then `user:password`, as in Postfix's `sasl_passwd` and Bundler's config. */
const SERVER_LOGIN =
  /^(?:\[[\w.-]{1,128}\](?::\d{1,5})?[ \t]{1,40}|BUNDLE_\w{1,128}: "?)[\w.@+-]{1,128}:(\S{4,256}?)(?="?$)/gm

function serverLogins(text: string): (FoundSecret | undefined)[] {
  return [...text.matchAll(SERVER_LOGIN)].map(({ 0: line, 1: value, index }) =>
    secretOf(spanOf(index + line.length - value.length, value), PASSWORD, 'beside'),
  )
}

/** The private members of a JSON Web Key. */
const PRIVATE_MEMBER = /\b(k|d[pq]?|p|qi?)["']?: ?["']([\w-]{22,4096})/g

function webKeys(text: string): (FoundSecret | undefined)[] {
  return [...(/\bkty["']?:/.test(text) ? text.matchAll(PRIVATE_MEMBER) : [])].map(
    ({ 0: member, 1: name, 2: value, index }) =>
      secretOf(spanOf(index + member.length - value.length, value), KEY, 'beside', `JWK ${name}`),
  )
}

const COLUMN_HINT = /password|passwd|secret|token|api[ _]?key/gi
const HEADING = /^[\w .-]{0,40}$/
const LINE = /[^\r\n]{0,4096}(?:\r?\n|$)/y
const LONGEST_HEADER = 400

function cellsOf(line: string, start: number, delimiter: string): ValueSpan[] {
  const cell =
    delimiter === '  ' ? /\S+(?: \S+)*/g : new RegExp(`(?<=^|[${delimiter}])(?: *"[^"]*"|[^${delimiter}]*)`, 'g')
  return [...line.matchAll(cell)].map(({ 0: written, index }) => {
    const value = written.trim().replace(/^(["`])(.*)\1$/, '$2')
    return spanOf(start + index + written.indexOf(value), value)
  })
}

/** CSV, and the tables that Markdown, SQL clients and command lines print, under a heading such as `password`. */
function columns(text: string): (FoundSecret | undefined)[] {
  const found: (FoundSecret | undefined)[] = []
  const hints = new RegExp(COLUMN_HINT)
  for (let hint = hints.exec(text); hint; hint = hints.exec(text)) {
    const from = Math.max(0, hint.index - LONGEST_HEADER)
    let at = from + text.slice(from, hint.index).lastIndexOf('\n') + 1
    const header = matchAt(LINE, text, at)?.[0]
    hints.lastIndex = Math.max(hints.lastIndex, at + (header?.length ?? 4096))
    if (!header || header.length > LONGEST_HEADER || /[=(:{]|[,;]\s*$/.test(header)) continue
    const delimiter = ['|', '│', '\t', ',', ';', '  '].find((each) => header.trim().includes(each))
    const names = delimiter
      ? cellsOf(header.replace(/[\r\n]+$/, ''), at, delimiter).map(({ value }) => value.replace('\ufeff', ''))
      : []
    if (!delimiter || names.length < 2 || !names.every((name) => HEADING.test(name) && !/\d{2}|\d[a-z]/i.test(name)))
      continue
    const labels = names.map(labelOf)
    if (!labels.some(Boolean)) continue
    for (at += header.length; at < text.length; ) {
      const line = matchAt(LINE, text, at)?.[0] ?? ''
      const cells = cellsOf(line.replace(/[\r\n]+$/, ''), at, delimiter)
      const isRule = /^[-+=|:─┼├┤ ]{3,}\s*$/.test(line)
      if (!isRule && cells.length !== names.length) break
      const syntax = delimiter === ',' && !header.includes(', ') ? 'bare' : 'beside'
      for (const [column, label] of labels.entries()) {
        if (label && !isRule) found.push(secretOf(cells[column], label, syntax, names[column]))
      }
      at += line.length
      hints.lastIndex = at
    }
  }
  return found
}

const INSERT = /\bINSERT INTO [\w.`"]{1,80} ?\(([\w `",]{1,400})\)\s{0,40}VALUES/gi
const SQL_ROW = /,?\s{0,40}\(((?:'[^'\n]{0,512}'|[^'()]|\(\)){1,400})\)/y
const SQL_CELL = /(?:'[^']*'|[^',])+/g

function insertedRows(text: string): (FoundSecret | undefined)[] {
  const found: (FoundSecret | undefined)[] = []
  for (const { 0: opening, 1: listed, index } of text.matchAll(INSERT)) {
    const names = listed.split(',').map((name) => name.replace(/[ `"]/g, ''))
    const labels = names.map(labelOf)
    if (!labels.some(Boolean)) continue
    for (
      let row = matchAt(SQL_ROW, text, index + opening.length);
      row;
      row = matchAt(SQL_ROW, text, row.index + row[0].length)
    ) {
      const start = row.index + row[0].indexOf('(') + 1
      for (const [column, cell] of [...row[1].matchAll(SQL_CELL)].entries()) {
        const [label, quote] = [labels[column], cell[0].search(/(?<=^\s*)'/)]
        if (label && quote >= 0)
          found.push(secretOf(quotedAt(text, start + cell.index + quote), label, 'quoted', names[column]))
      }
    }
  }
  return found
}

/** A file that holds one secret and nothing else, such as `/run/secrets/db_password`. */
function wholeFile(text: string): FoundSecret | undefined {
  const value = text.trim()
  return /\s|^\w+=[^=]/.test(value) ? undefined : secretOf(spanOf(text.indexOf(value), value), PASSWORD, 'quoted')
}

export function placedValues(text: string, file?: FileKind): FoundSecret[] {
  const found = [
    pgpass(text, file),
    serverLogins(text),
    webKeys(text),
    columns(text),
    insertedRows(text),
    file === 'secret' ? [wholeFile(text)] : [],
  ]
  return found.flat().filter((secret) => secret !== undefined)
}
