import { createClient, type RedisClientType } from 'redis'
import { messageOf, TriplineError } from '../core/errors.js'
import { storeError } from './failures.js'

export const TIMEOUT_MS = 2000
const RECONNECT_MS = 200

type Client = RedisClientType

function clientFor(url: string): Client {
  return createClient({
    url,
    disableOfflineQueue: true,
    maintNotifications: 'disabled',
    commandOptions: { timeout: undefined },
    socket: { reconnectStrategy: false, connectTimeout: TIMEOUT_MS },
  })
}

/** The driver's own timeout ends once a command is sent, so it never notices a server that hangs. */
async function inTime<T>(work: Promise<T>, giveUp: (cause: Error) => void): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  const late = new Promise<never>((_, reject) => {
    const expire = (): void => {
      const cause = new Error(`no answer within ${TIMEOUT_MS / 1000} s`)
      reject(cause)
      giveUp(cause)
    }
    // In two halves: if this process stalls through the first, the answer is read during the second.
    timer = setTimeout(() => {
      timer = setTimeout(expire, TIMEOUT_MS / 2)
    }, TIMEOUT_MS / 2)
  })
  try {
    return await Promise.race([work, late])
  } finally {
    clearTimeout(timer)
  }
}

/** Names the server, without the user and password. */
function placeOf(url: string): string {
  const parts = URL.canParse(url) ? new URL(url) : undefined
  // A `/`, `?` or `#` in a password ends the host early, and part of the password would pass for the host.
  if (parts?.hostname && /^\/?\d*$/.test(parts.pathname) && !parts.search && !parts.hash)
    return `Redis at ${parts.host}`
  throw new TriplineError(
    'bad-input',
    'a Redis URL is redis[s]://[[user]:password@]host[:port][/database], with the password percent-encoded',
  )
}

/** One connection. While it is down every call fails at once and nothing is queued; it reconnects in the background. */
export class RedisConnection {
  readonly place: string
  readonly #url: string
  private client?: Client
  private cause = ''
  private retry?: NodeJS.Timeout
  private isClosed = false

  constructor(url: string) {
    this.place = placeOf(url)
    this.#url = url
  }

  async connect(): Promise<void> {
    try {
      const client = clientFor(this.#url)
      client.on('error', (error) => this.drop(client, error))
      await inTime(client.connect(), (cause) => this.drop(client, cause))
      if (this.isClosed) client.destroy()
      else this.client = client
    } catch (error) {
      // Where a name has several addresses, Node's error has a code and no message.
      this.cause = messageOf(error) || String((error as NodeJS.ErrnoException).code)
      throw storeError(this.place, this.cause)
    }
  }

  async send<T>(...command: (string | number)[]): Promise<T> {
    const { client } = this
    if (!client) throw storeError(this.place, this.isClosed ? 'the store is closed' : `not connected (${this.cause})`)
    try {
      return await inTime(client.sendCommand<T>(command.map(String)), (cause) => this.drop(client, cause))
    } catch (error) {
      // After a failover the name leads to the new primary, while this connection still leads to the old one.
      if (messageOf(error).includes('READONLY')) this.drop(client, error)
      throw storeError(this.place, error)
    }
  }

  async close(): Promise<void> {
    // Answers come in order, so everything sent before this is done. If it fails, so have they.
    await this.send('PING').catch(() => {})
    this.isClosed = true
    clearTimeout(this.retry)
    if (this.client) this.drop(this.client, 'closed')
  }

  private drop(client: Client, cause: unknown): void {
    if (client.isOpen) client.destroy()
    if (client !== this.client) return
    this.client = undefined
    this.cause = messageOf(cause)
    this.reconnect()
  }

  private reconnect(): void {
    if (this.isClosed) return
    this.retry = setTimeout(() => this.connect().catch(() => this.reconnect()), RECONNECT_MS).unref()
  }
}
