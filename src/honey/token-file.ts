import { TriplineError } from '../core/errors.js'
import { tryParseJson } from '../core/json.js'
import { displayName, readLines } from '../core/lines.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { MAX_TOKENS } from './generate.js'

const LONGEST_TOKEN = 32_768

/** A token as one line: a JSON string if it has line breaks, or would be read as one. */
export function tokenLine(token: string): string {
  return /^"|[\r\n]/.test(token) ? JSON.stringify(token) : token
}

/** One token a line, bare or as a JSON string. A key's BEGIN and END lines enclose one token. */
export async function readTokens(path: string, format?: SecretFormat): Promise<string[]> {
  const tokens: string[] = []
  let open: { text: string; number: number } | undefined
  const refuse = (line: number, cause: string): never => {
    throw new TriplineError('bad-input', `${displayName(path)}, line ${line}: ${cause}`)
  }
  for await (const line of readLines(path)) {
    if (line.fault) refuse(line.number, line.fault)
    const { text, number } = open ? { ...open, text: `${open.text}\n${line.text}` } : line
    if (text.length > LONGEST_TOKEN) refuse(number, `longer than ${LONGEST_TOKEN} characters`)
    open = /^-{5}BEGIN /.test(text) && !/-{5}END /.test(text) ? { text, number } : undefined
    if (open) continue
    const unquoted = text.startsWith('"') ? tryParseJson(text) : undefined
    const token = typeof unquoted === 'string' ? unquoted : text
    if (format && format.bodyOf(token) === undefined) refuse(number, `not a token of the format ${format.name}`)
    if (tokens.push(token) > MAX_TOKENS) refuse(number, `more than ${MAX_TOKENS} tokens`)
  }
  if (open) refuse(open.number, 'this key has no END line')
  if (!tokens.length) throw new TriplineError('bad-input', `${displayName(path)}: there are no tokens`)
  return tokens
}
