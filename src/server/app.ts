import { OpenAPIHono } from '@hono/zod-openapi'
import { access } from './access.js'
import { addLiteLlm } from './adapters/litellm.js'
import { addConsole } from './console/routes.js'
import { failureOf, HttpError } from './errors.js'
import { addGateway } from './gateway/routes.js'
import type { App, Env, Service } from './service.js'

/** The routes, with no socket. To add one to /openapi.json, see `describeRoute`. */
export function createApp(service: Service): App {
  const app = new OpenAPIHono<Env>()
  app.use((c, next) => {
    c.set('service', service)
    return next()
  })
  app.use(access(service))
  for (const add of [addGateway, addLiteLlm, addConsole]) add(app, service)
  app.notFound(() => {
    throw new HttpError(404, 'not-found', 'no such route; /openapi.json lists them')
  })
  app.onError((error, c) => {
    const { status, body } = failureOf(error)
    return c.json(body, status)
  })
  return app
}
