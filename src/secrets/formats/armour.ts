import { BASE64, tile } from './alphabets.js'
import type { Field } from './format.js'

/** Base64 between BEGIN and END lines. Line breaks may be of any kind, indented, or written out as `\n`. */
export interface Armoured {
  /** Without line breaks or padding. */
  base64: string
  /** Where each line's Base64 starts and ends in the token. */
  lines: [number, number][]
}

const DASHES = '-'.repeat(5)
export const armourLine = (edge: 'BEGIN' | 'END', label: string): string => `${DASHES}${edge} ${label}${DASHES}`

const BREAK = String.raw`(?:\s|\\[nr]){1,80}`
const HEADER = String.raw`${BREAK}(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{1,120}`
const OPENING = `-{5}BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-{5}(?:${HEADER}){0,4}`
const CLOSING = '-{5}END [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-{5}'

/** Sticky. The body holds no dash, so a BEGIN line with no END costs only the text up to the next one. */
export const ARMOURED_KEY = new RegExp(String.raw`${OPENING}[\w+/=\s\\]{32,16000}${CLOSING}`, 'y')
const WHOLE_OR_CUT_OFF = new RegExp(String.raw`^(${OPENING})([\w+/=\s\\]{32,16000})(?:${CLOSING}\s*)?$`)

/** The key may be cut off before its END line. */
export function readArmour(token: string): Armoured | undefined {
  const [, opening, body] = WHOLE_OR_CUT_OFF.exec(token) ?? []
  if (!body) return undefined
  const runs = [...body.replace(/\\[nr]/g, '  ').matchAll(/[A-Za-z\d+/]+/g)]
  return {
    base64: runs.map(([run]) => run).join(''),
    lines: runs.map(({ 0: run, index }) => [opening.length + index, opening.length + index + run.length]),
  }
}

export const contentOf = (token: string): Buffer => Buffer.from(readArmour(token)?.base64 ?? '', 'base64')

/** `from` and `to` are the secret bytes of the decoded content. A character that holds any secret bit is secret. */
export function armouredFields(token: string, { lines }: Armoured, from: number, to: number): Field[] {
  const fields: Field[] = []
  let seen = 0
  for (const [lineStart, lineEnd] of lines) {
    const start = lineStart + Math.max(0, Math.floor((from * 4) / 3) - seen)
    const end = Math.min(lineEnd, lineStart + Math.ceil((to * 4) / 3) - seen)
    if (start < end) fields.push({ start, end, kind: 'random', alphabet: BASE64 })
    seen += lineEnd - lineStart
  }
  return tile(token.length, fields)
}

/** The same armour and line breaks around other content of the same size. */
export function refill(token: string, { lines }: Armoured, content: Buffer): string {
  const base64 = content.toString('base64')
  let [text, used] = ['', 0]
  for (const [start, end] of lines) {
    text += token.slice(text.length, start) + base64.slice(used, used + end - start)
    used += end - start
  }
  return text + token.slice(text.length)
}

export function armour(label: string, content: Buffer, width: number): string {
  const lines = content.toString('base64').match(new RegExp(`.{1,${width}}`, 'g')) ?? []
  return [armourLine('BEGIN', label), ...lines, armourLine('END', label)].join('\n')
}
