import type { MiddlewareHandler } from 'hono'
import { HttpError } from './errors.js'
import { ANONYMOUS, type Identity } from './keys.js'
import type { Call, Env, Service } from './service.js'

/** These hold no state, and a browser or a load balancer fetches them without a key. Every other path needs one. */
const OPEN_PATH = /^\/(?:healthz|readyz|openapi\.json|favicon\.ico|console\/[\w.-]+)?$/

export const isLoopback = (host: string): boolean => /^(?:localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i.test(host)

/** Without a key, what keeps others out is that they cannot reach loopback. A web page can, through its visitor's browser. */
function refuseOtherSites(c: Call, isOpen: boolean): void {
  const host = c.req.header('host') ?? new URL(c.req.url).host
  if (!isLoopback(host.replace(/:\d+$/, '')))
    throw new HttpError(403, 'forbidden', 'without an API key, the service answers only to localhost')
  const [origin, site = 'none'] = [c.req.header('origin'), c.req.header('sec-fetch-site')]
  const isOwn = (origin === undefined || origin === `http://${host}`) && (site === 'none' || site === 'same-origin')
  if (!isOpen && !isOwn)
    throw new HttpError(403, 'forbidden', "without an API key, the service does not answer other sites' pages")
}

function identify(c: Call, { keys }: Service): Identity {
  const bearer = /^bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1]
  const [identity] = [c.req.header('x-api-key'), bearer].flatMap((key) => (key && keys.identify(key)) || [])
  if (!identity) throw new HttpError(401, 'unauthorized', 'send a valid API key, as a bearer token or in x-api-key')
  return identity
}

/** A token bucket for each key, which holds one second's worth. */
function rateLimit(perSecond: number): (identity: Identity) => void {
  const buckets = new Map<Identity, { tokens: number; at: number }>()
  return (identity) => {
    const now = performance.now()
    const { tokens: had, at } = buckets.get(identity) ?? { tokens: perSecond, at: now }
    const tokens = Math.min(perSecond, had + ((now - at) / 1000) * perSecond)
    if (tokens < 1) throw new HttpError(429, 'rate-limited', `a key may send ${perSecond} requests a second`, 1)
    buckets.set(identity, { tokens: tokens - 1, at: now })
  }
}

/** Establishes who is asking, before any of the body is read. */
export function access(service: Service): MiddlewareHandler<Env> {
  const spend = rateLimit(service.limits.requestsPerSecond)
  return (c, next) => {
    const isOpen = (c.req.method === 'GET' || c.req.method === 'HEAD') && OPEN_PATH.test(c.req.path)
    if (service.keys.isEmpty) refuseOtherSites(c, isOpen)
    if (isOpen) return next()
    const identity = service.keys.isEmpty ? ANONYMOUS : identify(c, service)
    c.set('identity', identity)
    spend(identity)
    return next()
  }
}
