import { BUILTIN_FORMATS } from './builtin.js'
import type { Field, SecretFormat } from './format.js'

export type { Field } from './format.js'

export interface Layout {
  format: string
  /** In order, and covering the whole token. */
  fields: Field[]
}

/**
 * Which characters of a token are secret. A wrong checksum or an unusual length still gets its prefix marked public.
 * Undefined for a password, or anything else of no known format.
 */
export function layoutOf(token: string, formats: readonly SecretFormat[] = BUILTIN_FORMATS): Layout | undefined {
  let best: Layout | undefined
  let bestPrefix = -1
  for (const format of formats) {
    const prefix = format.prefixes.length ? format.prefixes.find((each) => token.startsWith(each)) : ''
    const fields = prefix !== undefined && prefix.length > bestPrefix ? format.fieldsOf(token) : undefined
    if (prefix === undefined || !fields) continue
    best = { format: format.name, fields }
    bestPrefix = prefix.length
  }
  return best
}
