import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { createApp } from './app.js'
import type { Service } from './service.js'

export interface Listening {
  url: string
  /** Lets requests in progress finish, for as long as the limit allows, and then closes the monitor. */
  close(): Promise<void>
}

export async function listen(service: Service): Promise<Listening> {
  const { host = '127.0.0.1', port = 8787 } = service.settings
  const server: Server = createServer(getRequestListener(createApp(service).fetch))
  await once(server.listen(port, host), 'listening')
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close()
      server.closeAllConnections()
      await service.monitor.close()
    },
  }
}
