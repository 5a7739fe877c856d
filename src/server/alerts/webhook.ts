// Requests in the Standard Webhooks scheme: https://www.standardwebhooks.com

import { createHmac } from 'node:crypto'
import { TriplineError } from '../../core/errors.js'
import { secondsToWait } from '../../model/upstream/exchange.js'
import type { AlertSettings } from '../settings.js'
import type { Alert } from './alert.js'

export const TIMEOUT_MS = 15_000
const SHORTEST_KEY_BYTES = 24

export type Delivery =
  | { isDelivered: true }
  /** The cause never quotes the URL, which may hold a token, nor the receiver's answer. */
  | { isDelivered: false; cause: string; retryAfterMs?: number }

/** Several secrets give a signature each, so that a receiver can change from one to the next. */
function keysIn(secrets = ''): Buffer[] {
  return secrets
    .trim()
    .split(/[\s,]+/)
    .map((secret) => {
      const key = Buffer.from(/^whsec_([A-Za-z\d+/]+={0,2})$/.exec(secret)?.[1] ?? '', 'base64')
      if (key.length >= SHORTEST_KEY_BYTES) return key
      throw new TriplineError(
        'bad-input',
        `alerts are signed with TRIPLINE_WEBHOOK_SECRET, which must be whsec_ and at least ${SHORTEST_KEY_BYTES} bytes ` +
          'in Base64; make one with `echo whsec_$(openssl rand -base64 32)`',
      )
    })
}

export class Webhook {
  readonly #url: URL
  readonly #keys: Buffer[]

  private constructor(url: URL, keys: Buffer[]) {
    this.#url = url
    this.#keys = keys
  }

  /** Undefined where alerts are not configured. */
  static configured(settings: AlertSettings | undefined, environment: NodeJS.ProcessEnv): Webhook | undefined {
    const given = environment.TRIPLINE_WEBHOOK_URL?.trim() || settings?.url
    if (!settings && !given) return undefined
    const url = given && URL.canParse(given) ? new URL(given) : undefined
    if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password)
      return new Webhook(url, keysIn(environment.TRIPLINE_WEBHOOK_SECRET))
    throw new TriplineError(
      'bad-input',
      'server.alerts.url, or TRIPLINE_WEBHOOK_URL, must be an http:// or https:// URL with no user or password',
    )
  }

  async send({ id, payload }: Alert, stop: AbortSignal): Promise<Delivery> {
    const body = JSON.stringify(payload)
    const timestamp = String(Math.floor(Date.now() / 1000))
    const sign = (key: Buffer): string =>
      `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`
    const timeout = AbortSignal.timeout(TIMEOUT_MS)
    try {
      const response = await fetch(this.#url, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          'webhook-id': id,
          'webhook-timestamp': timestamp,
          'webhook-signature': this.#keys.map(sign).join(' '),
        },
        body,
        // An alert goes to the configured address alone.
        redirect: 'manual',
        signal: AbortSignal.any([stop, timeout]),
      })
      await response.body?.cancel().catch(() => {})
      if (response.ok) return { isDelivered: true }
      const retryAfterMs = 1000 * (secondsToWait(response.headers.get('retry-after') ?? '') ?? 0)
      return { isDelivered: false, cause: `the receiver answered ${response.status}`, retryAfterMs }
    } catch (error) {
      if (timeout.aborted) return { isDelivered: false, cause: `no answer within ${TIMEOUT_MS / 1000} s` }
      const { code = 'no connection' } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException
      return { isDelivered: false, cause: stop.aborted ? 'the service is stopping' : String(code) }
    }
  }
}
