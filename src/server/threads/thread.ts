// A request thread: the check routes and the gateway, on a monitor of its own.

import { type MessagePort, parentPort } from 'node:worker_threads'
import type { ConfiguredSecrets } from '../../monitor/credentials.js'
import type { StoreKeys } from '../../store/keyring.js'
import { Session } from '../../store/session.js'
import { Vault } from '../../store/vault.js'
import { createCheckingApp } from '../checking-app.js'
import type { Identity } from '../keys.js'
import { type CheckingOptions, openChecking } from '../open-checking.js'
import type { App, Checking } from '../service.js'
import { BodySource, bodyFrom, type Portion } from './body.js'
import { BorrowedQueue, borrowedModel, borrowedStore, recall } from './borrowing.js'
import type { Lent } from './lending.js'
import { Link } from './link.js'

export interface ThreadSetup {
  options: CheckingOptions
  storeKeys: StoreKeys
  resultsKey: Uint8Array
  secrets: ConfiguredSecrets
  hasNimbusEmbedder: boolean
}

export interface Forwarded {
  id: number
  url: string
  method: string
  headers: [string, string][]
  identity: Identity
  body: Portion
}

export type FromMain = Lent & { more(id: number): Promise<Portion> }

interface Exchange {
  left: AbortController
  reader?: ReadableStreamDefaultReader<Uint8Array>
  source?: BodySource
}

const exchanges = new Map<number, Exchange>()
let service: Checking
let app: App

async function portionOf(id: number, waits: boolean): Promise<Portion> {
  const portion = (await exchanges.get(id)?.source?.take({ waits })) ?? { bytes: new Uint8Array(), isLast: true }
  if (portion.isLast) exchanges.delete(id)
  return portion
}

const methods = {
  async open({ options, storeKeys, resultsKey, secrets, hasNimbusEmbedder }: ThreadSetup): Promise<void> {
    const embedBy = (name: 'embedForNimbus' | 'embedForGuards') => ({
      embed: (text: string) => main.call(name, [text]) as Promise<Float32Array>,
    })
    service = await openChecking(
      {
        ...options,
        // The main thread has read these from their files, and has given the warnings.
        secrets: [],
        credentials: [],
        onWarning() {},
        load: (name, given) => borrowedModel(main, name, given),
        embedder: embedBy('embedForGuards'),
        classifier: { score: (text) => main.call('classify', [text]) as Promise<number> },
        borrowed: {
          vault: new Vault(await Session.start(borrowedStore(main), storeKeys)),
          nimbusEmbedder: hasNimbusEmbedder ? embedBy('embedForNimbus') : undefined,
          results: {
            key: resultsKey,
            recall: (keys) => recall(main, keys),
            remember: (...args) => main.tell('remember', args),
          },
        },
      },
      queue,
      {
        onDecision: (decision) => main.tell('onDecision', [decision]),
        onShadowFailure: (failure) => main.tell('onShadowFailure', [failure]),
        write: (line) => main.tell('log', [line]),
      },
    )
    service.credentials.configured = secrets
    app = createCheckingApp(service)
  },

  async answer({ id, url, identity, body, ...init }: Forwarded) {
    const exchange: Exchange = { left: new AbortController() }
    exchanges.set(id, exchange)
    const request = new Request(url, {
      ...init,
      ...(init.method === 'POST' && { body: bodyFrom(body, () => main.call('more', [id])), duplex: 'half' }),
    })
    // A request made with a signal holds its own only weakly, and a stream outlives the references to it.
    Object.defineProperty(request, 'signal', { value: exchange.left.signal })
    const { status, headers, body: answered } = await app.fetch(request, { identity })
    exchange.reader = answered?.getReader()
    exchange.source = exchange.reader && new BodySource(exchange.reader)
    if (exchange.left.signal.aborted) void exchange.reader?.cancel().catch(() => {})
    return { status, headers: [...headers], body: answered && (await portionOf(id, false)) }
  },

  more: (id: number) => portionOf(id, true),

  /** The exchange is over, whether or not its answer was. */
  end(id: number, hasLeft: boolean): void {
    const exchange = exchanges.get(id)
    exchanges.delete(id)
    if (hasLeft) exchange?.left.abort()
    void exchange?.reader?.cancel().catch(() => {})
  },

  work: (id: number) => queue.start(id),

  reload(secrets: ConfiguredSecrets): void {
    service.credentials.configured = secrets
  },

  backlog: () => service.shadow?.backlog.size ?? 0,

  async close(ms: number): Promise<void> {
    await service.shadow?.backlog.drain(ms)
    await service.monitor.close()
  },
}

export type ThreadMethods = typeof methods

const main: Link<FromMain> = new Link(parentPort as MessagePort, methods)
const queue: BorrowedQueue = new BorrowedQueue(main)
