// The alerts that are yet to be sent. It is one record in the store, so each step here is atomic across replicas.
// Every step changes the outbox that it is given, which is the store's own copy for that attempt.

import { type Alert, type DecisionAlert, type Suppressed, suppressionAlert } from './alert.js'
import { type Delivery, TIMEOUT_MS } from './webhook.js'

export interface Pending extends Alert {
  addedAt: number
  attempts: number
  /** No replica sends it before this time. */
  dueAt: number
}

export interface Outbox {
  pending: Pending[]
  /** The alerts let in since `start`, counted by tenant and type, and again by principal. */
  minute: { start: number; counts: Record<string, number> }
  suppressed: Suppressed[]
  /** When `suppressed` is to be reported. */
  reportAt?: number
}

export const MOST_PENDING = 500
export const GIVE_UP_MS = 3 * 24 * 3600_000
const MINUTE_MS = 60_000
/** So that one principal cannot use up a tenant's allowance. A spent budget blocks every turn, with nothing new to tell. */
const PER_PRINCIPAL = { 'canary.hit': 10, 'call.withheld': 10, 'budget.spent': 1 }
/** A claim outlasts any attempt, so only a replica that dies has its alerts sent again. */
const CLAIM_MS = 2 * TIMEOUT_MS
const FIRST_RETRY_MS = 1000
const LONGEST_RETRY_MS = 5 * MINUTE_MS
const LONGEST_RETRY_AFTER_MS = 60 * MINUTE_MS

export const emptyOutbox = (): Outbox => ({ pending: [], minute: { start: 0, counts: {} }, suppressed: [] })

export function addCount(counts: Suppressed[], { tenant, type, count }: Suppressed): void {
  const same = counts.find((each) => each.tenant === tenant && each.type === type)
  if (same) same.count += count
  else counts.push({ tenant, type, count })
}

export function suppress(outbox: Outbox, suppressed: Suppressed, now: number): void {
  addCount(outbox.suppressed, suppressed)
  outbox.reportAt ??= now + MINUTE_MS
}

/** Lets the alert in, or counts it as suppressed. False in that case. */
export function admit(outbox: Outbox, alert: DecisionAlert, perMinute: number, now: number): boolean {
  const { id, payload, tenant, type, principal } = alert
  // A write that got no answer may have been made.
  if (outbox.pending.some((each) => each.id === id)) return true
  if (Math.abs(now - outbox.minute.start) >= MINUTE_MS) outbox.minute = { start: now, counts: {} }
  const { counts } = outbox.minute
  const [ofTenant, ofPrincipal] = [JSON.stringify([tenant, type]), JSON.stringify([tenant, type, principal])]
  // The last fifth of the room is for canaries, which other alerts must not crowd out.
  const room = type === 'canary.hit' ? MOST_PENDING : 0.8 * MOST_PENDING
  const [sent, sentOwn] = [counts[ofTenant] ?? 0, counts[ofPrincipal] ?? 0]
  if (outbox.pending.length >= room || sent >= perMinute || sentOwn >= PER_PRINCIPAL[type]) {
    suppress(outbox, { tenant, type, count: 1 }, now)
    return false
  }
  Object.assign(counts, { [ofTenant]: sent + 1, [ofPrincipal]: sentOwn + 1 })
  outbox.pending.push({ id, payload, addedAt: now, attempts: 0, dueAt: now })
  return true
}

/** The report waits for room, and takes none of the canaries'. */
const isReportDue = ({ reportAt = Infinity, pending }: Outbox, now: number): boolean =>
  reportAt <= now && pending.length < 0.8 * MOST_PENDING

export const hasWork = (outbox: Outbox, now: number): boolean =>
  isReportDue(outbox, now) || outbox.pending.some(({ dueAt }) => dueAt <= now)

/** Takes up to `most` alerts that are due, and keeps other replicas off them. Those tried least go first. */
export function claim(outbox: Outbox, most: number, now: number): Pending[] {
  if (isReportDue(outbox, now)) {
    outbox.pending.push({ ...suppressionAlert(outbox.suppressed, now), addedAt: now, attempts: 0, dueAt: now })
    outbox.suppressed = []
    outbox.reportAt = undefined
  }
  const due = outbox.pending.filter(({ dueAt }) => dueAt <= now).sort((a, b) => a.attempts - b.attempts)
  return due.slice(0, most).map((each) => Object.assign(each, { dueAt: now + CLAIM_MS, attempts: each.attempts + 1 }))
}

export type Outcome = 'sent' | 'failed' | 'expired'

export const outcomeOf = ({ addedAt }: Pending, { isDelivered }: Delivery, now: number): Outcome =>
  isDelivered ? 'sent' : now - addedAt >= GIVE_UP_MS ? 'expired' : 'failed'

/** Takes a claimed alert out, or sets the time of its next attempt: the wait doubles, and varies by a fifth. */
export function settle(outbox: Outbox, claimed: Pending, delivery: Delivery, now: number): void {
  const stored = outbox.pending.find(({ id }) => id === claimed.id)
  if (delivery.isDelivered || outcomeOf(claimed, delivery, now) === 'expired') {
    outbox.pending = outbox.pending.filter((each) => each !== stored)
  } else if (stored?.attempts === claimed.attempts) {
    const backOff = Math.min(FIRST_RETRY_MS * 2 ** (claimed.attempts - 1), LONGEST_RETRY_MS) * (1 - Math.random() / 5)
    stored.dueAt = now + Math.max(backOff, Math.min(delivery.retryAfterMs ?? 0, LONGEST_RETRY_AFTER_MS))
  }
}
