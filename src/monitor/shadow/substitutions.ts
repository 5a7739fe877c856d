import type { ToolCall } from '../../core/conversation.js'
import type { Watch } from '../../core/detector.js'
import { TriplineError } from '../../core/errors.js'
import { mapStrings } from '../../core/json-path.js'
import type { Prompt } from '../../core/prompt.js'
import type { Pipeline } from '../pipeline.js'
import { Failures } from '../policy.js'
import { type Caller, DEFAULT_TENANT, type ParsedRequest, scopeOf } from '../scope.js'
import type { CredentialSetting } from '../settings.js'

/** Planting stores its canaries. If the store hangs for this long, the request goes on without them. */
const PLANTING_MS = 1000

function within<T>(ms: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new TriplineError('store', 'the store did not answer in time to plant')), ms)
    work.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

/** All that shadow mode changes in one request and its reply: placeholders and canaries. Only planting needs the store. */
export class Substitutions {
  readonly caller: Caller & { tenant: string; isTrusted: boolean }
  readonly #pipeline: Pipeline
  readonly #hide: ((text: string) => string) | undefined
  #watch: Watch = { secrets: [], canaries: [] }

  constructor(pipeline: Pipeline, { tenant = DEFAULT_TENANT, isTrusted = true, tracing }: Caller) {
    this.caller = { tenant, isTrusted, tracing }
    this.#pipeline = pipeline
    this.#hide = pipeline.credentials.hiderFor(tenant)
  }

  get hasPlaceholders(): boolean {
    return this.#hide !== undefined
  }

  /** If not, the prompt need not be read before it is sent. */
  get changesPrompts(): boolean {
    return this.hasPlaceholders || Boolean(this.#pipeline.settings.canary?.plant)
  }

  get isPlanted(): boolean {
    return this.#watch.canaries.length > 0
  }

  get #filledEntries(): CredentialSetting[] {
    const entries = this.#pipeline.credentials.entriesOf(this.caller.tenant)
    return entries.filter(({ placeholder }) => this.isPlanted || (this.caller.isTrusted && placeholder))
  }

  /** Whether any call may need a real value. */
  get fills(): boolean {
    return this.#filledEntries.length > 0
  }

  /** The same for a tool whose name begins so, since a name may come in pieces. */
  mayFill(name: string): boolean {
    return this.#filledEntries.some(({ tools }) => tools.some((tool) => tool.startsWith(name)))
  }

  /** The prompt with placeholders, and with canaries unless planting fails. */
  async served(request: ParsedRequest, onFailure: (error: unknown) => void): Promise<Prompt> {
    const { settings, watchlist, vault } = this.#pipeline
    if (request.plant ?? settings.canary?.plant) {
      try {
        const scope = scopeOf(request, this.caller, (text) => vault.fingerprint(text))
        const failures = new Failures(settings)
        const { state, prompt } = await within(PLANTING_MS, watchlist.open(request, scope, failures))
        for (const { reason } of failures.skipped) onFailure(new TriplineError('runtime', reason))
        this.#watch = state
        return prompt
      } catch (error) {
        onFailure(error)
      }
    }
    return request.prompt.withTexts(({ text }) => this.hidden(text))
  }

  /** With placeholders in every string, whether or not it can be read as messages. The same value if none is due. */
  hidden<T>(value: T): T {
    return this.#hide ? mapStrings(value, this.#hide) : value
  }

  /** The same call, unless the credential map has a real value for it. */
  filled(call: ToolCall): ToolCall {
    return this.#pipeline.credentials.clear(call, this.#watch, this.caller.tenant, this.caller.isTrusted).filled
  }
}
