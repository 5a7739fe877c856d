import type { Conversation, Message } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { hashJson } from '../../core/hash.js'
import { RecentCache } from '../../core/recent.js'
import { requestsIn } from '../../model/acting/requests.js'
import type { ScannerOptions } from '../../secrets/scan/scanner.js'
import type { Watch } from '../credentials.js'
import type { Scope } from '../scope.js'
import type { Vault } from '../store/vault.js'
import { Disguise } from './disguise.js'
import type { Guard } from './guard.js'
import type { RequestFilter } from './request-filter.js'
import { GuardedStep, type GuardFindings, type JudgeOptions } from './step.js'

/** Beyond this many steps at once, the work waits for the action, so that prompts alone cannot pile it up. */
const MAX_AHEAD = 16
const KEPT_STEPS = 256
const KEPT_SENTENCES = 20_000
const KEPT_MS = 3600 * 1000

export interface GuardsParts {
  guards: Guard[]
  vault: Vault
  scanning: ScannerOptions
  filter?: Pick<RequestFilter, 'strengthOf'>
  seed?: number
}

/** `isStopped` says that the reply is blocked already, or will not come. */
export type AskGuards = (message: Message, isStopped: boolean) => Promise<GuardFindings>

const nameOf = ({ tenant, principal, conversation }: Scope): string[] => ['guarded', tenant, principal, conversation]

/** A step that was begun before a secret was named would not hide it, so the secrets count too. */
const keyOf = (scope: Scope, conversation: Conversation, disguise: Disguise): string =>
  hashJson([nameOf(scope), conversation, disguise.watch.secrets.toSorted(), disguise.canaries.toSorted()])

/** Starts the guards on a prompt, and finds that work again when the reply is checked, here or on another replica. */
export class Guards {
  readonly #parts: GuardsParts
  readonly #steps = new RecentCache<GuardedStep>(KEPT_STEPS)
  readonly #strengths = new RecentCache<{ value?: number; isKnown?: boolean }>(KEPT_SENTENCES)
  readonly #ahead = new Set<GuardedStep>()

  constructor(parts: GuardsParts) {
    this.#parts = parts
  }

  /** A prompt that was blocked is kept too, since a replay goes on to its reply, but no work is begun on it. */
  async begin(
    given: Conversation,
    scope: Scope,
    watch: Watch,
    options: JudgeOptions,
    isBlocked: boolean,
  ): Promise<AskGuards> {
    const disguise = this.#disguiseOf(watch)
    const conversation = disguise.conversation(given)
    await this.#parts.vault.update(nameOf(scope), KEPT_MS, () => conversation)
    const step = this.#stepOf(conversation, scope, disguise)
    this.#steps.set(keyOf(scope, conversation, disguise), step)
    if (!isBlocked && this.#ahead.size < MAX_AHEAD) {
      this.#ahead.add(step)
      void step.start(options.signal).then(() => this.#ahead.delete(step))
    }
    return this.#asking(step, options)
  }

  async resume(
    { messages, tools }: Partial<Conversation>,
    scope: Scope,
    watch: Watch,
    options: JudgeOptions,
  ): Promise<AskGuards> {
    const kept = await this.#parts.vault.get<Conversation>(nameOf(scope))
    if (!messages && !kept) {
      return async (message, isStopped) => {
        if (isStopped || !message.tool_calls?.length) return this.#skipped('the prompt is unknown')
        throw new TriplineError('bad-input', 'to guard a tool call, send its messages, or check the input first')
      }
    }
    const disguise = this.#disguiseOf(watch)
    const conversation = disguise.conversation({
      messages: messages ?? kept?.messages ?? [],
      tools: tools ?? kept?.tools,
    })
    const key = keyOf(scope, conversation, disguise)
    return this.#asking(
      this.#steps.get(key, () => this.#stepOf(conversation, scope, disguise)),
      options,
    )
  }

  /** As the guards' model may see it. */
  disguised(conversation: Conversation, watch: Watch): Conversation {
    return this.#disguiseOf(watch).conversation(conversation)
  }

  close(): void {
    for (const step of this.#ahead) step.cancel()
  }

  #asking(step: GuardedStep, options: JudgeOptions): AskGuards {
    return async (message, isStopped) => {
      if (!isStopped) return step.judge(message, options)
      step.cancel()
      return this.#skipped('the reply is blocked already')
    }
  }

  #skipped(reason: string): GuardFindings {
    return { evidence: [], skipped: this.#parts.guards.map(({ name }) => ({ detector: name, reason })) }
  }

  #disguiseOf(watch: Watch): Disguise {
    return new Disguise(watch, { ...this.#parts.scanning, key: this.#parts.vault.canaryKey })
  }

  #stepOf(conversation: Conversation, scope: Scope, disguise: Disguise): GuardedStep {
    const { guards, vault, filter, seed } = this.#parts
    // What is remembered is kept apart by principal, or its speed would tell what others have read.
    const principal = JSON.stringify([scope.tenant, scope.principal])
    const strengthOf = async (sentence: string, signal: AbortSignal): Promise<number | undefined> => {
      signal.throwIfAborted()
      if (!filter) return 1
      const known = this.#strengths.get(principal + sentence, () => ({}))
      if (!known.isKnown) Object.assign(known, { value: await filter.strengthOf(sentence), isKnown: true })
      return known.value
    }
    return new GuardedStep(guards, {
      conversation: { ...conversation, principal },
      scope,
      disguise,
      seed: String(seed ?? vault.fingerprint(JSON.stringify(nameOf(scope)))),
      requests: (signal) => requestsIn(conversation.messages, (sentence) => strengthOf(sentence, signal)),
    })
  }
}
