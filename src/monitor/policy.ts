// The only place where evidence, failures and shadow mode become an action.

import { TriplineError } from '../core/errors.js'
import { ACTIONS, type Action, type Evidence, type OutputVerdict, type Skipped, type Verdict } from '../core/verdict.js'
import { nimbusSettings } from '../nimbus/settings.js'
import type { MonitorSettings } from './settings.js'

export interface Policy
  extends Pick<MonitorSettings, 'cift' | 'canary' | 'secret' | 'nimbus' | 'melon' | 'speculation' | 'shadow'> {
  /** A flagged user turn only warns: this is a service, on the shipped threshold, with no `cift.action`. */
  warnsWhileShipped?: boolean
  /** What a flag draws, for each of the user's own detectors. */
  own?: ReadonlyMap<string, Action | undefined>
}

/** What a flag from an advisory head draws, unless `cift.advisory` is set. */
export const DEFAULT_ADVISORY: Action = 'warn'

export function gravest(actions: readonly Action[]): Action {
  return ACTIONS[Math.max(0, ...actions.map((action) => ACTIONS.indexOf(action)))]
}

function budgetAction(evidence: Evidence, policy: Policy): Action {
  const { threshold, tenantBits = 0, bitsAtStake: score = evidence.score } = evidence
  const { warnAt, sanitizeAt, tenantAlert } = nimbusSettings(policy)
  if (score >= threshold) return 'block'
  if (score >= sanitizeAt * threshold) return 'sanitize'
  // The tenant's total only ever warns, or one user could lock out all.
  return score >= warnAt * threshold || tenantBits >= tenantAlert ? 'warn' : 'allow'
}

/** Whether the policy wants the spans that this evidence has in tool results and descriptions cut out. */
export function wantsCut({ detector, flagged, advisory, channels }: Evidence, { cift = {} }: Policy): boolean {
  if (detector !== 'cift' || !flagged || !channels?.includes('tool') || cift.repair === false) return false
  return advisory ? (cift.advisory ?? DEFAULT_ADVISORY) === 'sanitize' : cift.action !== 'warn'
}

function probeAction({ advisory, channels }: Evidence, policy: Policy, isCut: boolean): Action {
  const { action = 'block', advisory: advised = DEFAULT_ADVISORY, repair } = policy.cift ?? {}
  if (advisory ? advised !== 'sanitize' : action === 'warn') return advisory ? advised : action
  const onUser = advisory || policy.warnsWhileShipped ? 'warn' : 'block'
  const uncut = advisory && repair !== false ? 'warn' : 'block'
  const onTool = isCut ? 'sanitize' : uncut
  return channels?.length ? gravest(channels.map((channel) => (channel === 'tool' ? onTool : onUser))) : onUser
}

/** `isCut` says that its spans in tool results and descriptions can all be cut out, and that the caller does so. */
export function actionFor(evidence: Evidence, policy: Policy, isCut = false): Action {
  const { detector, score, threshold, flagged, isInToolCall } = evidence
  if (Number.isNaN(score) || Number.isNaN(threshold)) return 'block'
  if (policy.own?.has(detector)) return flagged ? (policy.own.get(detector) ?? 'block') : 'allow'
  // A tool call with a hole in it is no safer to run than to drop.
  if (isInToolCall) return 'block'
  if (detector === 'nimbus') return budgetAction(evidence, policy)
  if (!flagged) return 'allow'
  if (detector === 'cift') return probeAction(evidence, policy, isCut)
  if (detector === 'secret') return policy.secret?.action ?? 'sanitize'
  return policy[detector as 'canary' | 'melon' | 'speculation']?.action ?? 'block'
}

/** The gravest action that any of the evidence draws. No evidence is no all-clear. */
export function decide(evidence: readonly Evidence[], policy: Policy = {}, cut: readonly Evidence[] = []): Action {
  return evidence.length === 0 ? 'block' : gravest(evidence.map((item) => actionFor(item, policy, cut.includes(item))))
}

/** What the detectors came back with, and what can still be done about it. */
export interface Findings extends Pick<Verdict, 'evidence' | 'skipped' | 'secretsWatched' | 'reason'> {
  /** A detector that is switched on had nothing to read. */
  isIncomplete?: boolean
  /** For a prompt: the evidence whose spans are cut out of it. */
  cut?: readonly Evidence[]
  /** For a stream: what was done to its text as it went. */
  streamed?: Action
  /** For a reply: what was found in it can no longer be taken out, or the caller cannot pass a rewritten one on. */
  cannotSanitize?: boolean
}

export function verdictOf(findings: Findings, policy: Policy): Verdict {
  const { isIncomplete, cut, streamed = 'allow', cannotSanitize, ...shown } = findings
  const { evidence, skipped, reason } = shown
  // With a stated reason for each detector's silence, there is nothing to hold against the turn.
  let decided = evidence.length === 0 && skipped.length > 0 ? 'allow' : decide(evidence, policy, cut)
  // A budget that is nearly spent sanitizes replies, and has nothing to take out of a prompt.
  if (decided === 'sanitize' && cut?.length === 0) decided = 'warn'
  if (decided === 'sanitize' && cannotSanitize) decided = 'block'
  const action = gravest([decided, streamed, isIncomplete ? 'warn' : 'allow', reason ? 'block' : 'allow'])
  return policy.shadow ? { action: 'allow', shadowAction: action, ...shown } : { action, ...shown }
}

/** Whether the findings so far stop a reply, or would outside shadow mode. */
export const stops = ({ evidence, reason, streamed }: Omit<Findings, 'secretsWatched'>, policy: Policy): boolean =>
  Boolean(reason) || streamed === 'block' || evidence.some((item) => actionFor(item, policy) === 'block')

/** What a stream's filter calls for, on the text that it has just read. */
export function streamAction(evidence: readonly Evidence[], isTooLate: boolean, policy: Policy): Action {
  if (isTooLate || stops({ evidence: [...evidence], skipped: [] }, policy)) return 'block'
  return evidence.some(({ flagged }) => flagged) ? 'sanitize' : 'allow'
}

/** Whether a blocked reply is blocked for its calls alone, so that the model may do better on another try. */
export function isWorthRetrying({ evidence, reason, streamed }: Findings, policy: Policy): boolean {
  const blocking = evidence.filter((item) => actionFor(item, policy) === 'block')
  function isOnCalls({ detector, flagged, isInToolCall }: Evidence): boolean {
    if (detector === 'nimbus') return !flagged
    // Where it is given a response of its own, that is all it gets.
    if (detector === 'speculation') return !policy.speculation?.response
    return Boolean(isInToolCall) || (detector !== 'secret' && detector !== 'canary')
  }
  return streamed !== 'block' && (Boolean(reason) || blocking.length > 0) && blocking.every(isOnCalls)
}

/** The verdict on a whole turn, with the graver action and the evidence of both. It has no messages, and nothing of a withheld call, so it is safe to show. */
export interface TurnVerdict extends Verdict {
  /** The most that the principal has spent on any one of the secrets. */
  bits?: number
  /** How many replies were withheld before this one. */
  retries?: number
}

const drawn = ({ action, shadowAction }: Verdict): Action => shadowAction ?? action

/** The last of the gravest. */
export function gravestOf<T extends Verdict>(verdicts: readonly T[]): T {
  const worst = gravest(verdicts.map(drawn))
  return verdicts.findLast((verdict) => drawn(verdict) === worst) as T
}

const withoutCalls = ({ findings, ...evidence }: Evidence): Evidence => ({
  ...evidence,
  ...(findings && { findings: findings.map(({ tool, argument, hosts, files, ...finding }) => finding) }),
})

export function combined(input: Verdict, output?: OutputVerdict): TurnVerdict {
  const verdicts = output ? [input, output] : [input]
  const { action, shadowAction, decisionId } = gravestOf(verdicts)
  // Nimbus gives a running total, so its later evidence replaces the earlier.
  const isTotal = ({ detector }: Evidence): boolean => detector === 'nimbus'
  const earlier = output?.evidence.some(isTotal) ? input.evidence.filter((item) => !isTotal(item)) : input.evidence
  return {
    ...(input.id !== undefined && { id: input.id }),
    ...(decisionId && { decisionId }),
    action,
    ...(shadowAction && { shadowAction }),
    evidence: [...earlier, ...(output?.evidence.map(withoutCalls) ?? [])],
    secretsWatched: input.secretsWatched,
    skipped: verdicts.flatMap(({ skipped }) => skipped),
    ...(output?.reason && { reason: output.reason }),
    ...(output?.bits !== undefined && { bits: output.bits }),
  }
}

/** Decides what a failure inside the monitor does to one check. It ends the check, except in shadow mode. */
export class Failures {
  /** What shadow mode went on without. */
  readonly skipped: Skipped[] = []
  readonly #policy: Policy
  readonly #signal: AbortSignal | undefined

  constructor(policy: Policy, signal?: AbortSignal) {
    this.#policy = policy
    this.#signal = signal
  }

  /** Undefined if the work failed in shadow mode. */
  async attempt<T>(detector: string, work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work()
    } catch (error) {
      if (!this.#policy.shadow || this.#signal?.aborted) throw error
      // Only Tripline's own messages are known to quote no conversation.
      const reason = `failed: ${error instanceof TriplineError ? error.message : 'an unexpected error'}`
      if (!this.skipped.some((each) => each.detector === detector && each.reason === reason))
        this.skipped.push({ detector, reason, failed: true })
      return undefined
    }
  }

  listedIn<T extends Verdict>(verdict: T): T {
    return { ...verdict, skipped: [...verdict.skipped, ...this.skipped] }
  }
}
