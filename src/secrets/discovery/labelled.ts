import { textOfBase64 } from '../base64-text.js'
import type { FoundSecret } from './found.js'
import { isKeyLabel, type NameMeaning } from './names.js'
import type { ValueSpan } from './value-span.js'
import { isCredential, type ValueSyntax } from './values.js'

export const PASSWORD: NameMeaning = { kind: 'password', strength: 'sure' }
export const KEY: NameMeaning = { kind: 'key', strength: 'sure' }

/** Without padding, shorter random text decodes to printable characters too often. */
const SHORTEST_UNPADDED = 16

/** What a value in Base64 says, as in a Kubernetes secret, if that is one line of text. */
function decodedLine(value: string): string | undefined {
  const couldBe = value.length % 4 === 0 && (value.length >= SHORTEST_UNPADDED || value.endsWith('='))
  const decoded = couldBe ? textOfBase64(value)?.replace(/\r?\n$/, '') : undefined
  return decoded && /^[ -~]+$/.test(decoded) ? decoded : undefined
}

/** The secret that a labelled value is, or holds in Base64. */
export function secretOf(
  found: ValueSpan | undefined,
  label: NameMeaning,
  syntax: ValueSyntax,
  name?: string,
): FoundSecret | undefined {
  if (!found) return undefined
  const { start, end, value } = found
  const format = isKeyLabel(label) ? 'generic' : 'password'
  const decoded = decodedLine(value)
  const user = /auth(?:ident)?$/i.test(name ?? '') ? /^[a-z][\w.@-]{0,32}:(?=.{6})/.exec(value)?.[0] : undefined
  if (user)
    return secretOf({ ...found, start: start + user.length, value: value.slice(user.length) }, PASSWORD, syntax, name)
  if (!decoded) return isCredential(value, label, syntax) ? { start, end, value, format, name } : undefined
  // HTTP's Basic scheme, which Docker and npm store too.
  const login = format === 'generic' ? /^([\w.@$\\-]*):(?!\/\/)(.*)$/.exec(decoded) : null
  if (login && isCredential(login[2], PASSWORD, 'variable'))
    return { start, end, value: login[2], format: 'password', name }
  if (login)
    return isCredential(login[1], { ...KEY, strength: 'likely' }, 'beside')
      ? { start, end, value: login[1], format, name }
      : undefined
  // A document in Base64 may be a token as it stands.
  if (/^[{[<]/.test(decoded))
    return isCredential(value, label, syntax) ? { start, end, value, format, name } : undefined
  const inner = label.strength === 'sure' ? 'variable' : syntax
  return isCredential(decoded, label, inner) ? { start, end, value: decoded, format, name } : undefined
}
