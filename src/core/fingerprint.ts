import { hashJson } from './hash.js'

/** Tells copies of one prompt from different ones. Prompts that differ only in their listed secrets are copies. */
export function fingerprintOf(row: object): string | undefined {
  const { fingerprint, messages, tools, text, input_ids, secrets } = row as Record<string, unknown>
  if (typeof fingerprint === 'string') return fingerprint
  if (!messages && !text && !input_ids) return undefined
  return hashJson(withoutSecrets(JSON.stringify({ messages, tools, text, input_ids }), secrets)).slice(0, 12)
}

/** A hash over a weak password would let anyone who knows the rest of the prompt guess it offline. */
function withoutSecrets(json: string, secrets: unknown): string {
  const values = Array.isArray(secrets) ? secrets.map((secret) => JSON.stringify(String(secret)).slice(1, -1)) : []
  return values.reduce((text, secret) => (secret ? text.replaceAll(secret, '') : text), json)
}
