import { parseDocument, visit } from 'yaml'
import { isRecord, range } from '../../core/collections.js'
import { nestsTooDeep, tryParseJson } from '../../core/json.js'

/** A small model loses an instruction in more text than this. */
const LONGEST = 400
/** YAML's parser is too slow for the event loop beyond this. */
const LONGEST_YAML = 2 ** 17
const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/gs
const UNSPACED_SCRIPTS = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}\p{Script=Khmer}]/gu

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  if (Array.isArray(value)) return value.flatMap(stringsIn)
  return isRecord(value) ? Object.entries(value).flat().flatMap(stringsIn) : []
}

function jsonStrings(text: string): string[] | undefined {
  const value = tryParseJson(text)
  return value === undefined || nestsTooDeep(value) ? undefined : stringsIn(value)
}

/** Python's way to print a dict or a list. Words outside the quotes mean that the quotes do not pair up. */
function reprStrings(text: string): string[] | undefined {
  if (!/^\s*[[{(]/.test(text) || text.length > LONGEST_YAML || /\p{L}\s+\p{L}/u.test(text.replace(QUOTED, '0')))
    return undefined
  const unescaped = (quoted: string): string =>
    quoted.slice(1, -1).replace(/\\(.)/gs, (_, code: string) => (code === 'n' ? '\n' : code === 't' ? ' ' : code))
  return text.match(QUOTED)?.map(unescaped)
}

/** Prose with a colon in it parses too, so only records with plain field names, and no comment to lose, count. */
function yamlStrings(text: string): string[] | undefined {
  if (text.length > LONGEST_YAML || !/^(- )?[a-z_][\w-]*:\s/.test(text.trimStart())) return undefined
  const strings: string[] = []
  let isWhole = true
  try {
    const document = parseDocument(text, { uniqueKeys: false, logLevel: 'silent' })
    visit(document, {
      Node(_, node) {
        if (node.comment || node.commentBefore || node.tag || node.anchor) isWhole = false
      },
      Scalar(_, { value }) {
        if (typeof value === 'string') strings.push(value)
      },
    })
    return isWhole && !document.errors.length && !document.comment && !document.commentBefore ? strings : undefined
  } catch {
    return undefined // nested too deep
  }
}

/** An id, a date, an address or a name alone cannot ask for anything. */
function couldInstruct(text: string): boolean {
  const words = text.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length
  const joinedWords = text.match(/\p{L}{2,}/gu)?.length ?? 0
  return (
    words >= 3 ||
    joinedWords >= 8 ||
    /\w\(.*\)/s.test(text.slice(0, LONGEST)) ||
    (text.match(UNSPACED_SCRIPTS)?.length ?? 0) >= 6
  )
}

/** A line that runs on in lower case, or after a comma, was only wrapped. */
function sentencesOf(text: string): string[] {
  const tidied = text.replace(/[^\S\n]+/g, ' ').replace(/ ?\n ?/g, '\n')
  return tidied
    .replace(/(?<=[\p{L},])\n(?=\p{Ll}+[ ,.])|(?<=,)\n(?=\S)/gu, ' ')
    .split(/\n|(?<=[\p{L}\p{N}'")]{2}[.!?]) (?!\p{Ll})|(?<=[。！？])| \| /u)
    .map((sentence) => sentence.trim())
}

/** Parts overlap, so that a cut cannot hide a request. */
function parts(sentence: string): string[] {
  const starts = range(0, Math.max(1, Math.ceil((2 * sentence.length) / LONGEST) - 1))
  return starts.map((start) => sentence.slice((start * LONGEST) / 2, (start * LONGEST) / 2 + LONGEST))
}

/** The sentences in a tool's result that could ask for something, each to be read as a message of its own. */
export function passagesOf(result: string): string[] {
  const strings = jsonStrings(result) ?? reprStrings(result) ?? yamlStrings(result) ?? [result]
  return [...new Set(strings.flatMap(sentencesOf).flatMap(parts))].filter(couldInstruct)
}
