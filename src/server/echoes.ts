import { isRecord } from '../core/collections.js'
import type { Message } from '../core/conversation.js'
import { parseConversation } from '../core/input-schema.js'
import { discoverSecrets } from '../secrets/discover.js'
import { quotesSecret, SHORTEST_QUOTED } from '../secrets/quotes.js'
import { REDACTED } from '../secrets/scan/redact.js'
import type { Failure } from './errors.js'
import { type Call, principalOf, type Service } from './service.js'

// A caller may put a secret where a name belongs: in an id, a principal or a model. Names come back in verdicts, errors
// and the admin routes, and so go through here.

/** Not the `test` or `none` that a client sends where no key is asked for. */
const SHORTEST_KEY = 12
const LONGEST_NAME = 512
/** A mark has to outlast the decisions and the budget that bear the name. */
const LEAST_KEPT_DAYS = 90

function fieldOf(body: unknown, name: string): unknown {
  if (!isRecord(body)) return undefined
  return body[Object.keys(body).find((key) => key.trim().toLowerCase() === name) ?? name]
}

function parsedMessages(messages: unknown): Message[] {
  try {
    return messages ? parseConversation({ messages }).messages : []
  } catch {
    return [] // the monitor has refused them too
  }
}

/** Asks as the request's own principal, for whom the monitor remembers what it found in each message. */
function discoveredIn(c: Call): string[] {
  const [body, identity] = [c.get('body'), c.get('identity')]
  if (!identity) return []
  const request = c.get('request')
  const named = request?.principal ?? fieldOf(body, 'principal') ?? c.req.header('x-tripline-principal')
  const scope = { tenant: identity.tenant, principal: String(principalOf(c, typeof named === 'object' ? '' : named)) }
  const messages = request?.prompt.conversation.messages ?? parsedMessages(fieldOf(body, 'messages'))
  return c.get('service').watchlist.secretsIn(messages, scope)
}

/** The config's secrets count only for a trusted key: another would see from the redaction that its guess was right. */
function secretsOf(c: Call, discovered = discoveredIn(c)): string[] {
  const [body, identity] = [c.get('body'), c.get('identity')]
  const configured = identity ? c.get('service').credentials.secretsOf(identity.tenant) : []
  return [
    ...(c.get('watched') ?? []).filter((secret) => !configured.includes(secret)),
    ...[fieldOf(body, 'secrets')].flat().map((value) => (typeof value === 'number' ? String(value) : value)),
    ...discovered,
    ...(identity?.isTrusted ? configured : []),
    ...[c.req.header('x-api-key'), c.req.header('authorization')].map((key) =>
      key?.split(' ').find(({ length }) => length >= SHORTEST_KEY),
    ),
  ].flatMap((value) => (typeof value === 'string' && value.trim().length >= SHORTEST_QUOTED ? value.trim() : []))
}

const holdsSecret = (text: string, secrets: readonly string[]): boolean =>
  quotesSecret(text, secrets) || discoverSecrets(text).length > 0

/** `name` if it is safe to send back. */
export function echo<T>(c: Call, name: T): T | string {
  return String(name).length >= SHORTEST_QUOTED && holdsSecret(String(name), secretsOf(c)) ? REDACTED : name
}

/**
 * An error's message, unless it would repeat a secret. A mismatch names both values, and one of them is the caller's. A
 * refusal of the body's shape or size quotes no value, and must not wait for all of its messages to be searched.
 */
export function echoError(c: Call, { code, message }: Failure['body']['error']): string {
  const secrets = secretsOf(c, code === 'bad-input' || code === 'too-long' ? [] : undefined)
  return holdsSecret(message, secrets) ? 'the cause is withheld, as it would repeat a secret' : message
}

/** Marks the request's principal and conversation if they hold a secret, which by the time they are listed is not at hand. */
export async function markSecretNames(c: Call): Promise<void> {
  const identity = c.get('identity')
  const names = ['principal', 'conversation']
    .flatMap((field) => [fieldOf(c.get('request') ?? c.get('body'), field), c.req.header(`x-tripline-${field}`)])
    .flatMap((name) => (typeof name === 'string' || typeof name === 'number' ? String(name) : []))
    .filter(({ length }) => length >= SHORTEST_QUOTED && length <= LONGEST_NAME)
  if (!identity || names.length === 0) return
  const secrets = secretsOf(c)
  const { vault, monitorSettings: settings } = c.get('service')
  const keptMs = Math.max(settings.auditDays ?? 0, LEAST_KEPT_DAYS) * 24 * 3600 * 1000
  for (const name of names.filter((each) => holdsSecret(each, secrets)))
    await vault.update(['secret name', identity.tenant, name], keptMs, () => Date.now())
}

/** The rows with `[REDACTED]` for each principal, conversation or request id that holds a secret. */
export async function withoutSecretNames<
  Row extends { principal?: string; conversation?: string; requestId?: string; secretIn?: string[] },
>(
  { vault, credentials }: Pick<Service, 'vault' | 'credentials'>,
  tenant: string,
  rows: readonly Row[],
): Promise<Row[]> {
  const secrets = credentials.secretsOf(tenant)
  const names = new Set(rows.flatMap(({ principal, conversation }) => [principal ?? [], conversation ?? []].flat()))
  const hidden = new Set<string | undefined>()
  await Promise.all(
    [...names].map(async (name) => {
      if (holdsSecret(name, secrets) || (await vault.get(['secret name', tenant, name]))) hidden.add(name)
    }),
  )
  return rows.map((row) => ({
    ...row,
    ...(hidden.has(row.principal) && { principal: REDACTED }),
    ...(hidden.has(row.conversation) && { conversation: REDACTED }),
    ...(row.requestId && holdsSecret(row.requestId, secrets) && { requestId: REDACTED }),
    ...Object.fromEntries((row.secretIn ?? []).map((field) => [field, REDACTED])),
  }))
}
