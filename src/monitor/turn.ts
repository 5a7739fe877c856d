import { commonPrefixLength } from '../core/collections.js'
import type { Conversation, Message } from '../core/conversation.js'
import type { Detector, Scope, TurnContext } from '../core/detector.js'
import { JsonCursor } from '../core/json-cursor.js'
import { type Json, mapStrings } from '../core/json-path.js'
import { lazy } from '../core/lazy.js'
import type { InputVerdict, OutputVerdict, Skipped } from '../core/verdict.js'
import { remindersFor, withReminders } from '../guards/melon/reminders.js'
import { mayBeChance } from '../secrets/finder.js'
import { isOrdinaryWord } from '../secrets/ordinary.js'
import { redact } from '../secrets/scan/redact.js'
import type { Scanner } from '../secrets/scan/scanner.js'
import { type CheckedReply, checkReply, type ReplyOptions } from './check-reply.js'
import type { Egress } from './egress/egress.js'
import type { PartialReplies, PartialReply } from './partial-replies.js'
import { type Check, type Pipeline, record, switchedOff } from './pipeline.js'
import { actionFor, Failures, type Findings, verdictOf, wantsCut } from './policy.js'
import { guidanceFor } from './reasons.js'
import { type Plan, Repair } from './repair/repair.js'
import type { Restorer } from './repair/restorer.js'
import { ReplyGuard } from './reply-guard.js'
import type { BeginOptions, ParsedRequest } from './scope.js'
import type { Watched } from './watchlist.js'

const DEFAULT_RETRIES = 2

/** A real value may also stand in a tool's description, or in a field that the codec does not read. */
function hiddenInFields<T>(value: T, { prompt, hider }: Watched): T {
  if (!hider) return value
  return mapStrings(value, (text, path) => {
    if (prompt.source.isForProvider?.(path)) return text
    // A PIN can be a part of a model's name, an id or an image.
    const isMeant = ({ value }: { value: string }): boolean => !mayBeChance(value) || value === text || /\s/.test(text)
    return hider.hide(text, hider.find(text).filter(isMeant))
  })
}

/** @internal */
export interface TurnSetup {
  pipeline: Pipeline
  partials: PartialReplies<Turn>
  request: ParsedRequest
  scope: Scope
  options: BeginOptions
  watched: Watched
  /** What went unread, or failed in shadow mode, before the turn began. */
  skipped: Skipped[]
  startedAt: number
}

/** One reply's way through the monitor, from its prompt to its release. Get one from `monitor.begin`. */
export class Turn {
  /** What to give the model: with stand-ins or placeholders for secrets, flagged text cut out, canaries and reminders. */
  conversation!: Conversation
  /** On the prompt. After a `block`, generate nothing. */
  verdict!: InputVerdict
  /** @internal */
  readonly context: TurnContext
  readonly #setup: TurnSetup
  readonly #repair: Repair | undefined
  #watched!: Watched
  #egress!: () => Egress
  #reminders: ReadonlyMap<number, string> = new Map()
  #restorer: Restorer | undefined
  #plan: Plan | undefined
  #retries = 0
  #callOffs: (() => void)[] = []

  /** @internal */
  constructor(setup: TurnSetup) {
    const { pipeline, request, scope, options, watched } = setup
    const { prompt, conversation, plant, standIns, ...row } = request
    // The prefix cache goes by principal, and two tenants may each have one of the same name.
    const principal = options.tenant === undefined ? row.principal : JSON.stringify([scope.tenant, scope.principal])
    const given = { ...row, ...prompt.conversation, principal }
    const { signal, explain } = options
    this.#setup = setup
    this.#repair = options.repair ? new Repair(pipeline.vault, scope, prompt) : undefined
    this.context = {
      ...watched.state,
      scope,
      given,
      served: given,
      signal,
      explain,
      placeholders: pipeline.credentials.placeholdersOf(scope.tenant),
      actionFor: (evidence) => actionFor(evidence, pipeline.policy),
    }
    this.#serve(watched)
  }

  /** @internal Takes the prompt through the detectors, and makes the cuts that the policy calls for. */
  async admit(detectors: readonly Detector[] = this.#setup.pipeline.detectors): Promise<InputVerdict> {
    const { pipeline, request, startedAt } = this.#setup
    const { policy } = pipeline
    const failures = new Failures(policy, this.context.signal)
    const findings: Findings = {
      evidence: [],
      skipped: switchedOff(pipeline, ['cift']),
      secretsWatched: this.context.secrets.length,
    }
    let probing: Check['probing']
    for (const detector of detectors.filter(({ checkPrompt }) => checkPrompt)) {
      const report = await failures.attempt(detector.name, () => detector.checkPrompt?.(this.context))
      findings.evidence.push(...(report?.evidence ?? []))
      findings.skipped.push(...(report?.skipped ?? []))
      findings.isIncomplete ||= report ? report.isIncomplete : detector.name === 'cift'
      probing ??= report?.probing
    }
    const wanted = findings.evidence.filter((item) => wantsCut(item, policy))
    const plan = await failures.attempt('cift', () => this.#repair?.plan(wanted, this.context.secrets))
    findings.skipped.push(...this.#setup.skipped, ...failures.skipped.splice(0))
    const judged = verdictOf({ ...findings, cut: plan?.evidence ?? [] }, policy)
    const isBlocked = judged.action === 'block'
    if (plan && !isBlocked && !policy.shadow) await this.#cut(plan)

    const verdict = await record(pipeline, { ...this.#checkOf('input', startedAt), probing }, judged)
    for (const detector of detectors) {
      const callOff = await failures.attempt(detector.name, () => detector.prepare?.(this.context, isBlocked))
      if (callOff) this.#callOffs.push(callOff)
    }
    this.verdict = {
      ...(request.id !== undefined && { id: request.id }),
      ...failures.listedIn(verdict),
      ...(probing?.layers && { layers: probing.layers }),
      ...(!isBlocked && this.#changes),
    }
    return this.verdict
  }

  async #cut(plan: Plan): Promise<void> {
    const { pipeline, request, scope } = this.#setup
    const { prompt, restorer } = await (this.#repair as Repair).apply(plan)
    this.#plan = plan
    this.#restorer = restorer
    if (prompt === request.prompt) return
    this.#serve(await pipeline.watchlist.open({ ...request, prompt }, scope, new Failures(pipeline.policy)))
  }

  #serve(watched: Watched): void {
    const { pipeline, scope } = this.#setup
    const { detectors, melon, shadow } = pipeline.settings
    const served = hiddenInFields({ ...this.context.given, ...watched.prompt.conversation }, watched)
    this.#egress = lazy(() => pipeline.watchlist.egressOf(watched.state, scope))
    Object.assign(this.context, watched.state, { served })
    this.#watched = watched
    if (detectors.includes('melon') && melon?.augment && !shadow) this.#reminders = remindersFor(served.messages)
    this.conversation = { ...served, messages: withReminders(served.messages, this.#reminders) }
  }

  /** @internal The request to send on: the caller's own, in its own protocol, with only what had to change. */
  get request(): Json {
    return this.#patched(this.#reminders)
  }

  /** @internal The same for a caller that can change texts, and add no message. */
  get unreminded(): Json {
    return this.#patched()
  }

  #patched(reminders?: ReadonlyMap<number, string>): Json {
    return hiddenInFields(this.#watched.prompt.patched(reminders), this.#watched)
  }

  get #changes(): Pick<InputVerdict, 'messages' | 'tools' | 'detectionChance'> {
    const [given, { prompt, detectionChance }] = [this.#setup.request.prompt, this.#watched]
    const isChanged = prompt.messages !== given.messages || this.#reminders.size > 0
    const own = (): Message[] => new JsonCursor(this.request).at('messages').value as Message[]
    return {
      ...(isChanged && { messages: this.#setup.options.isRelayed ? this.conversation.messages : own() }),
      ...(this.conversation.tools !== given.conversation.tools && { tools: this.conversation.tools }),
      ...(detectionChance !== undefined && { detectionChance }),
    }
  }

  /** The verdict on a whole reply. Release its `output` if it has one, and else the message, unless it is a `block`. */
  async check(message: Message, choice = 0): Promise<OutputVerdict> {
    return (await this.checkReply(message, { choice })).verdict
  }

  /** @internal Every reply ends here, whole or streamed. */
  async checkReply(message: Message, given: ReplyOptions): Promise<CheckedReply> {
    const { pipeline, options } = this.#setup
    const { cannotSanitize, queueReply = (work) => work() } = options
    const startedAt = performance.now()
    const check = (): Promise<CheckedReply> =>
      checkReply(pipeline, this.context, { restorer: this.#restorer, egress: this.#egress }, message, {
        cannotSanitize,
        ...given,
      })
    const checked = await (given.isPartial ? check() : queueReply(check))
    const { verdict } = checked
    const isBlocked = verdict.action === 'block'
    // A caller that sends all of a stream's text each time would fill the log.
    if (options.isPartial && !isBlocked) return checked
    const mayRetry =
      this.#repair && checked.isWorthRetrying && this.#retries < (pipeline.settings.retries ?? DEFAULT_RETRIES)
    const retry = checked.retry ?? (mayRetry && { guidance: guidanceFor(verdict) })
    if (retry) this.#retries++
    const declared = this.context.given.tools?.map((tool) => tool.function.name) ?? []
    const tools = declared.filter(
      (name) => isBlocked && message.tool_calls?.some((call) => call.function.name === name),
    )
    const recorded = await record(pipeline, { ...this.#checkOf('output', startedAt), tools }, verdict)
    if (retry && checked.cause) await this.#cutCause(checked.cause)
    return { ...checked, verdict: { ...recorded, ...(retry && { retry }) } }
  }

  /** The next try is made without the sentence that prompted a hijacked call. */
  async #cutCause(sentence: string): Promise<void> {
    const plan = this.#plan && this.#repair?.extend(this.#plan, sentence, this.context.secrets)
    if (plan) await this.#cut(plan)
  }

  #checkOf(stage: Check['stage'], startedAt: number): Check {
    return { stage, scope: this.#setup.scope, caller: this.#setup.options, startedAt, secrets: this.context.secrets }
  }

  /** For a reply that is streamed. */
  guard(choice = 0): ReplyGuard {
    return this.#guard({ choice })
  }

  #guard(options: { choice: number; isDry?: boolean }): ReplyGuard {
    const check = (message: Message, given: ReplyOptions): Promise<CheckedReply> => this.checkReply(message, given)
    return new ReplyGuard(
      {
        pipeline: this.#setup.pipeline,
        context: this.context,
        egress: this.#egress,
        check,
        abandon: () => this.abandon(),
      },
      options,
    )
  }

  /** @internal For a caller that sends all of a stream's text so far, each time. */
  async checkPartial(text: string): Promise<OutputVerdict> {
    return this.#continued(text, false, async ({ guard, released }) => {
      const held = guard.heldIn('content')
      const verdict = await guard.verdictSoFar()
      if (verdict.action === 'block') return verdict
      const content = released + held
      return { ...verdict, holdback: held.length, ...(content !== text && { output: { role: 'assistant', content } }) }
    })
  }

  /** @internal For a text that was checked as if whole, and may yet grow: how many code points of `checked` must wait. */
  async holdbackOf(text: string, checked: string): Promise<number> {
    const points = [...checked]
    return this.#continued(
      text,
      true,
      async ({ released }) => points.length - commonPrefixLength([...released], points),
    )
  }

  #continued<T>(text: string, isDry: boolean, work: (reply: PartialReply<Turn>) => Promise<T>): Promise<T> {
    const start = () => ({ owner: this, guard: this.#guard({ choice: 0, isDry }) })
    return this.#setup.partials.continue(this.context, { text, kind: `${isDry}`, start }, async (reply, added) => {
      // An earlier request's turn now works for this caller.
      Object.assign(reply.owner.#setup, { options: this.#setup.options })
      Object.assign(reply.owner.context, { signal: this.context.signal })
      reply.released += await reply.guard.push(added)
      return work(reply)
    })
  }

  /** Call it if no reply will be checked, as when the model has failed, so that the guards stop working. */
  async abandon(): Promise<void> {
    for (const callOff of this.#callOffs) callOff()
  }

  /** @internal For the secrets, canaries and stand-ins, if there are any. Stand-ins may pass in some fields. */
  scannerFor(passesStandIns: boolean): Scanner | undefined {
    return this.#setup.pipeline.scan.scannerFor(passesStandIns ? { ...this.context, standIns: [] } : this.context)
  }

  /** @internal Whether the model may know a real secret, which an image could then carry out. */
  get isExposed(): boolean {
    return this.context.secrets.some((secret) => !this.#setup.request.standIns || isOrdinaryWord(secret.trim()))
  }

  /**
   * @internal For text that the model did not write, such as an error or an echo of the request. Nothing is charged, so
   * for an untrusted caller only whole copies are redacted: anything less would confirm its guesses.
   */
  redact(text: string, isWholeOnly = !this.context.scope.isTrusted): string {
    const findings = this.scannerFor(true)?.scan(text) ?? []
    return redact(
      text,
      findings.filter(({ exact }) => exact || !isWholeOnly),
    )
  }
}
