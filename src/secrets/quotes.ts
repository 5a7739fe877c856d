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
