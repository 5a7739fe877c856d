import type { Prober } from '../cift/conversation/prober.js'
import type { Calibration, Probe } from '../cift/probe.js'
import { isRecord } from '../core/collections.js'
import { contentText, type ToolCall } from '../core/conversation.js'
import type { Detector, Scope } from '../core/detector.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import type { InputVerdict, OutputVerdict } from '../core/verdict.js'
import type { ChatModel, GenerateOptions, Reply } from '../model/generation/generate.js'
import type { Model, Reading } from '../model/model.js'
import type { Budget, Budgets } from '../nimbus/budgets.js'
import { shownId } from '../secrets/quotes.js'
import { skippedAttachments } from './attachments.js'
import { noteChecked, requireKnown } from './known-conversations.js'
import { PartialReplies } from './partial-replies.js'
import { type Pipeline, record } from './pipeline.js'
import { Failures, verdictOf } from './policy.js'
import { type GuardedReply, generateThrough } from './relay/generate.js'
import {
  type BeginOptions,
  type Caller,
  type CheckOptions,
  DEFAULT_TENANT,
  type InputRequest,
  type OutputRequest,
  type ParsedRequest,
  parseInputRequest,
  parseOutputRequest,
  parseSuppliedScope,
  scopeOf,
} from './scope.js'
import { type Mode, type MonitorSettings, USUAL_DETECTORS } from './settings.js'
import { monitorSettingsSchema } from './settings-schema.js'
import { Substitutions } from './shadow/substitutions.js'
import { Turn } from './turn.js'

/** @internal */
export interface MonitorSetup {
  pipeline: Pipeline
  prober: Prober | undefined
  budgets: Budgets | undefined
  /** What writes replies, unless it is the prober's model. */
  chat(): Promise<ChatModel>
  close(): Promise<void>
}

/**
 * Algorithm 1 of the AIS paper: plant, probe, generate, scan, account, act. Get one from `createMonitor`. When it cannot
 * give a verdict it throws, and that is never `allow`.
 */
export class Monitor implements ChatModel {
  /** The names of those that are switched on. */
  readonly detectors: readonly string[]
  readonly mode: Mode
  readonly isShadow: boolean
  readonly #setup: MonitorSetup
  readonly #pipeline: Pipeline
  readonly #partials = new PartialReplies<Turn>()

  /** @internal */
  constructor(setup: MonitorSetup) {
    const { detectors, mode, shadow = false } = setup.pipeline.settings
    this.#setup = setup
    this.#pipeline = setup.pipeline
    this.detectors = detectors
    this.mode = mode
    this.isShadow = shadow
  }

  /** Like `probe` and `calibration`, it throws in a monitor that runs without one. */
  get model(): Model {
    if (this.#setup.prober?.model) return this.#setup.prober.model
    throw new TriplineError('unsupported', 'this monitor loads no model')
  }

  get probe(): Probe {
    return this.#prober.probe
  }

  /** The one for the model's precision. */
  get calibration(): Calibration {
    return this.#prober.calibration
  }

  get #prober(): Prober {
    if (this.#setup.prober) return this.#setup.prober
    throw new TriplineError('unsupported', 'the cift detector is switched off')
  }

  /** The verdict before any token of the reply is decoded. Serve its `messages`, if it has any. */
  async checkInput(request: InputRequest, options: CheckOptions = {}): Promise<InputVerdict> {
    return (await this.begin(request, { ...options, repair: false })).verdict
  }

  /** `checkInput` on hidden states that the stack has computed. With `messages` too, their secrets are watched. */
  async checkActivations(request: unknown, caller: Caller = {}): Promise<InputVerdict> {
    const startedAt = performance.now()
    const report = await this.#prober.checkSupplied(request, caller.signal)
    if (isRecord(request) && request.messages)
      return (await this.open(request, caller)).admit(this.#probingBy(() => report))
    const { evidence = [], probing } = report
    const named = parseSuppliedScope(request)
    const scope = this.#scopeOf(named, caller)
    if (named.conversation) await this.#noteChecked(scope, this.#failuresOf(caller))
    const verdict = verdictOf({ evidence, secretsWatched: 0, skipped: [] }, this.#pipeline.policy)
    return record(this.#pipeline, { stage: 'input', scope, caller, startedAt, probing }, verdict)
  }

  /** Checks the prompt, and returns the turn through which to pass the reply, whole or streamed. */
  async begin(request: InputRequest, options?: BeginOptions): Promise<Turn>
  /** @internal */
  async begin(request: ParsedRequest, options?: BeginOptions): Promise<Turn>
  async begin(request: unknown, options: BeginOptions = {}): Promise<Turn> {
    const turn = await this.open(request, options)
    await turn.admit()
    return turn
  }

  /** The verdict before a reply is released or its tool calls run. Release its `output`, if it has one. */
  async checkOutput(request: OutputRequest, options: CheckOptions = {}): Promise<OutputVerdict> {
    const readsTools = this.detectors.some((name) => !USUAL_DETECTORS.some((usual) => usual === name))
    const { output, partial: isPartial, turn: number, ...parsed } = parseOutputRequest(request, readsTools)
    const failures = this.#failuresOf(options)
    const turn = await this.resume(parsed, { ...options, isPartial }, failures)
    turn.context.turn = number ?? turn.context.turn
    options.onWatched?.(turn.context.secrets)
    const verdict = await (isPartial ? turn.checkPartial(contentText(output)) : turn.check(output))
    return withGivenIndices(failures.listedIn(verdict), turn.context.secrets, parsed.secrets ?? [])
  }

  /** All of it in one call, with repair. In-process, the probe reads the pass that yields the first token. */
  async generate(request: InputRequest, options: GenerateOptions & CheckOptions = {}): Promise<GuardedReply> {
    const { tenant, isTrusted, explain, tracing, ...generating } = options
    const isGated = this.mode === 'in-process' && this.#setup.prober?.model
    const turn = await this.open(request, { ...options, repair: true, isRelayed: true })
    if (!isGated) await turn.admit()
    const chat: ChatModel = {
      generate: async (conversation, each) =>
        turn.verdict ? (await this.#setup.chat()).generate(conversation, each) : this.#generateGated(turn, each),
    }
    return generateThrough(turn, chat, generating)
  }

  /** Decodes from the pass that the probe reads, unless its prompt is blocked or has to be cut. */
  async #generateGated(turn: Turn, options?: GenerateOptions): Promise<Reply> {
    const prober = this.#prober
    const uncut = turn.conversation
    const admit = async (pass: Reading): Promise<boolean> => {
      const { action } = await turn.admit(this.#probingBy((context) => prober.checkPrompt(context, pass)))
      return action !== 'block' && turn.conversation === uncut
    }
    try {
      const gate = { ...prober.readingFor(Boolean(turn.context.explain)), admit }
      const reply = await this.model.generate(uncut, { ...options, gate })
      if (turn.conversation === uncut) return reply
    } catch (error) {
      // Before the verdict, it may be the probe's readouts that failed. Shadow mode then goes on without them.
      if (turn.verdict) throw error
      await turn.admit(this.#probingBy(() => Promise.reject(error)))
    }
    return this.model.generate(turn.conversation, options)
  }

  /** The detectors, with the probe reading states that come from elsewhere. */
  #probingBy(checkPrompt: Detector['checkPrompt']): Detector[] {
    return this.#pipeline.detectors.map((each) => (each === this.#prober ? { name: each.name, checkPrompt } : each))
  }

  /** What a principal has spent. */
  budgetOf(principal: string, { tenant = DEFAULT_TENANT }: { tenant?: string } = {}): Promise<Budget> {
    return this.#budgets.read({ tenant, principal })
  }

  /** Gives what had been spent. */
  resetBudget(principal: string, { tenant = DEFAULT_TENANT }: { tenant?: string } = {}): Promise<Budget> {
    return this.#budgets.reset({ tenant, principal })
  }

  get #budgets(): Budgets {
    if (this.#setup.budgets) return this.#setup.budgets
    throw new TriplineError('unsupported', 'the nimbus detector is switched off')
  }

  /** For a tool runtime: the call with real values for its placeholders, where the credential map allows them. */
  fillCredentials(call: ToolCall, { tenant = DEFAULT_TENANT }: { tenant?: string } = {}): ToolCall {
    return this.#pipeline.watchlist.egressOf({ secrets: [], canaries: [] }, { tenant, isTrusted: true }).clear(call)
      .filled
  }

  /**
   * Takes other secrets or another credential map, and reads each `env` and `file` again. What is left out stays as it
   * is. A value that is gone stays hidden and watched, since histories still hold it. If it throws, nothing has changed.
   */
  reload(changes: Pick<MonitorSettings, 'secrets' | 'credentials'> = {}): void {
    const { settings, credentials: map } = this.#pipeline
    const schema = monitorSettingsSchema.pick({ secrets: true, credentials: true })
    const { secrets = settings.secrets, credentials = settings.credentials } = validate(schema, changes, 'reload')
    map.replace({ secrets, credentials })
    Object.assign(settings, { secrets, credentials })
  }

  /** Closes the store, and the model unless it was passed in already loaded. */
  close(): Promise<void> {
    return this.#setup.close()
  }

  /** @internal A turn whose secrets are known and hidden, and whose prompt no detector has read yet. */
  async open(given: unknown, options: BeginOptions): Promise<Turn> {
    const [pipeline, startedAt] = [this.#pipeline, performance.now()]
    const request = this.#withStandIns(parseInputRequest(given), options)
    const attachments = skippedAttachments(request.prompt.conversation.messages, pipeline.settings)
    const scope = this.#scopeOf(request, options)
    const failures = this.#failuresOf(options)
    const watched = await pipeline.watchlist.open(request, scope, failures)
    const { secrets } = watched.state
    // A gateway checks the reply through this same turn.
    if (request.conversation && secrets.length === 0 && !(options.repair && options.isRelayed))
      await this.#noteChecked(scope, failures)
    if (request.id !== undefined) request.id = shownId(request.id, secrets)
    const skipped = [...attachments, ...failures.skipped]
    return new Turn({ pipeline, partials: this.#partials, request, scope, options, watched, skipped, startedAt })
  }

  /** @internal The turn for a reply that comes apart from its prompt. */
  async resume(request: ParsedRequest, options: BeginOptions, failures = this.#failuresOf(options)): Promise<Turn> {
    const [pipeline, startedAt] = [this.#pipeline, performance.now()]
    const scope = this.#scopeOf(request, options)
    const watched = await pipeline.watchlist.resume(this.#withStandIns(request, options), scope, failures)
    const { state } = watched
    if (!request.secrets && request.prompt.messages.length === 0)
      failures.skipped.push(
        ...((await failures.attempt('secret', () => requireKnown(pipeline.vault, scope, state))) ?? []),
      )
    else if (request.conversation && state.secrets.length === 0) await this.#noteChecked(scope, failures)
    return new Turn({ pipeline, partials: this.#partials, request, scope, options, watched, skipped: [], startedAt })
  }

  /** @internal All that shadow mode changes in one request and its reply. */
  substitutions(caller: Caller): Substitutions {
    return new Substitutions(this.#pipeline, caller)
  }

  #noteChecked(scope: Scope, failures: Failures): Promise<void> {
    return failures.attempt('secret', () => noteChecked(this.#pipeline.vault, scope))
  }

  /** They are for a caller that passes the reply through the monitor, whose scan keeps them out of users' files. */
  #withStandIns(request: ParsedRequest, { repair = false }: BeginOptions): ParsedRequest {
    const isWanted = request.standIns ?? (repair && this.#pipeline.settings.standIns !== false)
    return { ...request, standIns: isWanted && !this.isShadow && this.detectors.includes('secret') }
  }

  #failuresOf({ signal }: Caller): Failures {
    return new Failures(this.#pipeline.policy, signal)
  }

  #scopeOf(request: Partial<ParsedRequest>, caller: Caller): Scope {
    return scopeOf(request, caller, (text) => this.#pipeline.vault.fingerprint(text))
  }
}

/** The watched list has no blanks or repeats, and the caller's may. Secrets that it lacks count on from its end. */
function withGivenIndices(verdict: OutputVerdict, watched: readonly string[], given: readonly string[]): OutputVerdict {
  const all = [...given, ...watched.filter((secret) => !given.includes(secret))]
  const evidence = verdict.evidence.map(({ findings, ...item }) => ({
    ...item,
    ...(findings && {
      findings: findings.map((finding) => ({ ...finding, secretIndex: all.indexOf(watched[finding.secretIndex]) })),
    }),
  }))
  return { ...verdict, evidence }
}
