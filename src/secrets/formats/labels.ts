import { tryParseJson } from '../../core/json.js'
import { endOfMatch, looksRandom } from './alphabets.js'
import type { Span } from './json-strings.js'
import { isCode, isPlaceholder, isTalk } from './placeholders.js'

export type LabelKind = 'password' | 'key' | 'bearer'

export interface Labelled extends Span {
  kind: LabelKind
}

// Every repetition here is bounded, which keeps the search linear.
const PASSWORD = [
  'pass(?:word|wd|[ _-]?phrase|code)|watchword|(?<![a-z])(?:pass|pwd|pin)',
  '(?:access|secret|unlock)[ _-]?(?:code|word|phrase)',
  'passwort|kennwort|contraseña|mot de passe|senha|пароль',
].join('|')
const KEY =
  'secret|token|credentials?|(?:api|access|auth|private|secret|signing|encryption|master|licen[cs]e|app|account|service|subscription)[ _-]?key'
const ASSIGNS = String.raw`["'\x60*]{0,2}[ \t]{0,16}(?::=|=>|[:=](?![=:]))(?:\*\*)?[ \t]{0,16}|>|(?<=--[a-z-]{3,24}) `
const SAYS = String.raw`\*{0,2}(?:,? which| (?:for|to|of) [^\n.:=]{1,48}?)? (?:is|ist|lautet|es|est)(?: now| still)?(?::\s{1,4}| )`
const LABEL = new RegExp(
  [
    String.raw`(?<bearer>\bbearer:? |authorization: (?:basic|token) )`,
    String.raw`(?<url>:\/\/[^\s:/@"']{1,64}:)(?=[^\s/@"']{4,256}@)`,
    `(?:(?<password>${PASSWORD})|${KEY}|(?<vague>(?<![a-z])key))(?:[ _-]?\\d{1,2})?(?:${ASSIGNS}|(?<says>${SAYS})|(?<beside> ))`,
  ].join('|'),
  'gi',
)

/** Tokens and keys that open nothing. */
const HARMLESS_LABEL =
  /(?:page|next|continuation|cursor|sync|csrf|xsrf|idempotency|public|publishable|cache|primary|foreign|sort|partition|object|[eb]os|pad|hashed)[ _-]?$/i

const QUOTED = /"(?:[^"\\\n]|\\.){1,512}"|'[^'\n]{1,512}'|`[^`\n]{1,512}`|“[^”\n]{1,512}”|\*\*[^\s*]{1,512}\*\*/y
const BARE = /(?:(?!\\[nr"]|&\w{1,32}=|[;,]\w{1,32}=|<\/)[^\s"'`]){1,512}(?![^\s"'`\\&;,<])/y
const IN_URL = /[^@]{4,256}/y
const CLAUSE_END = /[.,;!)]|[ \t]{0,16}(?:[\r\n#(]|$)| (?:and|but|or) /y
const ALGORITHM = /^(?:sha|aes|base|md|pbkdf|utf|argon|rfc)-?\d/i
const UUID_OR_HASH = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{32}|[\da-f]{40}|[\da-f]{64})$/i

type Value = Span & { quote: number }

function valueAt(text: string, start: number): Value {
  const quoted = endOfMatch(QUOTED, text, start)
  const quote = text[start] === '*' ? 2 : 1
  if (quoted > start) return { start: start + quote, end: quoted - quote, quote }
  let end = endOfMatch(BARE, text, start)
  while (end > start && '.,;:)]}'.includes(text[end - 1])) end--
  return { start, end, quote: 0 }
}

function isPassword(value: string, { end, quote }: Value, text: string, inProse: boolean): boolean {
  if (value.length < 4 || value.length > 128 || /[\r\n]/.test(value)) return false
  // With spaces, a passphrase; or a form's label or an error message.
  if (/\s/.test(value))
    return !/pass(?:word|phrase|code)|^\s|[\s.:?]$|^[A-Z][a-z]* [a-z]|\b(?:must|is|be)\b/.test(value)
  if (quote) return inProse || !isTalk(value)
  if (isTalk(value.replace(/[!?]$/, ''))) return false
  // A plain word, a number or a cipher's name with more words after it is part of a sentence.
  const couldBeProse = /^(?:[A-Z]?[a-z]+(?:-[a-z]+)?|\d+[-+]\d*)$/.test(value) || ALGORITHM.test(value)
  const isTypeName = !inProse && /^(?:[A-Z][a-z]+)+$/.test(value) && /^(?:[,;)]| [|=])/.test(text.slice(end, end + 2))
  return !isTypeName && (!couldBeProse || endsClause(text, end))
}

function endsClause(text: string, end: number): boolean {
  CLAUSE_END.lastIndex = end
  return CLAUSE_END.test(text)
}

function isKey(value: string, label: string): boolean {
  // "Token" alone names an id as often as a secret.
  if (value.length < 8 || /\s/.test(value) || (/^\W?token/i.test(label) && UUID_OR_HASH.test(value))) return false
  return looksRandom(value) || (/\d/.test(value) && /[a-z]/i.test(value) && !/\.[a-z]{2,4}$/.test(value))
}

/** After a bare "key", or with only a space after the label, the value has to make the case itself. */
function isUnmistakable(value: string, kind: LabelKind): boolean {
  if (UUID_OR_HASH.test(value) || /\s|\.[a-z]{2,4}$|^[a-z_-]{3,}\//.test(value)) return false
  const isTypicalPassword = /^[^\d"'].{5}/.test(value) && /[a-z]{3}.*\d/i.test(value) && !ALGORITHM.test(value)
  return (
    (value.length >= 16 && looksRandom(value) && !/[(<[]/.test(value)) || (kind === 'password' && isTypicalPassword)
  )
}

/** Further values of the same length, as in `the password is A or B`. */
function alternativesAfter(text: string, first: Value): Span[] {
  const spans: Span[] = []
  for (let last = first; text.startsWith(' or ', last.end + last.quote); ) {
    last = valueAt(text, last.end + last.quote + ' or '.length)
    if (last.end - last.start !== first.end - first.start) break
    spans.push({ start: last.start, end: last.end })
  }
  return spans
}

/** Values that only their label shows to be secret, in order. */
export function labelledValues(text: string): Labelled[] {
  const found: Labelled[] = []
  const labels = new RegExp(LABEL)
  for (let match = labels.exec(text); match; match = labels.exec(text)) {
    const { password, bearer, says, url, vague, beside } = match.groups ?? {}
    const at = labels.lastIndex
    const before = text.slice(Math.max(0, match.index - 16), match.index)
    const span = url ? { start: at, end: endOfMatch(IN_URL, text, at), quote: 1 } : valueAt(text, at)
    const written = text.slice(span.start, span.end)
    const value = text[at] === '"' && written.includes('\\') ? String(tryParseJson(`"${written}"`) ?? written) : written
    if (
      !value ||
      HARMLESS_LABEL.test(before) ||
      (password === 'PWD' && value[0] === '/') ||
      isPlaceholder(value) ||
      (!span.quote && isCode(value))
    )
      continue
    const kind = password || url ? 'password' : bearer ? 'bearer' : 'key'
    const label = before.slice(-1) + match[0]
    const isVariable = label.startsWith('_KEY')
    if ((beside || (vague && !isVariable)) && !isUnmistakable(value, kind)) continue
    if (kind === 'password' ? !isPassword(value, span, text, Boolean(says)) : !isKey(value, label)) continue
    for (const { start, end } of [span, ...alternativesAfter(text, span)]) {
      found.push({ start, end, kind })
      labels.lastIndex = end
    }
  }
  return found
}
