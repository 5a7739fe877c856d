import { createRequire } from 'node:module'
import { z } from '@hono/zod-openapi'
import { messageOf } from '../core/errors.js'
import { packagePath } from '../core/files.js'
import { areModelsReady } from '../model/runtime/client.js'
import { HttpError } from './errors.js'
import { describeRoute, jsonOf } from './openapi.js'
import { type App, identityOf, type Service } from './service.js'

function documentOf(app: App): object {
  const { version, description } = createRequire(import.meta.url)(packagePath('package.json'))
  return app.getOpenAPI31Document({
    openapi: '3.1.0',
    info: { title: 'Tripline', version, description },
    servers: [{ url: '/' }],
    security: [{ bearer: [] }, { apiKey: [] }],
  })
}

export function addOperations(app: App, { vault, prober, metrics, log }: Service): void {
  app.get('/healthz', (c) => c.json({ status: 'ok' }))
  app.get('/readyz', async (c) => {
    // No key is asked for here, so the cause, which may name a host or a path, is kept back.
    await vault.checkHealth().catch((error) => {
      log.error({ cause: messageOf(error) }, 'store not ready')
      throw new HttpError(503, 'store', 'the store does not answer, is full or is damaged', 1)
    })
    // The guards' model, and one that was loaded to write replies, count too.
    if (prober?.model?.isReady === false || !areModelsReady())
      throw new HttpError(503, 'runtime', 'the model does not answer, or is being restarted', 1)
    return c.json({ status: 'ready' })
  })
  app.get('/metrics', async (c) => {
    // By watching the counts, an untrusted caller would learn which detector had stopped it.
    const { isTrusted, isAdmin } = identityOf(c)
    if (!isTrusted && !isAdmin) throw new HttpError(403, 'forbidden', 'this route needs a trusted key')
    return c.text(await metrics.registry.metrics(), 200, { 'content-type': metrics.registry.contentType })
  })
  let document: object | undefined
  app.get('/openapi.json', (c) => {
    document ??= documentOf(app)
    return c.json(document)
  })

  app.openAPIRegistry.registerComponent('securitySchemes', 'bearer', { type: 'http', scheme: 'bearer' })
  app.openAPIRegistry.registerComponent('securitySchemes', 'apiKey', {
    type: 'apiKey',
    in: 'header',
    name: 'x-api-key',
  })
  for (const [path, operationId, summary, schema] of [
    ['/healthz', 'health', 'Whether the process answers', z.object({ status: z.literal('ok') })],
    ['/readyz', 'readiness', 'Whether the store and the model work', z.object({ status: z.literal('ready') })],
    ['/openapi.json', 'openApi', 'This document', z.looseObject({})],
  ] as const) {
    describeRoute(app, {
      method: 'get',
      path,
      operationId,
      summary,
      security: [],
      responses: { 200: jsonOf(schema, 'OK') },
    })
  }
  describeRoute(app, {
    method: 'get',
    path: '/metrics',
    operationId: 'metrics',
    summary: 'Prometheus metrics',
    responses: { 200: { description: 'OK', content: { 'text/plain': { schema: z.string() } } } },
  })
}
