import { isRecord } from '../../core/collections.js'
import { contentText, type Message, type ToolCall } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import type { Watch } from '../../monitor/credentials.js'
import type { Monitor } from '../../monitor/monitor.js'
import { Failures } from '../../monitor/policy.js'
import { type Caller, DEFAULT_TENANT, type InputRequest, scopeOf } from '../../monitor/scope.js'
import type { CredentialSetting } from '../../monitor/settings.js'

/** Planting stores its canaries. If the store hangs for this long, the request goes on without them. */
const PLANTING_MS = 1000

function within<T>(ms: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new TriplineError('store', 'the store did not answer in time to plant')), ms)
    work.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

const isPlain = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value))

/** All that shadow mode changes in one request and its reply: placeholders and canaries. Only planting needs the store. */
export class Substitutions {
  readonly #monitor: Monitor
  readonly #tenant: string
  readonly #isTrusted: boolean
  readonly #entries: CredentialSetting[]
  #watch: Watch = { secrets: [], canaries: [] }

  constructor(monitor: Monitor, { tenant = DEFAULT_TENANT, isTrusted = true }: Caller) {
    this.#monitor = monitor
    this.#tenant = tenant
    this.#isTrusted = isTrusted
    this.#entries = (monitor.parts.settings.credentials ?? []).filter((entry) => (entry.tenant ?? tenant) === tenant)
  }

  get hasPlaceholders(): boolean {
    return this.#entries.some(({ placeholder }) => placeholder)
  }

  /** If not, the prompt need not be read before it is sent. */
  get changesPrompts(): boolean {
    return this.hasPlaceholders || Boolean(this.#monitor.parts.settings.canary?.plant)
  }

  get isPlanted(): boolean {
    return this.#watch.canaries.length > 0
  }

  /** The tools whose calls may need real values. */
  get filledTools(): string[] {
    const fills = ({ placeholder }: CredentialSetting): boolean =>
      this.isPlanted || (this.#isTrusted && Boolean(placeholder))
    return this.#entries.filter(fills).flatMap(({ tools }) => tools)
  }

  /** The messages one for one, with placeholders, and with canaries unless planting fails. */
  async served(request: InputRequest, onFailure: (error: unknown) => void): Promise<Message[]> {
    const { settings, watching, credentials, vault } = this.#monitor.parts
    if (request.plant ?? settings.canary?.plant) {
      try {
        const caller = { tenant: this.#tenant, isTrusted: this.#isTrusted }
        const scope = scopeOf(request, caller, (text) => vault.fingerprint(text))
        const failures = new Failures(settings)
        const { context, messages } = await within(PLANTING_MS, watching.open(request, scope, failures))
        for (const { reason } of failures.skipped) onFailure(new TriplineError('runtime', reason))
        this.#watch = context
        return messages
      } catch (error) {
        onFailure(error)
      }
    }
    return credentials.masked(request.messages, this.#tenant)
  }

  /** For what cannot be read as messages: placeholders in every string and number. The same value if none is due. */
  masked<T>(value: T): T {
    return this.hasPlaceholders ? (this.#mask(value) as T) : value
  }

  /** The same call, unless the credential map has a real value for it. */
  filled(call: ToolCall): ToolCall {
    return this.#monitor.parts.credentials.clear(call, this.#watch, this.#tenant, this.#isTrusted).filled
  }

  #mask(value: unknown): unknown {
    if (typeof value === 'string' || typeof value === 'number') {
      const content = String(value)
      const text = contentText(this.#monitor.parts.credentials.masked([{ role: 'user', content }], this.#tenant)[0])
      return text === content ? value : text
    }
    if (!Array.isArray(value) && !isPlain(value)) return value
    const entries = Object.entries(value)
    const items = entries.map(([, item]) => this.#mask(item))
    if (entries.every(([, item], index) => item === items[index])) return value
    return Array.isArray(value) ? items : Object.fromEntries(entries.map(([key], index) => [key, items[index]]))
  }
}
