import { setTimeout as sleep } from 'node:timers/promises'
import type { Logger } from 'pino'
import { messageOf } from '../../core/errors.js'
import type { Vault } from '../../store/vault.js'
import type { Metrics } from '../metrics.js'
import type { DecisionAlert, Suppressed } from './alert.js'
import {
  addCount,
  admit,
  claim,
  emptyOutbox,
  GIVE_UP_MS,
  hasWork,
  MOST_PENDING,
  type Outbox,
  outcomeOf,
  type Pending,
  settle,
  suppress,
} from './outbox.js'
import type { Delivery, Webhook } from './webhook.js'

export interface SenderOptions {
  webhook: Webhook
  vault: Vault
  metrics: Metrics
  log: Logger
  perMinute?: number
}

const OUTBOX = ['alerts']
const DEFAULT_PER_MINUTE = 60
const SENT_AT_ONCE = 8
/** How often it looks for retries, and for alerts that another replica has left. */
const POLL_MS = 1000
/** The least time between two writes of the outbox, which bounds what a flood costs the store. */
const PAUSE_MS = 100
/** For requests under way when the service stops. */
const CLOSING_MS = 3000

/** Sends alerts in the background, through an outbox in the store that all replicas share. */
export class AlertSender {
  /** What has happened since the outbox was last written. It stays here while the store is down. */
  readonly #added: DecisionAlert[] = []
  #overflow: Suppressed[] = []
  readonly #attempted: [Pending, Delivery][] = []
  readonly #sending = new Set<Promise<void>>()
  readonly #stop = new AbortController()
  readonly #running: Promise<void>
  #wake = new AbortController()
  #isClosing = false
  #isStoreDown = false

  constructor(private readonly options: SenderOptions) {
    this.#running = this.#run()
  }

  /** Returns at once. */
  add(alert: DecisionAlert): void {
    const { tenant, type } = alert
    if (this.#added.filter((each) => each.type === type).length < MOST_PENDING) this.#added.push(alert)
    else addCount(this.#overflow, { tenant, type, count: 1 })
    this.#wake.abort()
  }

  /** What is not sent by then is in the store, for the next start or another replica. */
  async close(): Promise<void> {
    this.#isClosing = true
    this.#wake.abort()
    await this.#running
    const deadline = setTimeout(() => this.#stop.abort(), CLOSING_MS)
    await Promise.all(this.#sending)
    clearTimeout(deadline)
    await this.#step()
    if (this.#added.length) this.options.log.error({ count: this.#added.length }, 'alerts lost')
  }

  async #run(): Promise<void> {
    while (!this.#isClosing) {
      this.#wake = new AbortController()
      if (await this.#step()) await sleep(PAUSE_MS)
      await sleep(POLL_MS, undefined, { signal: this.#wake.signal, ref: false }).catch(() => {})
    }
  }

  /** True if it wrote the outbox, or tried to. */
  async #step(): Promise<boolean> {
    const { vault, metrics, log } = this.options
    const room = this.#isClosing ? 0 : SENT_AT_ONCE - this.#sending.size
    try {
      if (this.#added.length + this.#overflow.length + this.#attempted.length === 0) {
        const outbox = await vault.get<Outbox>(OUTBOX)
        metrics.setPendingAlerts(outbox?.pending.length ?? 0)
        if (!outbox || room === 0 || !hasWork(outbox, Date.now())) return false
      }
      for (const alert of await this.#write(room)) this.#send(alert)
      this.#isStoreDown = false
    } catch (error) {
      if (!this.#isStoreDown) log.error({ cause: messageOf(error) }, 'alerts wait for the store')
      this.#isStoreDown = true
    }
    return true
  }

  /** Stores all that has happened, and claims up to `room` alerts, in one update. */
  async #write(room: number): Promise<Pending[]> {
    const { vault, metrics, perMinute = DEFAULT_PER_MINUTE } = this.options
    const [added, attempted, overflow] = [[...this.#added], [...this.#attempted], structuredClone(this.#overflow)]
    let [claimed, refused]: [Pending[], DecisionAlert[]] = [[], []]
    const stored = await vault.update<Outbox>(OUTBOX, 2 * GIVE_UP_MS, (outbox = emptyOutbox()) => {
      const now = Date.now()
      for (const [alert, delivery] of attempted) settle(outbox, alert, delivery, now)
      for (const each of overflow) suppress(outbox, each, now)
      refused = added.filter((alert) => !admit(outbox, alert, perMinute, now))
      claimed = claim(outbox, room, now)
      return outbox
    })
    this.#added.splice(0, added.length)
    this.#attempted.splice(0, attempted.length)
    // More may have been counted meanwhile.
    for (const each of overflow) addCount(this.#overflow, { ...each, count: -each.count })
    this.#overflow = this.#overflow.filter(({ count }) => count > 0)
    for (const { type } of refused) metrics.countAlerts(type, 'suppressed')
    for (const { type, count } of overflow) metrics.countAlerts(type, 'suppressed', count)
    metrics.setPendingAlerts(stored?.pending.length ?? 0)
    return claimed
  }

  #send(alert: Pending): void {
    const { webhook, metrics, log } = this.options
    const sending = webhook.send(alert, this.#stop.signal).then((delivery) => {
      const outcome = outcomeOf(alert, delivery, Date.now())
      metrics.countAlerts(alert.payload.type, outcome)
      if (!delivery.isDelivered) {
        const facts = { webhookId: alert.id, attempts: alert.attempts, cause: delivery.cause }
        if (outcome === 'expired') log.error(facts, 'alert given up')
        else log.warn(facts, 'alert not delivered')
      }
      this.#attempted.push([alert, delivery])
      this.#sending.delete(sending)
      this.#wake.abort()
    })
    this.#sending.add(sending)
  }
}
