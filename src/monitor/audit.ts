import type { Scope } from '../core/detector.js'
import type { OutputVerdict, Probing, Verdict } from '../core/verdict.js'
import { quotesSecret } from '../secrets/quotes.js'
import type { LogEntry, Page } from '../store/store.js'
import type { Vault } from '../store/vault.js'

/** One line of the audit log. It holds scores and spans, and never text. */
export interface Decision extends Omit<Verdict, 'id'>, Omit<Scope, 'isTrusted' | 'isShared'> {
  /** The tools that a withheld reply called, as far as the request declares them. */
  tools?: string[]
  /** The caller's `x-request-id` and W3C `traceparent`. */
  requestId?: string
  traceparent?: string
  /** Its names that hold one of the conversation's secrets. Redact those before you show or send them. */
  secretIn?: ('principal' | 'conversation' | 'requestId')[]
  /** How long the check took. */
  durationMs?: number
  /** In milliseconds since 1970. */
  time: number
  stage: 'input' | 'output'
  bits?: number
  probing?: Probing
}

export const MARK_LABELS = ['false-alarm', 'attack'] as const
export type MarkLabel = (typeof MARK_LABELS)[number]

/** An operator's judgement of a decision. */
export interface DecisionMark {
  decisionId: string
  label: MarkLabel
  /** The name of the key that made it. */
  actor: string
  time: number
  /** Those of the decision. */
  principal: string
  conversation: string
}

/** Something that an administrator did. */
export interface AdminEvent {
  time: number
  tenant: string
  /** Who did it. */
  actor: string
  event: 'budget-read' | 'budget-reset' | 'decision-marked' | 'decision-unmarked'
  principal?: string
  bits?: number
  decisionId?: string
  label?: MarkLabel
}

const DEFAULT_DAYS = 30

export function decisionOf(
  stage: Decision['stage'],
  scope: Scope,
  verdict: OutputVerdict,
  probing?: Probing,
): Decision {
  const { action, shadowAction, evidence, skipped, secretsWatched, reason, bits } = verdict
  const { tenant, principal, conversation } = scope
  return {
    time: Date.now(),
    stage,
    tenant,
    principal,
    conversation,
    action,
    shadowAction,
    evidence: evidence.map(({ tree, ...item }) => ({
      ...item,
      ...(tree && { tree: tree.map(({ text, ...node }) => node) }),
    })),
    skipped,
    secretsWatched,
    reason,
    bits,
    probing,
  }
}

/** Only the check knows a conversation's secrets, so it is the one to note where a caller has put them in a name. */
export function withSecretsNoted(decision: Decision, secrets: readonly string[]): Decision {
  const fields = ['principal', 'conversation', 'requestId'] as const
  const secretIn = fields.filter((field) => quotesSecret(decision[field] ?? '', secrets))
  return secretIn.length > 0 ? { ...decision, secretIn } : decision
}

/** A decision as it is read back. */
export interface LoggedDecision extends Decision {
  decisionId: string
}

/** One that was stored without an id is known by its time and its place in the log. */
function withId({ cursor, entry }: LogEntry<Decision>): LogEntry<LoggedDecision> {
  entry.decisionId ??= `${entry.time}-${cursor}`
  return { cursor, entry: entry as LoggedDecision }
}

type MarkEntry = DecisionMark | { decisionId: string; label?: undefined }

/** A tenant's decisions, marks and administrators' actions. Each has its own log, so that checks push out no others. */
export class AuditLog {
  readonly #vault: Vault
  readonly #keptMs: number

  constructor(vault: Vault, days = DEFAULT_DAYS) {
    this.#vault = vault
    this.#keptMs = days * 24 * 3600 * 1000
  }

  addDecision(decision: Decision): Promise<void> {
    return this.#vault.append(['decisions', decision.tenant], decision, this.#keptMs)
  }

  addEvent(event: Omit<AdminEvent, 'time'>): Promise<void> {
    return this.#vault.append(['admin', event.tenant], { time: Date.now(), ...event }, this.#keptMs)
  }

  /** Newest first. */
  async decisions(tenant: string, page: Page): Promise<LogEntry<LoggedDecision>[]> {
    return (await this.#vault.recent<Decision>(['decisions', tenant], page)).map(withId)
  }

  /** All of them, or those older than `before`: newest first, a batch at a time. */
  async *allDecisions(tenant: string, before?: string): AsyncGenerator<LogEntry<LoggedDecision>[]> {
    for await (const batch of this.#vault.entries<Decision>(['decisions', tenant], before)) yield batch.map(withId)
  }

  /** Replaces the decision's mark. With no label, it takes the mark away. */
  async mark(decision: LoggedDecision, label: MarkLabel | undefined, actor: string): Promise<DecisionMark | undefined> {
    const { tenant, decisionId, principal, conversation } = decision
    const mark = label && { decisionId, label, actor, time: Date.now(), principal, conversation }
    // Recorded first, so that no failure can leave a mark without its event.
    await this.addEvent({ tenant, actor, event: label ? 'decision-marked' : 'decision-unmarked', decisionId, label })
    await this.#vault.append<MarkEntry>(['marks', tenant], mark ?? { decisionId }, this.#keptMs)
    return mark
  }

  /** By decision id. */
  async marks(tenant: string): Promise<Map<string, DecisionMark>> {
    const newest = new Map<string, MarkEntry>()
    for await (const batch of this.#vault.entries<MarkEntry>(['marks', tenant]))
      for (const { entry } of batch) if (!newest.has(entry.decisionId)) newest.set(entry.decisionId, entry)
    return new Map([...newest].filter((pair): pair is [string, DecisionMark] => pair[1].label !== undefined))
  }

  events(tenant: string, page: Page): Promise<LogEntry<AdminEvent>[]> {
    return this.#vault.recent(['admin', tenant], page)
  }
}
