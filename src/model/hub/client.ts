import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, TriplineError } from '../../core/errors.js'
import { userCacheFolder } from '../../core/files.js'
import { secondsToWait } from '../upstream/exchange.js'

const SILENCE_LIMIT_MS = 60_000
const MAX_REDIRECTS = 5
/** After a 429 that names no time. */
const UNSTATED_WAIT_SECONDS = 10

/** The hub did not answer, or not for long enough. Trying again, or the cache, may help. */
export class HubUnreachable extends TriplineError {
  constructor(
    cause: string,
    /** How long the hub asked us to wait. */
    readonly waitSeconds?: number,
  ) {
    super('download', `cannot reach ${new URL(hubEndpoint()).host}: ${cause}`)
  }
}

export function hubHome(): string {
  return process.env.HF_HOME || join(userCacheFolder(), 'huggingface')
}

function hubEndpoint(): string {
  const endpoint = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '')
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
    throw new TriplineError('bad-input', 'HF_ENDPOINT must be a URL that starts with https:// or http://')
  }
  // fetch would refuse it, and quote the password in doing so.
  if (new URL(endpoint).username || new URL(endpoint).password)
    throw new TriplineError('bad-input', 'HF_ENDPOINT cannot hold a login; use HF_TOKEN')
  return endpoint
}

export function isOffline(): boolean {
  return /^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? '')
}

function hubToken(): string | undefined {
  const file = process.env.HF_TOKEN_PATH || join(hubHome(), 'token')
  const token = process.env.HF_TOKEN?.trim() || (existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined)
  // fetch would quote a malformed header value in its error.
  if (token && /[^!-~]/.test(token))
    throw new TriplineError('bad-input', 'the Hugging Face token has a space or a stray character')
  return token
}

/** `RateLimit` lists each quota as `"name";r=REMAINING;t=SECONDS`, and those that are used up must all be waited for. */
function waitAskedFor(headers: Headers): number | undefined {
  const usedUp = (headers.get('ratelimit') ?? '').split(',').filter((quota) => /;\s*r=0\b/.test(quota))
  const resets = usedUp.map((quota) => Number(/;\s*t=(\d+)/.exec(quota)?.[1])).filter(Number.isFinite)
  return secondsToWait(headers.get('retry-after') ?? '') ?? (resets.length ? Math.max(...resets) : undefined)
}

function refusal({ status, headers }: Response, model: string, what: string): TriplineError {
  if (status === 429) {
    const advice = hubToken() ? '' : '; HF_TOKEN raises the limit'
    const seconds = waitAskedFor(headers) ?? UNSTATED_WAIT_SECONDS
    return new HubUnreachable(`HTTP 429 for ${what}: too many requests, try again in ${seconds} s${advice}`, seconds)
  }
  if (status >= 500) return new HubUnreachable(`HTTP ${status} for ${what}`, waitAskedFor(headers))
  const advice = hubToken() ? 'check that HF_TOKEN belongs to an account with access' : 'set HF_TOKEN'
  const cause =
    status === 401 || status === 403
      ? `the model is gated, private or misspelled. Accept its terms on its page, then ${advice}`
      : 'there is no such model, revision or file, and no folder of that name'
  return new TriplineError('download', `cannot download ${model} (HTTP ${status} for ${what}): ${cause}`)
}

export interface HubResponse {
  status: number
  headers: Headers
  body: AsyncIterable<Uint8Array>
}

export interface HubRequest {
  model: string
  path: string
  /** Names the request in errors. */
  what: string
  method?: 'GET' | 'HEAD'
  headers?: Record<string, string>
}

/** A HEAD stops at the hub's own redirect to storage, because that reply carries the file's hash and size. */
export async function hubRequest({ model, path, what, method = 'GET', headers }: HubRequest): Promise<HubResponse> {
  const token = hubToken()
  let url = new URL(`${hubEndpoint()}/${path}`)
  const { origin } = url
  const controller = new AbortController()
  const silence = setTimeout(() => controller.abort(new Error('no answer for a minute')), SILENCE_LIMIT_MS).unref()
  const unreachable = (error: unknown): HubUnreachable => new HubUnreachable(messageOf((error as Error).cause ?? error))

  async function* bodyOf(response: Response): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of response.body ?? []) {
        silence.refresh()
        yield chunk
      }
    } catch (error) {
      throw unreachable(error)
    } finally {
      clearTimeout(silence)
    }
  }

  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const authorization = token && url.origin === origin ? { authorization: `Bearer ${token}` } : undefined
    const response = await fetch(url, {
      method,
      headers: { 'accept-encoding': 'identity', ...authorization, ...headers },
      redirect: 'manual',
      signal: controller.signal,
    }).catch((error) => Promise.reject(unreachable(error)))
    const location = response.status >= 300 && response.headers.get('location')
    if (response.ok || (location && method === 'HEAD' && response.headers.has('x-linked-size'))) {
      return { status: response.status, headers: response.headers, body: bodyOf(response) }
    }
    await response.body?.cancel()
    if (!location) throw refusal(response, model, what)
    url = new URL(location, url)
  }
  throw new HubUnreachable(`too many redirects for ${what}`)
}
