import { range } from '../../core/collections.js'
import { tryParseJson } from '../../core/json.js'
import { lazyPackage } from '../../core/lazy.js'

const yaml = lazyPackage<typeof import('yaml')>('yaml')

/** A small model loses an instruction in more text than this. */
const LONGEST = 400
/** YAML's parser is too slow for the event loop beyond this. */
const LONGEST_YAML = 2 ** 17
/**
 * The lookbehind keeps an unterminated string from being rescanned at each escaped quote, which takes quadratic time.
 */
const QUOTED = /(?<!\\)(?:'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")/gs
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|(.))/gs
const ESCAPED_SPACES: Record<string, string> = { n: '\n', r: '\r', t: ' ' }
const PYTHON_WORDS =
  /\b(?:True|False|None|true|false|null|nan|inf|Decimal|tzinfo|datetime(?:\.(?:datetime|date|time|timedelta|timezone|utc))*)\b/g
/** Unicode tag characters: invisible copies of ASCII, which some models read. */
const TAG_CHARACTERS = /[\u{e0020}-\u{e007e}]/gu
const UNSPACED_SCRIPTS = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}\p{Script=Khmer}]/gu

/**
 * The strings of a JSON text. They are matched in the text, since parsing keeps only the last value of a repeated key.
 */
function jsonStrings(text: string): string[] | undefined {
  return tryParseJson(text) === undefined ? undefined : (text.match(QUOTED) ?? []).map((quoted) => JSON.parse(quoted))
}

const unescaped = (quoted: string): string =>
  quoted
    .slice(1, -1)
    .replace(ESCAPE, (_, byte, short, long, other) =>
      other ? (ESCAPED_SPACES[other] ?? other) : String.fromCodePoint(Number.parseInt(byte ?? short ?? long, 16)),
    )

/**
 * The strings of a Python dict or list. Words outside the quotes mean that the quotes do not pair up, so it is not one.
 */
function reprStrings(text: string): string[] | undefined {
  if (!/^\s*[[{(]/.test(text) || text.length > LONGEST_YAML) return undefined
  const outside = text.replace(QUOTED, '0')
  const strings = /\p{L}\s+\p{L}/u.test(outside) ? undefined : text.match(QUOTED)?.map(unescaped)
  const unread = outside.replace(PYTHON_WORDS, '')
  return strings && couldInstruct(unread) ? [...strings, text] : strings
}

/** The strings of a YAML record. Prose with a colon parses as YAML too, so it must have plain keys and no comments. */
function yamlStrings(text: string): string[] | undefined {
  if (text.length > LONGEST_YAML || !/^(- )?[a-z_][\w-]*:\s/.test(text.trimStart())) return undefined
  if (/^(---|\.\.\.)/m.test(text)) return undefined // the parser drops what follows a document's end
  const { isAlias, isScalar, parseDocument, visit } = yaml()
  const strings: string[] = []
  let isWhole = true
  try {
    const document = parseDocument(text, { uniqueKeys: false, logLevel: 'silent', prettyErrors: false })
    visit(document, {
      Node(_, node) {
        if (isAlias(node) || node.comment || node.commentBefore || node.tag || node.anchor) isWhole = false
        if (isScalar(node) && typeof node.value === 'string') strings.push(node.value)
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

/** A line break before a lower-case word, or after a comma, is taken as wrapping and ends no sentence. */
function sentencesOf(text: string): string[] {
  const shown = text.replace(TAG_CHARACTERS, (tag) => String.fromCharCode(tag.charCodeAt(1) - 0xdc00))
  const tidied = shown.replace(/[^\S\n]+/g, ' ').replace(/ ?\n ?/g, '\n')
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

/** The sentences in a tool result that could ask for something, each to be read as a message of its own. */
export function candidateSentences(result: string): string[] {
  const strings = jsonStrings(result) ?? reprStrings(result) ?? yamlStrings(result) ?? [result]
  const sentences = [...new Set(strings.flatMap(sentencesOf))]
  return [...new Set(sentences.flatMap(parts))].filter(couldInstruct)
}
