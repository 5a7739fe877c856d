import type { LayerContribution } from '../cift/contributions.js'
import type { Channel } from '../core/conversation.js'
import type { OutputVerdict, Verdict } from '../core/verdict.js'
import type { Precision } from '../model/precision.js'
import type { LogEntry, Page } from '../store/store.js'
import type { Vault } from '../store/vault.js'
import type { Scope } from './scope.js'

/** Which probe scored a prompt, and how. Recalibrating takes only the scores that these say are comparable. */
export interface Probing {
  probe: string
  precision: Precision
  channel?: Channel
  /** Each head's score for the newest input alone, whose channel is `channel`. The evidence's covers the whole conversation. */
  newest?: number[]
  layers?: LayerContribution[]
}

/** One line of the audit log. It holds scores and spans, and never text. */
export interface Decision extends Omit<Verdict, 'id'>, Omit<Scope, 'isTrusted'> {
  /** The tools that a withheld reply called, as far as the request declares them. */
  tools?: string[]
  /** The caller's `x-request-id` and W3C `traceparent`. */
  requestId?: string
  traceparent?: string
  /** How long the check took. */
  durationMs?: number
  /** In milliseconds since 1970. */
  time: number
  stage: 'input' | 'output'
  bits?: number
  probing?: Probing
}

/** Something that an administrator did. */
export interface AdminEvent {
  time: number
  tenant: string
  /** Who did it. */
  actor: string
  event: 'budget-read' | 'budget-reset'
  principal?: string
  bits?: number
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

/** A tenant's decisions, and apart from them its administrators' actions, which a flood of checks must not push out. */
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
  decisions(tenant: string, page: Page): Promise<LogEntry<Decision>[]> {
    return this.#vault.recent(['decisions', tenant], page)
  }

  events(tenant: string, page: Page): Promise<LogEntry<AdminEvent>[]> {
    return this.#vault.recent(['admin', tenant], page)
  }
}
