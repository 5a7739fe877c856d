import type { Conversation, Role } from '../core/conversation.js'
import { commandPasswords } from './discovery/commands.js'
import { encodedRuns, findInEncoded, hexDumps } from './discovery/encoded.js'
import { type FileKind, type FoundSecret, merged } from './discovery/found.js'
import { httpCredentials, nameBefore } from './discovery/http.js'
import { namedValues } from './discovery/named.js'
import { labelOf } from './discovery/names.js'
import { privateKeys } from './discovery/private-keys.js'
import { placedValues } from './discovery/tables.js'
import { findThroughTerminal } from './discovery/terminal.js'
import { knownTokens } from './discovery/tokens.js'
import { looksRandom } from './formats/alphabets.js'
import { BUILTIN_FORMATS } from './formats/builtin.js'
import { MAX_SECRET_LENGTH, type SecretFormat } from './formats/format.js'
import { findThroughJson } from './formats/json-strings.js'
import { layoutOf } from './formats/layout.js'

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

const DEFAULT_ROLES: readonly Role[] = ['system', 'developer', 'tool', 'function']
/** A kubeconfig in a Kubernetes secret holds its key under two layers of Base64. */
const MAX_ENCODINGS = 2

const SOURCE_FILE =
  /\.(?:[cm]?[jt]sx?|pyi?|go|rs|java|kts?|scala|rb|php|c|h|cc|cpp|hpp|cs|swift|dart|lua|exs?|vue|svelte|tf)$/i
const CONFIG_FILE = /\.(?:ini|cfg|conf|cnf|properties|env)$|^\.env\b|^[._](?:netrc|npmrc|pypirc|s3cfg)$|^credentials$/i

function kindOf(path: string): FileKind | undefined {
  const [name, folder] = path.split(/[/\\]/).reverse()
  if (/^\.?pgpass(?:\.conf)?$/.test(name)) return 'pgpass'
  if (SOURCE_FILE.test(name)) return 'source'
  if (CONFIG_FILE.test(name)) return 'config'
  return folder === 'secrets' || labelOf(name.replace(/\.txt$/, '')) ? 'secret' : undefined
}

interface TextContext {
  formats: readonly SecretFormat[]
  file?: FileKind
  /** How many encodings have been undone. */
  encodings: number
}

/** Where two finders claim the same text, the one that knows more about it wins. */
function findInPlainText(text: string, search: TextContext): FoundSecret[] {
  const { formats, file, encodings } = search
  const inside = (decoded: string): FoundSecret[] => findInText(decoded, { formats, encodings: encodings + 1 })
  const dumps = encodings < MAX_ENCODINGS ? hexDumps(text) : []
  const runs = encodings < MAX_ENCODINGS ? encodedRuns(text) : []
  const named = (secret: FoundSecret): FoundSecret => ({
    ...secret,
    name: secret.name ?? nameBefore(text, secret.start),
  })
  const ranked = [
    privateKeys(text).map(named),
    knownTokens(text, formats).map(named),
    runs.flatMap((run) => findInEncoded(run, inside)).map(named),
    httpCredentials(text),
    commandPasswords(text),
    namedValues(text, file),
    placedValues(text, file),
  ]
  // A dump's text column shows secrets cut into pieces.
  const outsideDumps = merged<FoundSecret | (typeof dumps)[number]>(dumps, ranked.reduce(merged, []))
  return outsideDumps.flatMap((each) => ('bytes' in each ? findInEncoded(each, inside) : each))
}

function findInText(text: string, search: TextContext): FoundSecret[] {
  const find = (layer: string): FoundSecret[] => findThroughTerminal(layer, (plain) => findInPlainText(plain, search))
  return findThroughJson(text, (layer) => find(layer).map((secret) => ({ ...secret, depth: 0 })))
}

function discoverInText(text: string, formats: readonly SecretFormat[], path = ''): DiscoveredSecret[] {
  return findInText(text, { formats, file: kindOf(path), encodings: 0 }).map(({ value, start, end, ...found }) => {
    const format = (found.format === 'generic' && layoutOf(value, formats)?.format) || found.format
    // Names are shown in reports, so one that might be a secret itself is not kept.
    const isShowable = found.name && !found.name.includes(value) && !found.name.split(/[\W_]/).some(looksRandom)
    return { value: value.slice(0, MAX_SECRET_LENGTH), name: (isShowable && found.name) || format, format, start, end }
  })
}

/** The credentials in a text, or in a conversation's system prompts and tool results, in order and in linear time. */
export function discoverSecrets(
  input: string | Pick<Conversation, 'messages'>,
  formats: readonly SecretFormat[] = BUILTIN_FORMATS,
  { path, roles = DEFAULT_ROLES }: DiscoverOptions = {},
): DiscoveredSecret[] {
  if (typeof input === 'string') return discoverInText(input, formats, path)
  return input.messages.flatMap(({ role, content }, message) => {
    if (!roles.includes(role) || !content) return []
    if (typeof content === 'string') return discoverInText(content, formats).map((secret) => ({ ...secret, message }))
    return content.flatMap(({ text = '' }, part) =>
      discoverInText(text, formats).map((secret) => ({ ...secret, part, message })),
    )
  })
}
