import { z } from 'zod'
import { sha256 } from '../../core/hash.js'
import { validate } from '../../core/json.js'
import type { Json } from '../../core/json-path.js'
import { withIntegersMarked } from '../../core/long-integers.js'
import type { Prompt } from '../../core/prompt.js'
import { decodeText } from '../../core/text.js'
import type { ParsedRequest } from '../../monitor/scope.js'
import type { Protocol } from '../../protocols/protocol.js'
import { parseBody, readBytes } from '../body.js'
import { type Call, principalOf } from '../service.js'

const LONGEST_PRINCIPAL = 256
const streaming = z.object({ stream: z.boolean().nullish() })

/** Takes `secrets` out of a body: they are watched, and the upstream is not sent them. */
export function splitSecrets(given: Json): { body: Json; secrets: unknown } {
  const keys = Object.keys(given).filter((key) => key.trim().toLowerCase() === 'secrets')
  if (keys.length === 0) return { body: given, secrets: undefined }
  const body = Object.fromEntries(Object.entries(given).filter(([key]) => !keys.includes(key)))
  return { body, secrets: keys.flatMap((key) => given[key] ?? []) }
}

/** The same for a body that is read to be sent on, with its long integers whole. */
export async function readRelayed(c: Call): Promise<{ body: Json; secrets: unknown }> {
  const text = decodeText(await readBytes(c, c.get('service').limits.bodyBytes), 'the body')
  const [given, marked] = [splitSecrets(parseBody(c, text)), withIntegersMarked(text)]
  return marked === text ? given : { ...given, body: splitSecrets(JSON.parse(marked)).body }
}

export const isStreamed = (body: Json): boolean => validate(streaming, body, '').stream === true

export const principalNamed = (user: string): string => (user.length > LONGEST_PRINCIPAL ? sha256(user) : user)

/** The header's, or else the end user that the request itself names. Only a trusted key is believed. */
export function gatewayPrincipal(c: Call, { userOf }: Pick<Protocol, 'userOf'>, body: Json): string {
  const user = userOf(body)
  const named = typeof user === 'string' ? principalNamed(user) : undefined
  return principalOf(c, c.req.header('x-tripline-principal') || named)
}

/** What the monitor gets. A client cannot switch planting off, so no other field of the body counts. */
export function parsedRequest(
  c: Call,
  prompt: Prompt,
  principal: string,
  secrets: unknown,
  conversation?: string,
): ParsedRequest {
  const request = {
    prompt,
    principal,
    secrets: secrets as string[] | undefined,
    conversation: c.req.header('x-tripline-conversation') ?? conversation,
  }
  c.set('request', request)
  return request
}
