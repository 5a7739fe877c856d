import { type RouteConfig, z } from '@hono/zod-openapi'
import type { App } from './service.js'

const errorSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) }).openapi('Error')

export const jsonOf = (schema: z.ZodType, description: string) => ({
  description,
  content: { 'application/json': { schema } },
})

/**
 * Adds a route to /openapi.json, with the error shape as its default answer. It needs a key unless it says `security: []`.
 * This only documents: register the handler with `app.get` or `app.post`, and read the body with `readJson`.
 *
 *     describeRoute(app, {
 *       method: 'post', path: '/v1/things/{name}', operationId: 'addThing', summary: 'Add a thing',
 *       request: { params: z.object({ name: z.string() }), body: jsonOf(thingSchema, 'The thing') },
 *       responses: { 200: jsonOf(verdictSchema, 'Its verdict') },
 *     })
 */
export function describeRoute(app: App, route: RouteConfig): void {
  app.openAPIRegistry.registerPath({
    ...route,
    responses: { ...route.responses, default: jsonOf(errorSchema, 'No verdict was given. Release nothing.') },
  })
}
