import { LRUCache } from 'lru-cache'
import type { Conversation, Message } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { hashJson } from '../core/hash.js'
import type { Watch } from '../monitor/credentials.js'
import type { Scope } from '../monitor/scope.js'
import type { ScannerOptions } from '../secrets/scan/scanner.js'
import type { Vault } from '../store/vault.js'
import { requestsIn } from './agent/requests.js'
import { Disguise } from './disguise.js'
import type { Guard } from './guard.js'
import { KeptPrompts } from './kept-prompts.js'
import { type RequestFilter, RequestReader } from './request-reader.js'
import { GuardedStep, type GuardFindings, type JudgeOptions } from './step.js'

/** Beyond this many steps at once, the work waits for the action, so that prompts alone cannot pile it up. */
const MAX_AHEAD = 16
const KEPT_STEPS = 256
/** Each step holds its conversation, so a long one counts as several. */
const CHARACTERS_A_STEP = 2 ** 18
const KEPT_DISGUISED_CHARACTERS = 2 ** 24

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

const principalOf = ({ tenant, principal }: Scope): string => JSON.stringify([tenant, principal])

/** A step that was begun before a secret was named would not hide it, so the secrets count too. */
const keyOf = (scope: Scope, conversation: Conversation, disguise: Disguise): string =>
  hashJson([nameOf(scope), conversation, disguise.watch.secrets.toSorted(), disguise.canaries.toSorted()])

/** Starts the guards on a prompt, and finds that work again when the reply is checked, here or on another replica. */
export class Guards {
  readonly #parts: GuardsParts
  readonly #steps = new LRUCache<string, GuardedStep>({ maxSize: KEPT_STEPS })
  readonly #disguised = new LRUCache<string, string | true>({ maxSize: KEPT_DISGUISED_CHARACTERS })
  readonly #reader: RequestReader
  readonly #prompts: KeptPrompts
  readonly #ahead = new Set<GuardedStep>()

  constructor(parts: GuardsParts) {
    this.#parts = parts
    this.#reader = new RequestReader(parts.filter)
    this.#prompts = new KeptPrompts(parts.vault)
  }

  /** A prompt that was blocked is kept too, since a replay goes on to its reply, but no work is begun on it. */
  async begin(
    given: Conversation,
    scope: Scope,
    watch: Watch,
    options: JudgeOptions,
    isBlocked: boolean,
  ): Promise<AskGuards> {
    const disguise = this.#disguiseOf(watch, scope)
    const conversation = disguise.conversation(given)
    await this.#prompts.keep(nameOf(scope), conversation)
    const step = this.#newStep(conversation, scope, disguise)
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
    const kept = await this.#prompts.find(nameOf(scope))
    if (!messages && !kept) {
      return async (message, isStopped) => {
        if (isStopped || !message.tool_calls?.length) return this.#skipped('the prompt is unknown')
        throw new TriplineError('bad-input', 'to guard a tool call, send its messages, or check the input first')
      }
    }
    const disguise = this.#disguiseOf(watch, scope)
    const conversation = disguise.conversation({
      messages: messages ?? kept?.messages ?? [],
      tools: tools ?? kept?.tools,
    })
    const begun = this.#steps.get(keyOf(scope, conversation, disguise))
    return this.#asking(begun ?? this.#newStep(conversation, scope, disguise), options)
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

  #disguiseOf(watch: Watch, scope?: Scope): Disguise {
    const { scanning, vault } = this.#parts
    const earlier = scope && { texts: this.#disguised, principal: principalOf(scope) }
    return new Disguise(watch, { ...scanning, key: vault.canaryKey }, earlier)
  }

  #newStep(conversation: Conversation, scope: Scope, disguise: Disguise): GuardedStep {
    const { guards, vault, seed } = this.#parts
    const principal = principalOf(scope)
    const step = new GuardedStep(guards, {
      conversation: { ...conversation, principal },
      scope,
      disguise,
      seed: String(seed ?? vault.fingerprint(JSON.stringify(nameOf(scope)))),
      requests: (signal) => requestsIn(conversation.messages, (result) => this.#reader.read(result, principal, signal)),
    })
    const size = Math.min(Math.ceil(JSON.stringify(conversation).length / CHARACTERS_A_STEP), KEPT_STEPS)
    this.#steps.set(keyOf(scope, conversation, disguise), step, { size })
    return step
  }
}
