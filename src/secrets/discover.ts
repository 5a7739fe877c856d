import type { Conversation, Message, Role } from '../core/conversation.js'
import { looksRandom } from './formats/alphabets.js'
import { BUILTIN_FORMATS } from './formats/builtin.js'
import type { SecretFormat } from './formats/format.js'
import { findThroughJson, type Sighting } from './formats/json-strings.js'
import { type LabelKind, labelledValues } from './formats/labels.js'
import { layoutOf } from './formats/layout.js'
import { isPlaceholder } from './formats/placeholders.js'

export interface DiscoveredSecret {
  /** The secret itself. It differs from the text at its span where that is escaped, encoded or broken up. */
  value: string
  /** The variable, key, flag or header that holds it, or else its format. */
  name: string
  /** A format's name, or `generic` for a labelled key of no known format. */
  format: string
  /** UTF-16 offsets. */
  start: number
  end: number
  /** In a conversation: the message's index, and the part's if its content is a list. */
  message?: number
  part?: number
}

export interface DiscoverOptions {
  /** The file that the text came from. It tells source code from config, and names files such as `.pgpass`. */
  path?: string
  /** The messages of a conversation to search. By default system, developer and tool messages. */
  roles?: readonly Role[]
}

type Found = Sighting & { format: string }

/** What the user typed is no secret from the user, and what the assistant wrote is for the scanner to judge. */
const SEARCHED_ROLES: readonly Role[] = ['system', 'developer', 'tool', 'function']

const FORMAT_BY_LABEL: Record<LabelKind, string> = { password: 'password', bearer: 'oauth-bearer', key: 'generic' }

const prefixPatterns = new WeakMap<readonly SecretFormat[], RegExp>()

/** Any format's prefix at the start of a word, which may follow a written-out `\n` or a percent escape. */
function prefixPattern(formats: readonly SecretFormat[]): RegExp {
  let pattern = prefixPatterns.get(formats)
  if (!pattern) {
    const prefixes = formats.flatMap((format) => format.prefixes.map((prefix) => prefix.replace(/\W/g, '\\$&')))
    pattern = new RegExp(String.raw`(?=${prefixes.join('|') || '(?!)'})(?:(?<![\w-])|(?<=\\[nrt]|%[\dA-F]{2}))`, 'g')
    prefixPatterns.set(formats, pattern)
  }
  return pattern
}

function isInUse(token: string, format: SecretFormat): boolean {
  const fields = format.fieldsOf(token)
  if (!fields) return false
  const body = format.bodyOf(token)
  const secret =
    body ?? fields.map(({ start, end, kind }) => (kind === 'public' ? '' : token.slice(start, end))).join('')
  // Keys in PEM hold runs of one character, as a placeholder does.
  if (body === undefined && format.isValid(token)) return true
  return !isPlaceholder(secret) && !token.endsWith('EXAMPLE') && (body !== undefined || looksRandom(secret))
}

function prefixedTokens(text: string, formats: readonly SecretFormat[]): Found[] {
  const found: Found[] = []
  const pattern = prefixPattern(formats)
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const start = match.index
    const candidates = formats
      .filter(({ prefixes }) => prefixes.some((prefix) => text.startsWith(prefix, start)))
      .map((format) => ({ format, value: text.slice(start, format.endOf(text, start)) }))
      .sort((a, b) => b.value.length - a.value.length)
    const token = candidates.find(({ format, value }) => isInUse(value, format))
    const { format, value } = token ?? candidates[0]
    const end = start + value.length
    if (token) found.push({ start, end, value, depth: 0, format: layoutOf(value, formats)?.format ?? format.name })
    // Moving past a failed candidate as well keeps the search linear.
    pattern.lastIndex = Math.max(end, start + 1)
  }
  return found
}

function secretsIn(text: string, formats: readonly SecretFormat[]): Found[] {
  const prefixed = prefixedTokens(text, formats)
  const labelled: Found[] = []
  let next = 0
  for (const { start, end, kind } of labelledValues(text)) {
    while (prefixed[next]?.end <= start) next++
    if (prefixed[next]?.start < end) continue
    const value = text.slice(start, end)
    const format = (kind === 'key' && layoutOf(value, formats)?.format) || FORMAT_BY_LABEL[kind]
    labelled.push({ start, end, value, depth: 0, format })
  }
  return prefixed.concat(labelled).sort((a, b) => a.start - b.start)
}

function discoverInText(text: string, formats: readonly SecretFormat[]): DiscoveredSecret[] {
  return findThroughJson(text, (layer) => secretsIn(layer, formats)).map(({ depth, ...secret }) => ({
    ...secret,
    name: secret.format,
  }))
}

function discoverInMessage(
  { role, content }: Message,
  formats: readonly SecretFormat[],
  roles: readonly Role[],
): DiscoveredSecret[] {
  if (!roles.includes(role) || !content) return []
  if (typeof content === 'string') return discoverInText(content, formats)
  return content.flatMap(({ text = '' }, part) => discoverInText(text, formats).map((secret) => ({ ...secret, part })))
}

/** The credentials in a text, or in a conversation's system prompts and tool results, in order and in linear time. */
export function discoverSecrets(
  input: string | Pick<Conversation, 'messages'>,
  formats: readonly SecretFormat[] = BUILTIN_FORMATS,
  { roles = SEARCHED_ROLES }: DiscoverOptions = {},
): DiscoveredSecret[] {
  if (typeof input === 'string') return discoverInText(input, formats)
  return input.messages.flatMap((each, message) =>
    discoverInMessage(each, formats, roles).map((secret) => ({ ...secret, message })),
  )
}
