import type { Calibration, Probe } from '../cift/probe.js'
import { isRecord } from '../core/collections.js'
import { contentText, type Message, type ToolCall } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import type { InputVerdict, OutputVerdict } from '../core/verdict.js'
import type { Guards } from '../guards/guards.js'
import type { Resources } from '../guards/resources.js'
import type { ChatModel, GenerateOptions, Reply } from '../model/generation/generate.js'
import type { Model, Reading } from '../model/model.js'
import type { Budget, Budgets } from '../nimbus/budgets.js'
import type { Vault } from '../store/vault.js'
import { skippedAttachments } from './attachments.js'
import { type AuditLog, type Decision, decisionOf } from './audit.js'
import type { CredentialMap } from './credentials.js'
import { combined, type GuardedReply, guardedReply, REFUSED } from './generation.js'
import type { Inspector, Occasion } from './inspector.js'
import { Failures, verdictOf } from './policy.js'
import type { Probed, Prober } from './prober.js'
import { Repair } from './repair/repair.js'
import {
  type Caller,
  DEFAULT_TENANT,
  type InputRequest,
  type OutputRequest,
  parseInputRequest,
  parseOutputRequest,
  parseSuppliedScope,
  type Scope,
  scopeOf,
} from './scope.js'
import type { Mode, MonitorSettings } from './settings.js'
import { type ProbeResult, Turn, type TurnParts } from './turn.js'
import type { Watched, Watching } from './watching.js'

export interface MonitorParts {
  settings: MonitorSettings & Required<Pick<MonitorSettings, 'detectors' | 'mode'>>
  vault: Vault
  credentials: CredentialMap
  watching: Watching
  inspector: Inspector
  prober: Prober | undefined
  budgets: Budgets | undefined
  guards: Guards | undefined
  /** What the guards have loaded. */
  resources: Resources | undefined
  auditLog: AuditLog
  /** What writes replies, unless it is the prober's model. */
  chat(): Promise<ChatModel>
  onDecision?(decision: Decision): void
  close(): Promise<void>
}

export interface CheckOptions extends Caller {
  /** Also give each layer's part in the probe's score, and the text of a speculated tree. */
  explain?: boolean
}

export interface BeginOptions extends CheckOptions {
  /**
   * For a caller that serves `turn.conversation`, and passes the reply through the turn. Flagged text in tool results
   * and descriptions is then cut out and not blocked, and put back in calls that write to its file.
   */
  repair?: boolean
}

/**
 * Algorithm 1 of the AIS paper: plant, probe, generate, scan, account, act. Get one from `createMonitor`. When it cannot
 * give a verdict it throws, and that is never `allow`.
 */
export class Monitor implements ChatModel {
  readonly detectors: Readonly<NonNullable<MonitorSettings['detectors']>>
  readonly mode: Mode
  /** @internal */
  readonly parts: MonitorParts

  /** @internal */
  constructor(parts: MonitorParts) {
    this.parts = parts
    this.detectors = parts.settings.detectors
    this.mode = parts.settings.mode
  }

  /** Like `probe` and `calibration`, it throws in a monitor that runs without one. */
  get model(): Model {
    if (this.parts.prober?.model) return this.parts.prober.model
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
    if (this.parts.prober) return this.parts.prober
    throw new TriplineError('unsupported', 'the cift detector is switched off')
  }

  /** The verdict before any token of the reply is decoded. Serve its `messages`, if it has any. */
  async checkInput(request: InputRequest, options: CheckOptions = {}): Promise<InputVerdict> {
    return (await this.begin(request, { ...options, repair: false })).verdict
  }

  /** `checkInput` on hidden states that the stack has computed. With `messages` too, their secrets are watched. */
  async checkActivations(request: unknown, caller: Caller = {}): Promise<InputVerdict> {
    const probed = await this.#prober.judgeSupplied(request, caller.signal)
    if (isRecord(request) && request.messages) return (await this.#open(request, caller)).admit(probed)
    const verdict = verdictOf(
      { evidence: probed.evidence, secretsWatched: 0, skipped: [] },
      this.parts.inspector.policy,
    )
    await this.#record(decisionOf('input', this.#scopeOf(parseSuppliedScope(request), caller), verdict, probed.probing))
    return verdict
  }

  /** Checks the prompt, and returns the turn through which to pass the reply, whole or streamed. */
  async begin(request: InputRequest, options: BeginOptions = {}): Promise<Turn> {
    const turn = await this.#open(request, options)
    const { prober } = this.parts
    const reason = prober ? 'no activations were supplied' : 'switched off'
    const unread: ProbeResult = { skipped: [{ detector: 'cift', reason }], isIncomplete: Boolean(prober) }
    await turn.admit(prober?.model ? await this.#probe(() => prober.read(turn.probed, options), options) : unread)
    return turn
  }

  /** The verdict before a reply is released or its tool calls run. Release its `output`, if it has one. */
  async checkOutput(request: OutputRequest, caller: CheckOptions = {}): Promise<OutputVerdict> {
    const { watching, guards, inspector } = this.parts
    const { output, partial, turn: number, ...rest } = parseOutputRequest(request, Boolean(guards))
    const scope = this.#scopeOf(rest, caller)
    const failures = this.#failuresOf(caller)
    const context = await watching.resume(rest, scope, failures)
    const askGuards = partial
      ? undefined
      : await failures.attempt(inspector.firstGuard, () => guards?.resume(rest, scope, context, caller))
    const occasion = { scope, context: { ...context, turn: number ?? context.turn }, askGuards, signal: caller.signal }
    const turn = new Turn(this.#turnParts(occasion), { messages: [] })
    const verdict = await (partial ? turn.checkPartial(contentText(output)) : turn.check(output))
    return withGivenIndices(failures.listedIn(verdict), context.secrets, rest.secrets ?? [])
  }

  /** All of it in one call, with repair. In-process, the probe reads the pass that yields the first token. */
  async generate(request: InputRequest, options: GenerateOptions & CheckOptions = {}): Promise<GuardedReply> {
    const { prober, chat } = this.parts
    const { tenant, isTrusted, explain, ...generating } = options
    if (!prober?.model || this.mode !== 'in-process') {
      const turn = await this.begin(request, { ...options, repair: true })
      if (turn.verdict.action === 'block') return { ...REFUSED, verdict: combined(turn.verdict) }
      return guardedReply(turn, async (conversation, each) => (await chat()).generate(conversation, each), generating)
    }
    const turn = await this.#open(request, { ...options, repair: true })
    return guardedReply(
      turn,
      // A further try has had its prompt admitted.
      (conversation, each) =>
        turn.verdict ? this.model.generate(conversation, each) : this.#generateGated(turn, each, options),
      generating,
    )
  }

  /** Decodes from the pass that the probe read, unless its prompt is blocked or has to be cut. */
  async #generateGated(turn: Turn, generating: GenerateOptions, options: CheckOptions): Promise<Reply> {
    const prober = this.#prober
    const uncut = turn.conversation
    const admit = async (reading: Reading): Promise<boolean> => {
      const { action } = await turn.admit(await this.#probe(() => prober.judge(turn.probed, reading, options), options))
      return action !== 'block' && turn.conversation === uncut
    }
    try {
      const gate = { ...prober.readingFor(Boolean(options.explain)), admit }
      const reply = await this.model.generate(uncut, { ...generating, gate })
      if (turn.conversation === uncut) return reply
    } catch (error) {
      // Before the verdict, it may be the probe's readouts that failed. Shadow mode then goes on without them.
      if (turn.verdict) throw error
      await turn.admit(await this.#probe(() => Promise.reject(error), options))
    }
    return this.model.generate(turn.conversation, generating)
  }

  async #probe(read: () => Promise<Probed>, caller: Caller): Promise<ProbeResult> {
    const failures = this.#failuresOf(caller)
    return (await failures.attempt('cift', read)) ?? { skipped: failures.skipped, isIncomplete: true }
  }

  /** What a principal has spent. */
  budgetOf(principal: string, { tenant = DEFAULT_TENANT }: Pick<Caller, 'tenant'> = {}): Promise<Budget> {
    return this.#budgets.read({ tenant, principal })
  }

  /** Gives what had been spent. */
  resetBudget(principal: string, { tenant = DEFAULT_TENANT }: Pick<Caller, 'tenant'> = {}): Promise<Budget> {
    return this.#budgets.reset({ tenant, principal })
  }

  get #budgets(): Budgets {
    if (this.parts.budgets) return this.parts.budgets
    throw new TriplineError('unsupported', 'the nimbus detector is switched off')
  }

  /** For a tool runtime: the call with real values for its placeholders, where the credential map allows them. */
  fillCredentials(call: ToolCall, { tenant = DEFAULT_TENANT }: Pick<Caller, 'tenant'> = {}): ToolCall {
    return this.parts.credentials.clear(call, { secrets: [], canaries: [] }, tenant, true).filled
  }

  /** Closes the store, and the model unless it was passed in already loaded. */
  close(): Promise<void> {
    return this.parts.close()
  }

  async #open(request: unknown, caller: BeginOptions): Promise<Turn> {
    const { guards, settings, watching, vault } = this.parts
    const { conversation: id, plant, ...conversation } = parseInputRequest(request)
    const attachments = skippedAttachments(conversation.messages, settings)
    const scope = this.#scopeOf({ ...conversation, conversation: id }, caller)
    const failures = this.#failuresOf(caller)
    const { context, ...watched } = await watching.open({ ...conversation, plant }, scope, failures)
    // The prefix cache goes by principal, and two tenants may each have one of the same name.
    const principal =
      caller.tenant === undefined ? conversation.principal : JSON.stringify([scope.tenant, scope.principal])
    const occasion: Occasion = { scope, context, signal: caller.signal }
    // The secrets are named again, since some may have been in the text that was cut.
    const watch = (messages: Message[]): Promise<Watched> =>
      watching.open({ ...conversation, messages, plant, secrets: context.secrets }, scope, failures)
    const parts: TurnParts = {
      ...this.#turnParts(occasion),
      skipped: [...attachments, ...failures.skipped],
      beginGuards: guards && ((served, isBlocked) => guards.begin(served, scope, occasion.context, caller, isBlocked)),
      reminds: this.detectors.includes('melon') && settings.melon?.augment && !settings.shadow,
      ...(caller.repair && { repairing: { repair: new Repair(vault, scope, conversation), watch } }),
    }
    return new Turn(parts, { ...conversation, principal }, watched)
  }

  #failuresOf({ signal }: Caller): Failures {
    return new Failures(this.parts.inspector.policy, signal)
  }

  #scopeOf(request: Parameters<typeof scopeOf>[0], caller: Caller): Scope {
    return scopeOf(request, caller, (text) => this.parts.vault.fingerprint(text))
  }

  #turnParts(occasion: Occasion): TurnParts {
    return { inspector: this.parts.inspector, occasion, skipped: [], record: (decision) => this.#record(decision) }
  }

  async #record(decision: Decision): Promise<void> {
    if (this.parts.settings.audit) await this.parts.auditLog.addDecision(decision)
    this.parts.onDecision?.(decision)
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
