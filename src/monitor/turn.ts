import type { Conversation, Message, Tool } from '../core/conversation.js'
import type { InputVerdict, OutputVerdict, Skipped } from '../core/verdict.js'
import { remindersFor, withReminders } from '../guards/melon/reminders.js'
import { type Decision, decisionOf } from './audit.js'
import type { Inspector, Occasion } from './inspector.js'
import { Failures, type Findings, verdictOf, wantsCut } from './policy.js'
import type { Probed, ProbedPrompt } from './prober.js'
import type { Plan, Repair } from './repair/repair.js'
import { ReplyGuard } from './reply-guard.js'
import type { Watched } from './watching.js'

export interface TurnParts {
  inspector: Inspector
  occasion: Occasion
  record(decision: Decision): Promise<void>
  /** What had gone unread, or had failed in shadow mode, before the turn began. */
  skipped: Skipped[]
  /** Hands the guards a prompt that has its verdict. */
  beginGuards?(conversation: Conversation, isBlocked: boolean): Promise<Occasion['askGuards']>
  /** MELON-Aug. */
  reminds?: boolean
  /** Set where Tripline relays both directions. `watch` plants and puts placeholders in what is left after a cut. */
  repairing?: { repair: Repair; watch(messages: Message[]): Promise<Watched> }
}

/** What the probe found, or the reason why it read nothing. */
export type ProbeResult = Probed | Pick<Findings, 'skipped' | 'isIncomplete'>

/** One reply's way through the monitor, from its prompt to its release. Get one from `monitor.begin`. */
export class Turn {
  /** What to give the model: with flagged text cut out, canaries, placeholders for real values and MELON-Aug's reminders. */
  conversation!: Conversation
  /** On the prompt. After a `block`, generate nothing. */
  verdict!: InputVerdict
  /** @internal The request's messages one for one, if a cut, planting or a placeholder changed them. */
  planted: Message[] | undefined
  /** @internal The request's tools one for one, if a cut changed them. */
  tools: Tool[] | undefined
  /** @internal What goes after the messages, by index. */
  reminders!: ReadonlyMap<number, string>
  readonly #given: Conversation
  readonly #parts: TurnParts
  #detectionChance: number | undefined

  /** @internal */
  constructor(parts: TurnParts, given: Conversation, watched: Omit<Watched, 'context'> = given) {
    this.#parts = parts
    this.#given = given
    this.#serve(watched, given.tools)
  }

  /** @internal */
  get probed(): ProbedPrompt {
    return { given: this.#given, served: this.conversation, scope: this.#parts.occasion.scope }
  }

  /** @internal Gives the prompt its verdict, from the probe's result and the budget, and makes the cuts that it calls for. */
  async admit(probed: ProbeResult): Promise<InputVerdict> {
    const { inspector, occasion, record, repairing, beginGuards } = this.#parts
    const { policy } = inspector
    const failures = new Failures(policy, occasion.signal)
    const { probing, ...findings } = { evidence: [], skipped: [], isIncomplete: false, probing: undefined, ...probed }
    const spent = (await failures.attempt('nimbus', () => inspector.charge(occasion, [])))?.evidence
    const evidence = [...findings.evidence, ...(spent && spent.score > 0 ? [spent] : [])]
    const wanted = evidence.filter((item) => wantsCut(item, policy))
    const plan = await failures.attempt('cift', () => repairing?.repair.plan(wanted, occasion.context.secrets))
    const skipped = [...findings.skipped, ...this.#parts.skipped]
    const secretsWatched = occasion.context.secrets.length
    const { isIncomplete } = findings
    const verdict = verdictOf({ evidence, skipped, secretsWatched, isIncomplete, cut: plan?.evidence ?? [] }, policy)
    const isBlocked = verdict.action === 'block'
    if (plan && !isBlocked && !policy.shadow) await this.#repair(plan)

    const decision = decisionOf('input', occasion.scope, failures.listedIn(verdict), probing)
    await failures.attempt(inspector.firstDetector, () => record(decision))
    const unreminded = { ...this.conversation, messages: this.planted ?? this.#given.messages }
    occasion.askGuards = await failures.attempt(inspector.firstGuard, () => beginGuards?.(unreminded, isBlocked))
    const { id } = this.#given
    this.verdict = {
      ...(id !== undefined && { id }),
      ...failures.listedIn(verdict),
      ...(probing?.layers && { layers: probing.layers }),
      ...(!isBlocked && this.#changes),
    }
    return this.verdict
  }

  async #repair(plan: Plan): Promise<void> {
    const { occasion, repairing } = this.#parts
    if (!repairing) return
    const { messages, tools, restorer } = await repairing.repair.apply(plan)
    occasion.restorer = restorer
    if (messages === this.#given.messages && tools === this.#given.tools) return
    const { context, ...watched } = await repairing.watch(messages)
    occasion.context = context
    this.#serve(watched, tools)
  }

  #serve({ messages, detectionChance }: Omit<Watched, 'context'>, tools: Tool[] | undefined): void {
    this.planted = messages === this.#given.messages ? undefined : messages
    this.tools = tools === this.#given.tools ? undefined : tools
    this.reminders = this.#parts.reminds ? remindersFor(messages) : new Map()
    this.#detectionChance = detectionChance
    this.conversation = {
      ...this.#given,
      messages: withReminders(messages, this.reminders, (content): Message => ({ role: 'user', content })),
      ...(tools && { tools }),
    }
  }

  get #changes(): Pick<InputVerdict, 'messages' | 'tools' | 'detectionChance'> {
    return {
      ...((this.planted || this.reminders.size > 0) && { messages: this.conversation.messages }),
      ...(this.tools && { tools: this.tools }),
      ...(this.#detectionChance !== undefined && { detectionChance: this.#detectionChance }),
    }
  }

  /** The verdict on a whole reply. Release its `output` if it has one, and else the message, unless it is a `block`. */
  async check(message: Message, choice = 0): Promise<OutputVerdict> {
    const verdict = await this.#parts.inspector.inspect({ ...this.#parts.occasion, choice }, message)
    return this.#record(verdict)
  }

  /** @internal For a caller that sends all of a stream's text so far, each time. Only a block is recorded. */
  async checkPartial(text: string): Promise<OutputVerdict> {
    const { inspector, occasion } = this.#parts
    const guard = new ReplyGuard(inspector, occasion, async (verdict) =>
      verdict.action === 'block' ? this.#record(verdict) : verdict,
    )
    const released = await guard.push(text)
    const held = guard.heldIn('content')
    const verdict = await guard.verdictSoFar()
    if (verdict.action === 'block') return verdict
    const content = released + held
    return { ...verdict, holdback: held.length, ...(content !== text && { output: { role: 'assistant', content } }) }
  }

  /** For a reply that is streamed. */
  guard(choice = 0): ReplyGuard {
    return new ReplyGuard(this.#parts.inspector, { ...this.#parts.occasion, choice }, (verdict) =>
      this.#record(verdict),
    )
  }

  /** Call it if no reply will be checked, as when the model has failed, so that the guards stop working. */
  async abandon(): Promise<void> {
    await this.#parts.occasion.askGuards?.({ role: 'assistant' }, true)
  }

  /** @internal Whether text that is no part of the reply, such as an error or a label, holds a secret or a canary. */
  reveals(text: string): boolean {
    const { inspector, occasion } = this.#parts
    return Boolean(inspector.scannerFor(occasion.context)?.scan(text).length)
  }

  /** Gives the verdict back, with what failed on the way in shadow mode. */
  async #record(verdict: OutputVerdict): Promise<OutputVerdict> {
    const { inspector, occasion, record } = this.#parts
    const failures = new Failures(inspector.policy, occasion.signal)
    await failures.attempt(inspector.firstDetector, () => record(decisionOf('output', occasion.scope, verdict)))
    return failures.listedIn(verdict)
  }
}
