import { LRUCache } from 'lru-cache'
import type { Conversation } from '../core/conversation.js'
import type { Detector, DetectorReport, ReplyContext, Scope, TurnContext, Watch } from '../core/detector.js'
import { TriplineError } from '../core/errors.js'
import { hashJson } from '../core/hash.js'
import type { Vault } from '../store/vault.js'
import { requestsIn } from './agent/requests.js'
import { Disguise, type DisguiseOptions } from './disguise.js'
import type { Guard } from './guard.js'
import { KeptPrompts } from './kept-prompts.js'
import { type RequestFilter, RequestReader } from './request-reader.js'
import { GuardedStep } from './step.js'

/** Beyond this many steps at once, the work waits for the action, so that prompts alone cannot pile it up. */
const MAX_AHEAD = 16
const KEPT_STEPS = 256
/** Each step holds its conversation, so a long one counts as several. */
const CHARACTERS_A_STEP = 2 ** 18
const KEPT_DISGUISED_CHARACTERS = 2 ** 24

export interface GuardsParts extends DisguiseOptions {
  guards: Guard[]
  vault: Vault
  filter?: Pick<RequestFilter, 'strengthOf'>
  seed?: number
}

const nameOf = ({ tenant, principal, conversation }: Scope): string[] => ['guarded', tenant, principal, conversation]

const principalOf = ({ tenant, principal }: Scope): string => JSON.stringify([tenant, principal])

/** A step that was begun before a secret was named would not hide it, so the secrets count too. */
const keyOf = (scope: Scope, conversation: Conversation, disguise: Disguise): string =>
  hashJson([nameOf(scope), conversation, disguise.watch.secrets.toSorted(), disguise.canaries.toSorted()])

/** Starts the guards on a prompt, and finds that work again when the reply is checked, here or on another replica. */
export class Guards implements Detector {
  /** They run together, so a failure is listed under the first. */
  readonly name: string
  readonly readsText = false
  readonly #begun = new WeakMap<TurnContext, GuardedStep>()
  readonly #parts: GuardsParts
  readonly #steps = new LRUCache<string, GuardedStep>({ maxSize: KEPT_STEPS })
  readonly #disguised = new LRUCache<string, string | true>({ maxSize: KEPT_DISGUISED_CHARACTERS })
  readonly #reader: RequestReader
  readonly #prompts: KeptPrompts
  readonly #ahead = new Set<GuardedStep>()

  constructor(parts: GuardsParts) {
    this.name = parts.guards[0].name
    this.#parts = parts
    this.#reader = new RequestReader(parts.filter)
    this.#prompts = new KeptPrompts(parts.vault)
  }

  /** A prompt that was blocked is kept too, since a replay goes on to its reply, but no work is begun on it. */
  async prepare(turn: TurnContext, isBlocked: boolean): Promise<() => void> {
    const disguise = this.#disguiseOf(turn, turn.scope)
    const conversation = disguise.conversation(turn.served)
    await this.#prompts.keep(nameOf(turn.scope), conversation)
    const step = this.#newStep(conversation, turn.scope, disguise)
    this.#begun.set(turn, step)
    if (!isBlocked && this.#ahead.size < MAX_AHEAD) {
      this.#ahead.add(step)
      void step.start(turn.signal).then(() => this.#ahead.delete(step))
    }
    return () => step.cancel()
  }

  async checkReply({ message, isBlocked, isPartial }: ReplyContext, turn: TurnContext): Promise<DetectorReport> {
    if (isPartial) return {}
    const step = this.#begun.get(turn) ?? (await this.#stepOf(turn))
    if (!step) {
      if (isBlocked || !message.tool_calls?.length) return this.#skipped('the prompt is unknown')
      throw new TriplineError('bad-input', 'to guard a tool call, send its messages, or check the input first')
    }
    if (!isBlocked) return step.judge(message, turn)
    step.cancel()
    return this.#skipped('the reply is blocked already')
  }

  /** For a reply that comes apart from its prompt. */
  async #stepOf(turn: TurnContext): Promise<GuardedStep | undefined> {
    const { scope, given } = turn
    const kept = await this.#prompts.find(nameOf(scope))
    const messages = given.messages.length > 0 ? given.messages : kept?.messages
    if (!messages) return undefined
    const disguise = this.#disguiseOf(turn, scope)
    const conversation = disguise.conversation({ messages, tools: given.tools ?? kept?.tools })
    return this.#steps.get(keyOf(scope, conversation, disguise)) ?? this.#newStep(conversation, scope, disguise)
  }

  /** As the guards' model may see it. */
  disguised(conversation: Conversation, watch: Watch): Conversation {
    return this.#disguiseOf(watch).conversation(conversation)
  }

  close(): void {
    for (const step of this.#ahead) step.cancel()
  }

  #skipped(reason: string): DetectorReport {
    return { evidence: [], skipped: this.#parts.guards.map(({ name }) => ({ detector: name, reason })) }
  }

  #disguiseOf(watch: Watch, scope?: Scope): Disguise {
    const earlier = scope && { texts: this.#disguised, principal: principalOf(scope) }
    return new Disguise(watch, this.#parts, earlier)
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
