import { OpenAPIHono } from '@hono/zod-openapi'
import type { MiddlewareHandler } from 'hono'
import { access } from './access.js'
import { addAdmin } from './admin/routes.js'
import { addChecking, answerFailure, routeOf } from './checking-app.js'
import { addConsole } from './console/routes.js'
import { HttpError } from './errors.js'
import { addOperations } from './operations.js'
import type { App, Env, Service } from './service.js'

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
  const { threads } = service
  const app = new OpenAPIHono<Env>()
  app.use(observed(service), access(service))
  if (threads) app.use((c, next) => (checking.has(routeOf(c)) ? threads.answer(c) : next()))
  addChecking(app, service)
  const checking = new Set(app.routes.map(({ path }) => path))
  for (const add of [addAdmin, addOperations, addConsole]) add(app, service)
  app.notFound((c) => answerFailure(new HttpError(404, 'not-found', 'no route has this method and path'), c))
  return app
}
