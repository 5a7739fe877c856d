import type { Conversation, Message } from '../core/conversation.js'
import type { InputVerdict, OutputVerdict } from '../core/verdict.js'
import { remindersFor, withReminders } from '../melon/reminders.js'
import { type Decision, decisionOf } from './audit.js'
import type { Inspector, Occasion } from './inspector.js'
import { type Findings, verdictOf } from './policy.js'
import type { Probed, ProbedPrompt } from './prober.js'
import { ReplyGuard } from './reply-guard.js'

export interface TurnParts {
  inspector: Inspector
  occasion: Occasion
  /** The prompt before planting and placeholders. */
  given?: Conversation
  record(decision: Decision): Promise<void>
  /** Hands the guards a prompt that has its verdict. */
  beginGuards?(conversation: Conversation, isBlocked: boolean): Promise<Occasion['askGuards']>
  /** MELON-Aug. */
  reminds?: boolean
}

/** One reply's way through the monitor, from its prompt to its release. Get one from `monitor.begin`. */
export class Turn {
  /** What to give the model: planted, with placeholders for real values, and with MELON-Aug's reminders. */
  readonly conversation: Conversation
  /** On the prompt. After a `block`, generate nothing. */
  verdict!: InputVerdict
  /** @internal The request's messages one for one, if planting or a placeholder changed them. */
  readonly planted: Message[] | undefined
  /** @internal What goes after them, by index. */
  readonly reminders: ReadonlyMap<number, string>
  readonly #bare: Conversation
  readonly #parts: TurnParts
  readonly #extras: Pick<InputVerdict, 'messages' | 'detectionChance'>

  /** @internal */
  constructor(
    parts: TurnParts,
    conversation: Conversation,
    extras: Pick<InputVerdict, 'messages' | 'detectionChance'> = {},
  ) {
    this.#parts = parts
    this.#bare = conversation
    this.planted = extras.messages
    this.reminders = parts.reminds ? remindersFor(conversation.messages) : new Map()
    const messages = withReminders(
      conversation.messages,
      this.reminders,
      (content): Message => ({ role: 'user', content }),
    )
    this.conversation = { ...conversation, messages }
    this.#extras = { ...extras, ...(this.reminders.size > 0 && { messages }) }
  }

  /** @internal */
  get probed(): ProbedPrompt {
    const { given = this.#bare, occasion } = this.#parts
    return { given, served: this.conversation, scope: occasion.scope }
  }

  /** @internal Gives the prompt its verdict, from the probe's evidence or the reason for its absence, and the budget. */
  async admit(probed: Probed | Pick<Findings, 'skipped' | 'isIncomplete'>): Promise<InputVerdict> {
    const { inspector, occasion, record } = this.#parts
    const { probing, ...findings } = { evidence: [], skipped: [], probing: undefined, ...probed }
    const spent = (await inspector.charge(occasion, []))?.evidence
    const evidence = [...findings.evidence, ...(spent && spent.score > 0 ? [spent] : [])]
    const verdict = verdictOf(
      { ...findings, evidence, secretsWatched: occasion.context.secrets.length },
      inspector.policy,
    )
    // A prompt has nothing to sanitize.
    if (verdict.action === 'sanitize') verdict.action = 'warn'
    await record(decisionOf('input', occasion.scope, verdict, probing))
    occasion.askGuards = await this.#parts.beginGuards?.(this.#bare, verdict.action === 'block')
    const { id } = this.conversation
    this.verdict = {
      ...(id !== undefined && { id }),
      ...verdict,
      ...(probing?.layers && { layers: probing.layers }),
      ...(verdict.action !== 'block' && this.#extras),
    }
    return this.verdict
  }

  /** The verdict on a whole reply. Release its `output` if it has one, and else the message, unless it is a `block`. */
  async check(message: Message, choice = 0): Promise<OutputVerdict> {
    const verdict = await this.#parts.inspector.inspect({ ...this.#parts.occasion, choice }, message)
    await this.#record(verdict)
    return verdict
  }

  /** @internal For a caller that sends all of a stream's text so far, each time. Only a block is recorded. */
  async checkPartial(text: string): Promise<OutputVerdict> {
    const { inspector, occasion } = this.#parts
    const guard = new ReplyGuard(inspector, occasion, async (verdict) =>
      verdict.action === 'block' ? this.#record(verdict) : undefined,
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

  #record(verdict: OutputVerdict): Promise<void> {
    return this.#parts.record(decisionOf('output', this.#parts.occasion.scope, verdict))
  }
}
