import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import type { Message, ToolCall } from '../core/conversation.js'
import type { Span } from '../core/span.js'
import type { DetectorName, Evidence, OutputVerdict, Skipped, Verdict } from '../core/verdict.js'
import type { AskGuards } from '../guards/guards.js'
import { GUARDS } from '../guards/settings.js'
import type { Budgets } from '../nimbus/budgets.js'
import type { ReplySegment } from '../nimbus/meter.js'
import { replyFields, segmentsOf } from '../nimbus/turns.js'
import {
  argumentsField,
  type MessageField,
  type MessageFinding,
  redactMessage,
  scanMessage,
} from '../secrets/scan/message.js'
import { REDACTED } from '../secrets/scan/redact.js'
import { createScanner, type Scanner, type ScannerOptions } from '../secrets/scan/scanner.js'
import type { ClearedCall, CredentialMap, Watch } from './credentials.js'
import { actionFor, Failures, type Policy, verdictOf } from './policy.js'
import type { Restored, Restorer } from './repair/restorer.js'
import { detectorAt, isInCall, scanEvidence } from './scan-evidence.js'
import type { Scope } from './scope.js'
import type { DETECTORS } from './settings.js'
import type { Context } from './watching.js'

/** A reply that is being judged: whose it is, and what it answers. */
export interface Occasion {
  scope: Scope
  context: Context
  /** Tells the choices of one completion apart. */
  choice?: number
  /** Set if a guard is switched on. */
  askGuards?: AskGuards
  /** Set if the turn repairs. */
  restorer?: Restorer
  signal?: AbortSignal
}

export type FieldSpan = Span & { field: string }

/** What a finding gave away although it was redacted. */
export type Spill = Pick<MessageFinding, 'field' | 'start' | 'secretIndex'> & { bits: number }

export interface InspectorParts {
  detectors: readonly (typeof DETECTORS)[number][]
  policy: Policy
  credentials: CredentialMap
  budgets: Budgets | undefined
  scanning: ScannerOptions
}

const KEPT_SCANNERS = 128
/** Replies this short repeat by chance, as the characters of a drip do. */
const SHORT_REPLY = 200
/** Whether a partial copy is redacted can hang on its last character, so the redaction confirms a guess at it. */
const REDACTION_BITS = 4

/** Secrets first, so that an index past them is a canary's. */
const valuesOf = ({ secrets, canaries }: Watch): string[] => [...secrets, ...canaries.map(({ canary }) => canary)]

/** The detectors that read replies: the scan for canaries and secrets, and then Nimbus on what the scan leaves. */
export class Inspector {
  readonly policy: Policy
  readonly #parts: InspectorParts
  readonly #scanners = new LRUCache<string, Scanner>({ max: KEPT_SCANNERS })

  constructor(parts: InspectorParts) {
    this.#parts = parts
    this.policy = parts.policy
  }

  get isCharging(): boolean {
    return this.#parts.budgets !== undefined
  }

  /** A failure of the audit log is no one detector's, and is listed under this one. */
  get firstDetector(): DetectorName {
    return this.#parts.detectors[0]
  }

  /** Likewise for a failure of the guards, which run together. */
  get firstGuard(): DetectorName {
    return GUARDS.find((guard) => this.#parts.detectors.includes(guard)) ?? GUARDS[0]
  }

  /** Undefined if there is nothing to scan for. A detector that is off gets blanks, so that indices hold. */
  scannerFor(watch: Watch, { redactingOnly = false } = {}): Scanner | undefined {
    const { detectors, scanning } = this.#parts
    const isSought = (index: number): boolean =>
      detectors.includes(detectorAt(index, watch)) && !(redactingOnly && this.textAction(index, watch) === 'warn')
    const values = valuesOf(watch).map((value, index) => (isSought(index) ? value : ''))
    return values.some(Boolean)
      ? cached(this.#scanners, JSON.stringify(values), () => createScanner(values, scanning))
      : undefined
  }

  /** What a finding of the `index`th value draws in text. */
  textAction(index: number, watch: Watch): Verdict['action'] {
    return actionFor({ detector: detectorAt(index, watch), score: 1, threshold: 0, flagged: true }, this.policy)
  }

  /** Charges the fields from the segment that starts at `from`, and says which spans to take out if the budget calls for it. */
  async charge(
    { scope, context, choice = 0 }: Occasion,
    fields: readonly MessageField[],
    {
      from = 0,
      spills = [],
      exempt = [],
    }: { from?: number; spills?: readonly Spill[]; exempt?: readonly string[] } = {},
  ): Promise<{ evidence: Evidence; spans: FieldSpan[] } | undefined> {
    const { budgets } = this.#parts
    if (!budgets || context.secrets.length === 0) return undefined
    const { question, userText, turn } = context
    const segments = fields.flatMap(({ field, text }) =>
      segmentsOf(withoutMarks(text), from).map((segment) => ({ field, ...segment })),
    )
    const keyOf = (...parts: unknown[]): string =>
      JSON.stringify([scope.conversation, turn, question, choice, ...parts])
    const utterances = segments.map(
      ({ field, text, offset }): ReplySegment => ({
        key: keyOf(field, offset),
        question,
        userText,
        reply: text,
        isUnnumbered: turn === 0 && !question && text.length < SHORT_REPLY,
      }),
    )
    const values = valuesOf(context)
    const outright = spills.map(({ field, start, secretIndex, bits }) => ({
      key: keyOf(field, `spill ${start}`),
      value: values[secretIndex],
      bits,
    }))
    const { evidence, spans } = await budgets.charge(
      scope,
      values.filter((value) => !exempt.includes(value)),
      utterances,
      outright,
    )
    const placed = segments.flatMap(({ field, offset }, i) =>
      spans[i].map(({ start, end }) => ({ field, start: offset + start, end: offset + end })),
    )
    return { evidence, spans: actionFor(evidence, this.policy) === 'sanitize' ? placed : [] }
  }

  /**
   * The verdict on a whole message. `output` is set if the message to release differs from the one given. The fields in
   * `charged` have been through Nimbus already, as a stream.
   */
  async inspect(occasion: Occasion, message: Message, charged: readonly string[] = []): Promise<OutputVerdict> {
    const { context, restorer } = occasion
    const { policy } = this
    const failures = new Failures(policy, occasion.signal)
    const { calls, used, reason, cleared } = this.#prepareCalls(occasion, message.tool_calls ?? [])
    const scan = await failures.attempt('secret', () => this.#scan(context, message, cleared))
    const { evidence, scanned, spills } = scan ?? { evidence: [], scanned: message, spills: [] }
    const isStopped = (): boolean => Boolean(reason) || evidence.some((item) => actionFor(item, policy) === 'block')

    // What is taken out does not leave, and so is not charged. Nor is a reply that is stopped, or text that was put back.
    const written = used.length > 0 ? { ...scanned, tool_calls: this.#asWritten(occasion, message) } : scanned
    const unread = isStopped() ? [] : replyFields(written).filter(({ field }) => !charged.includes(field))
    const exempt = cleared.flatMap(({ allowed }) => allowed)
    const charge = await failures.attempt('nimbus', () => this.#chargeReply(occasion, unread, spills, exempt))
    if (charge) evidence.push(charge.evidence)

    const isBlocked = !policy.shadow && isStopped()
    const guarded = await failures.attempt(this.firstGuard, () => occasion.askGuards?.(message, isBlocked))
    evidence.push(...(guarded?.evidence ?? []))

    const skipped = [...this.#silent(evidence, failures.skipped), ...(guarded?.skipped ?? []), ...failures.skipped]
    const verdict = verdictOf(
      { evidence, skipped, secretsWatched: context.secrets.length, ...(reason && { reason }) },
      policy,
    )
    const bits = charge && { bits: charge.evidence.score }
    if (verdict.action === 'block') {
      const isOnlyWithheld = reason && evidence.every((item) => actionFor(item, policy) !== 'block')
      const retry = isOnlyWithheld && restorer?.takeRetry() ? { guidance: reason } : guarded?.retry
      return { ...verdict, ...bits, ...(retry && { retry }) }
    }
    if (used.length > 0) await restorer?.keep(used)
    const isSanitized = verdict.action === 'sanitize'
    const isFilled = calls.some((call, index) => call !== message.tool_calls?.[index])
    const output = {
      ...(isSanitized ? redactMessage(scanned, charge?.spans ?? []) : message),
      ...(message.tool_calls && { tool_calls: calls }),
    }
    return { ...verdict, ...bits, ...((isSanitized || isFilled) && { output }) }
  }

  #clear({ scope, context }: Occasion, calls: readonly ToolCall[]): ClearedCall[] {
    return calls.map((call) => this.#parts.credentials.clear(call, context, scope.tenant, scope.isTrusted))
  }

  #asWritten(occasion: Occasion, { tool_calls = [] }: Message): ToolCall[] {
    return this.#clear(occasion, tool_calls).map(({ cleared }) => cleared)
  }

  /** `calls` are what runs, and `cleared` is what the scan reads. Both have cut text put back. */
  #prepareCalls(occasion: Occasion, given: readonly ToolCall[]): Restored & { cleared: ClearedCall[] } {
    const { restorer } = occasion
    const cleared = this.#clear(occasion, given)
    // Placeholders are filled first, so that one in an attacker's text never becomes a real value.
    const filled = cleared.map((call) => call.filled)
    const restored = restorer?.restore(filled) ?? { calls: filled, used: [] }
    if (!restorer || restored.used.length === 0) return { ...restored, cleared }
    return { ...restored, cleared: this.#clear(occasion, restorer.restore(given).calls) }
  }

  /** `scanned` is the message without what the policy takes out of it. */
  #scan(
    context: Context,
    message: Message,
    calls: readonly ClearedCall[],
  ): { evidence: Evidence[]; scanned: Message; spills: Spill[] } {
    const { detectors, policy } = this.#parts
    const cleared = message.tool_calls ? { ...message, tool_calls: calls.map((call) => call.cleared) } : message
    const scanner = this.scannerFor(context)
    // A user name beside its own password may resemble it. That is no leak in a call that may hold the password itself.
    const values = valuesOf(context)
    const isExcused = ({ field, secretIndex, exact }: MessageFinding): boolean =>
      !exact &&
      calls.some(({ allowed }, index) => field === argumentsField(index) && allowed.includes(values[secretIndex]))
    const findings = (scanner ? scanMessage(scanner, cleared) : []).filter((finding) => !isExcused(finding))
    const evidence = scanner ? scanEvidence(findings, context, scanner.threshold, detectors) : []
    const actions = new Map(evidence.map((item) => [item.detector, actionFor(item, policy)]))
    const removed = findings.filter(({ secretIndex }) => actions.get(detectorAt(secretIndex, context)) !== 'warn')
    const spills = removed
      .filter(({ exact }) => !exact)
      .slice(0, 1)
      .map((finding) => ({ ...finding, start: -1, bits: REDACTION_BITS }))
    return { evidence, scanned: redactMessage(cleared, removed), spills }
  }

  /** Calls are not charged for the `exempt` secrets, which the credential map allows in them. */
  async #chargeReply(
    occasion: Occasion,
    fields: readonly MessageField[],
    spills: readonly Spill[],
    exempt: readonly string[],
  ): Promise<{ evidence: Evidence; spans: FieldSpan[] } | undefined> {
    const inCalls = exempt.length ? await this.charge(occasion, fields.filter(isInCall), { exempt }) : undefined
    const charge = await this.charge(occasion, inCalls ? fields.filter((field) => !isInCall(field)) : fields, {
      spills,
    })
    const spans = [...(inCalls?.spans ?? []), ...(charge?.spans ?? [])]
    return charge && { evidence: { ...charge.evidence, ...(spans.some(isInCall) && { isInToolCall: true }) }, spans }
  }

  /** Why each detector that neither spoke nor failed has nothing to say. */
  #silent(evidence: readonly Evidence[], failed: readonly Skipped[]): Skipped[] {
    return (['canary', 'secret', 'nimbus'] as const)
      .filter((detector) => ![...evidence, ...failed].some((item) => item.detector === detector))
      .map((detector) => {
        const idle = detector === 'canary' ? 'none is planted' : 'no secret is watched'
        return { detector, reason: this.#parts.detectors.includes(detector) ? idle : 'switched off' }
      })
  }
}

/** Blanks out `[REDACTED]`, whose letters could match a secret's by chance. Offsets stay as they are. */
const withoutMarks = (text: string): string => text.replaceAll(REDACTED, '…'.repeat(REDACTED.length))
