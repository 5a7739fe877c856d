import { OpenAPIHono } from '@hono/zod-openapi'
import type { MiddlewareHandler } from 'hono'
import { matchedRoutes } from 'hono/route'
import { addChecks } from './checks.js'
import { echoError, markSecretNames } from './echoes.js'
import { CLIENT_LEFT, failureOf, HttpError } from './errors.js'
import { addGateway } from './gateway/routes.js'
import type { Identity } from './keys.js'
import { addLiteLlm } from './litellm.js'
import type { App, Call, Checking, Env } from './service.js'

/** The route's pattern, since the path is the client's own text. */
export const routeOf = (c: Call): string =>
  matchedRoutes(c).findLast(({ method }) => method !== 'ALL')?.path ?? 'unknown'

/** Where an error that is not ours came from, without its message. */
const framesOf = ({ stack = '', message }: Error): string[] =>
  stack
    .replace(message, '')
    .split('\n')
    .flatMap((line) => /^\s+at (.*)/.exec(line)?.[1] ?? [])

export function answerFailure(error: Error, c: Call): Response {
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

const markingNames: MiddlewareHandler<Env> = async (c, next) => {
  await next()
  if (!c.res.ok || c.get('isShadowed')) return
  const { shadow } = c.get('service')
  await markSecretNames(c).catch((error) => (shadow ? shadow.report('input', error) : Promise.reject(error)))
}

/** The routes that read conversations. */
export function addChecking(app: App, service: Checking): void {
  app.use(markingNames).onError(answerFailure)
  for (const add of [addChecks, addGateway, addLiteLlm]) add(app, service)
}

/** For a request thread. The main thread has established who is asking, and passes that as the environment. */
export function createCheckingApp(service: Checking): App {
  const app = new OpenAPIHono<Env>()
  app.use((c, next) => {
    c.set('service', service)
    c.set('identity', (c.env as { identity: Identity }).identity)
    return next()
  })
  addChecking(app, service)
  return app
}
