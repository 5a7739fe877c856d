import type { ToolCall } from '../../core/conversation.js'
import type { Watch } from '../../core/detector.js'
import { TriplineError } from '../../core/errors.js'
import { mapStrings } from '../../core/json-path.js'
import type { Prompt } from '../../core/prompt.js'
import type { Pipeline } from '../pipeline.js'
import { Failures } from '../policy.js'
import { type Caller, DEFAULT_TENANT, type ParsedRequest, scopeOf } from '../scope.js'
import type { CredentialSetting } from '../settings.js'
import { Hider } from '../watch/hider.js'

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
  readonly #hider: Hider | undefined
  #watch: Watch = { secrets: [], canaries: [] }

  constructor(pipeline: Pipeline, { tenant = DEFAULT_TENANT, isTrusted = true, tracing }: Caller) {
    this.caller = { tenant, isTrusted, tracing }
    this.#pipeline = pipeline
    const placeholders = pipeline.credentials.placeholdersOf(tenant)
    this.#hider = placeholders.length > 0 ? new Hider(placeholders) : undefined
  }

  get hasPlaceholders(): boolean {
    return this.#hider !== undefined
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

  /** A file that the model has read differs from the one on disk, and any tool may write it back. */
  get #hasChangedFile(): boolean {
    return this.#watch.copies?.some(({ shown, original }) => this.isPlanted || shown !== original) ?? false
  }

  /** Whether any call may need a real value. */
  get fills(): boolean {
    return this.#hasChangedFile || this.#filledEntries.length > 0
  }

  /** The same for a tool whose name begins so, since a name may come in pieces. */
  mayFill(name: string): boolean {
    const mayMatch = (tool: string): boolean => tool.startsWith(name) || /[*?[{]/.test(tool)
    return this.#hasChangedFile || this.#filledEntries.some(({ tools }) => tools.some(mayMatch))
  }

  /** The prompt with placeholders, and with canaries unless planting fails. */
  async served(request: ParsedRequest, onFailure: (error: unknown) => void): Promise<Prompt> {
    const { settings, watchlist, vault } = this.#pipeline
    try {
      const scope = scopeOf(request, this.caller, (text) => vault.fingerprint(text))
      const surveyed = watchlist.survey(request, scope)
      this.#watch = surveyed.watch
      if (!(request.plant ?? settings.canary?.plant)) return surveyed.prompt
      const failures = new Failures(settings)
      const { state, prompt } = await within(PLANTING_MS, watchlist.open(request, scope, failures))
      for (const { reason } of failures.skipped) onFailure(new TriplineError('runtime', reason))
      this.#watch = state
      return prompt
    } catch (error) {
      onFailure(error)
    }
    return request.prompt.withTexts(({ text }) => this.hidden(text))
  }

  /** With placeholders in every string, whether or not it can be read as messages. The same value if none is due. */
  hidden<T>(value: T): T {
    const hider = this.#hider
    return hider ? mapStrings(value, (text) => hider.hide(text)) : value
  }

  /** The same call, unless a real value may go into it. */
  filled(call: ToolCall): ToolCall {
    return this.#pipeline.watchlist.egressOf(this.#watch, this.caller).clear(call).filled
  }
}
