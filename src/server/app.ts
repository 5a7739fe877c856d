import { OpenAPIHono } from '@hono/zod-openapi'
import type { MiddlewareHandler } from 'hono'
import { matchedRoutes } from 'hono/route'
import { access } from './access.js'
import { addAdmin } from './admin/routes.js'
import { addChecks } from './checks.js'
import { addConsole } from './console/routes.js'
import { echoError, markSecretNames } from './echoes.js'
import { CLIENT_LEFT, failureOf, HttpError } from './errors.js'
import { addGateway } from './gateway/routes.js'
import { addLiteLlm } from './litellm.js'
import { addOperations } from './operations.js'
import type { App, Call, Env, Service } from './service.js'

/** The route's pattern, since the path is the client's own text. */
const routeOf = (c: Call): string => matchedRoutes(c).findLast(({ method }) => method !== 'ALL')?.path ?? 'unknown'

/** Where an error that is not ours came from, without its message. */
const framesOf = ({ stack = '', message }: Error): string[] =>
  stack
    .replace(message, '')
    .split('\n')
    .flatMap((line) => /^\s+at (.*)/.exec(line)?.[1] ?? [])

function answerFailure(error: Error, c: Call): Response {
  if (c.req.raw.signal.aborted) return c.json({ error: { code: 'aborted', message: 'the client left' } }, CLIENT_LEFT)
  const { status, body, retryAfter } = failureOf(error)
  const message = error instanceof HttpError ? body.error.message : echoError(c, body.error)
  if (status >= 500) {
    const cause = body.error.code === 'internal' ? { type: error.name, frames: framesOf(error) } : { cause: message }
    c.get('service').log.error({ route: routeOf(c), code: body.error.code, ...cause }, 'failure')
  }
  if (retryAfter !== undefined) c.header('retry-after', String(retryAfter))
  if (body.error.code === 'unauthorized') c.header('www-authenticate', 'Bearer')
  return c.json({ error: { ...body.error, message } }, status)
}

function observed(service: Service): MiddlewareHandler<Env> {
  return async (c, next) => {
    const start = performance.now()
    c.set('service', service)
    await next()
    const [route, { status }, ms] = [routeOf(c), c.res, performance.now() - start]
    const { tenant, name: key } = c.get('identity') ?? {}
    service.metrics.countRequest(route, status, ms / 1000)
    service.log[status < 400 ? 'debug' : 'info']({ route, status, ms: Math.round(ms), tenant, key }, 'request')
  }
}

/** The routes, with no socket. To add one to /openapi.json, see `describeRoute`. */
export function createApp(service: Service): App {
  const app = new OpenAPIHono<Env>()
  app.use(observed(service), access(service), async (c, next) => {
    await next()
    if (!c.res.ok || c.get('isShadowed')) return
    const { shadow } = service
    await markSecretNames(c).catch((error) => (shadow ? shadow.report('input', error) : Promise.reject(error)))
  })
  for (const add of [addChecks, addGateway, addLiteLlm, addAdmin, addOperations, addConsole]) add(app, service)
  app.notFound((c) => answerFailure(new HttpError(404, 'not-found', 'no route has this method and path'), c))
  app.onError(answerFailure)
  return app
}
