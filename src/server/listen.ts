import { once } from 'node:events'
import { createServer, type Server, STATUS_CODES } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import { getRequestListener } from '@hono/node-server'
import { TriplineError } from '../core/errors.js'
import { createApp } from './app.js'
import type { Service } from './service.js'
import { DEFAULT_HOST, DEFAULT_PORT } from './settings.js'

export interface Listening {
  url: string
  /** Lets requests and checks in progress finish, for as long as the limit allows, and then closes the monitor. */
  close(): Promise<void>
}

/** Longer than a load balancer's usual 60 s, so that it never reuses a connection that is being closed. */
const KEEP_ALIVE_MS = 65_000
const SWEEP_MS = 50

const LISTEN_CAUSES: Record<string, string> = {
  EADDRINUSE: 'the port is in use; choose another with --port',
  EACCES: 'permission denied',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'no such host',
}

const UNREADABLE = [400, 'bad-input', 'not a valid HTTP request'] as const
const CLIENT_FAULTS: Record<string, readonly [number, string, string]> = {
  ERR_HTTP_REQUEST_TIMEOUT: [408, 'timeout', 'the request did not arrive in time'],
  HPE_HEADER_OVERFLOW: [431, 'too-long', 'the headers are over 16 KiB'],
}

function refuseUnread(error: NodeJS.ErrnoException, socket: Duplex, isAnswering: boolean): void {
  const [status, code, message] = CLIENT_FAULTS[error.code ?? ''] ?? UNREADABLE
  const body = JSON.stringify({ error: { code, message } })
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\ncontent-type: application/json\r\nconnection: close`
  if (socket.writable && !isAnswering) socket.write(`${head}\r\ncontent-length: ${body.length}\r\n\r\n${body}`)
  socket.destroy()
}

function serverFor(service: Service): Server {
  const { requestSeconds, connections } = service.limits
  const requestMs = Math.ceil(1000 * requestSeconds)
  const [status, code, message] = UNREADABLE
  const handle = getRequestListener(createApp(service).fetch, {
    errorHandler: () => Response.json({ error: { code, message } }, { status }),
  })
  const responses = new WeakMap<Duplex, { headersSent: boolean; writableFinished: boolean }>()
  const options = {
    requestTimeout: requestMs,
    headersTimeout: requestMs,
    keepAliveTimeout: KEEP_ALIVE_MS,
    connectionsCheckingInterval: Math.min(1000, requestMs),
  }
  const server = createServer(options, (request, response) => {
    const { socket } = request
    responses.set(socket, response)
    if (!server.listening) response.setHeader('connection', 'close')
    // A client that has stopped reading would keep its place in the queue. One that waits for the model is left alone.
    response.setTimeout(requestMs, () => socket.writableLength > 0 && socket.destroy())
    void handle(request, response)
  })
  server.maxConnections = connections
  return server.on('clientError', (error, socket) => {
    const { headersSent = false, writableFinished = false } = responses.get(socket) ?? {}
    refuseUnread(error, socket, headersSent && !writableFinished)
  })
}

function openSockets(server: Server): ReadonlySet<Socket> {
  const sockets = new Set<Socket>()
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))))
  return sockets
}

async function drain(server: Server, sockets: ReadonlySet<Socket>, seconds: number): Promise<void> {
  const sweeper = setInterval(() => {
    server.closeIdleConnections()
    // Browsers and fetch open spare connections, which Node counts as busy until their first request ends.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy()
  }, SWEEP_MS)
  const deadline = setTimeout(() => server.closeAllConnections(), 1000 * seconds)
  await once(server.close(), 'close')
  clearInterval(sweeper)
  clearTimeout(deadline)
}

async function stop({ limits, close }: Service, server: Server, sockets: ReadonlySet<Socket>): Promise<void> {
  const deadline = performance.now() + 1000 * limits.shutdownSeconds
  await drain(server, sockets, limits.shutdownSeconds)
  await close(Math.max(0, deadline - performance.now()))
}

/** With `orAnyPort`, a port that is in use gives way to a free one. If it cannot listen, it closes the monitor. */
export async function listen(service: Service, { orAnyPort = false } = {}): Promise<Listening> {
  const { host = DEFAULT_HOST, port = DEFAULT_PORT } = service.settings
  const server = serverFor(service)
  const sockets = openSockets(server)
  const bind = (at: number): Promise<unknown> => once(server.listen({ host, port: at, backlog: 4096 }), 'listening')
  try {
    await bind(port).catch((error) => (orAnyPort && error.code === 'EADDRINUSE' ? bind(0) : Promise.reject(error)))
  } catch (error) {
    await service.close()
    const { code = '', message } = error as NodeJS.ErrnoException
    throw new TriplineError('io', `cannot listen on ${host} port ${port}: ${LISTEN_CAUSES[code] ?? message}`)
  }
  // Running out of file descriptors fails one connection, and must not end the process.
  server.on('error', ({ code }: NodeJS.ErrnoException) => service.log.error({ code }, 'failure'))
  let closing: Promise<void> | undefined
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close() {
      closing ??= stop(service, server, sockets)
      return closing
    },
  }
}
