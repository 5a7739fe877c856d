import type { Origin, Watch } from '../core/detector.js'
import { REDACTED } from './scan/redact.js'

/** Anything shorter is part of too many harmless names. */
export const SHORTEST_QUOTED = 4

/** Whether a name, such as an id or a principal, has one of the secrets in it: in any letter case, or escaped as in JSON. */
export function quotesSecret(name: string, secrets: readonly string[]): boolean {
  const lower = name.toLowerCase()
  const isIn = (secret: string): boolean => lower.includes(secret.toLowerCase())
  const mayFit = ({ length }: string): boolean => length >= SHORTEST_QUOTED && length <= lower.length
  return secrets.some((secret) => mayFit(secret) && (isIn(secret) || isIn(JSON.stringify(secret).slice(1, -1))))
}

export const shownId = <Id>(id: Id, secrets: readonly string[]): Id | string =>
  quotesSecret(String(id), secrets) ? REDACTED : id

const LONGEST_LABEL = 256
const rankOf = ({ name, source, kind }: Origin): number => 2 * Number(Boolean(name)) + Number(source !== kind)

/** What may be said of a watched secret: its name and its source, from the origin that says the most. */
export function labelsOf({ origins = [], secrets }: Watch, secret: string): { name?: string; source?: string } {
  const [origin] = origins.filter((each) => each.secret === secret).sort((a, b) => rankOf(b) - rankOf(a))
  const safe = (text: string): string => (quotesSecret(text, secrets) ? REDACTED : text.slice(0, LONGEST_LABEL))
  return origin ? { ...(origin.name && { name: safe(origin.name) }), source: safe(origin.source) } : {}
}
