import { randomBytes } from 'node:crypto'
import { createApp } from '../../src/server/app.js'
import { listen } from '../../src/server/listen.js'
import { openService, type ServiceOptions } from '../../src/server/open.js'

export const newKey = () => randomBytes(16).toString('hex')

/** `send(path)` is a GET and `send(path, body)` a POST. It gives the status, the headers, the text and its JSON. */
export function clientOf(fetcher) {
  return async (path, body?, { key = '', headers = {}, ...init }: Record<string, unknown> = {}) => {
    const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array
    const response = await fetcher(path, {
      method: body === undefined ? 'GET' : 'POST',
      body: isRaw ? body : JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }), ...headers },
      ...init,
    })
    const text = await response.text()
    const isJson = text && response.headers.get('content-type')?.includes('json')
    return { status: response.status, headers: response.headers, text, json: isJson ? JSON.parse(text) : undefined }
  }
}

async function open(options: ServiceOptions) {
  const logs: string[] = []
  const service = await openService({
    store: 'memory',
    detectors: ['canary', 'secret', 'nimbus'],
    environment: {},
    logTo: { write: (line) => void logs.push(line) },
    ...options,
    server: { port: 0, logLevel: 'debug', ...options.server },
  })
  return { service, logs }
}

/**
 * The routes with no socket. By default there is no model and no key, and state is in memory. Options are the monitor's,
 * with `server: { upstream, keys, limits }` and `environment: { TRIPLINE_API_KEY, TRIPLINE_UPSTREAM_KEY }`.
 */
export async function testApp(options: ServiceOptions = {}) {
  const { service, logs } = await open(options)
  const app = createApp(service)
  const send = clientOf((path, init) => app.request(path, init))
  return { app, service, logs, send, close: () => service.monitor.close() }
}

/** The same on a free loopback port. */
export async function testServer(options: ServiceOptions = {}) {
  const { service, logs } = await open(options)
  const { url, close } = await listen(service)
  return { url, service, logs, send: clientOf((path, init) => fetch(url + path, init)), close }
}
