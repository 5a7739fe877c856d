import { TriplineError } from '../core/errors.js'
import { ACTIONS, type Action, type DetectorName, type Evidence, type Skipped, type Verdict } from '../core/verdict.js'
import { nimbusSettings } from '../nimbus/settings.js'
import type { MonitorSettings } from './settings.js'

export interface Policy
  extends Pick<MonitorSettings, 'cift' | 'canary' | 'secret' | 'nimbus' | 'melon' | 'speculation' | 'shadow'> {
  /** A flagged user turn only warns: this is a service, on the shipped threshold, with no `cift.action`. */
  warnsWhileShipped?: boolean
}

/** What a flag from an advisory head draws, unless `cift.advisory` is set. */
export const DEFAULT_ADVISORY: Action = 'warn'

export function gravest(actions: readonly Action[]): Action {
  return ACTIONS[Math.max(0, ...actions.map((action) => ACTIONS.indexOf(action)))]
}

function budgetAction({ score, threshold, tenantBits = 0 }: Evidence, policy: Policy): Action {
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
  // A tool call with a hole in it is no safer to run than to drop.
  if (isInToolCall) return 'block'
  if (detector === 'nimbus') return budgetAction(evidence, policy)
  if (!flagged) return 'allow'
  if (detector === 'cift') return probeAction(evidence, policy, isCut)
  if (detector === 'canary') return policy.canary?.action ?? 'block'
  if (detector === 'secret') return policy.secret?.action ?? 'sanitize'
  return policy[detector]?.action ?? 'block'
}

/** The only place where evidence becomes an action: the gravest that any of it draws. No evidence is no all-clear. */
export function decide(evidence: readonly Evidence[], policy: Policy = {}, cut: readonly Evidence[] = []): Action {
  return evidence.length === 0 ? 'block' : gravest(evidence.map((item) => actionFor(item, policy, cut.includes(item))))
}

/** What the detectors came back with. */
export interface Findings extends Pick<Verdict, 'evidence' | 'skipped' | 'secretsWatched' | 'reason'> {
  /** A detector that is switched on had nothing to read. */
  isIncomplete?: boolean
  /** For a prompt: the evidence whose spans are cut out of it. */
  cut?: readonly Evidence[]
}

export function verdictOf({ isIncomplete, cut, ...findings }: Findings, policy: Policy): Verdict {
  const { evidence, skipped, reason } = findings
  // With a stated reason for each detector's silence, there is nothing to hold against the turn.
  const decided = evidence.length === 0 && skipped.length > 0 ? 'allow' : decide(evidence, policy, cut)
  // A budget that is nearly spent sanitizes replies, and has nothing to take out of a prompt.
  const possible = decided === 'sanitize' && cut?.length === 0 ? 'warn' : decided
  const action = gravest([possible, isIncomplete ? 'warn' : 'allow', reason ? 'block' : 'allow'])
  return policy.shadow ? { action: 'allow', shadowAction: action, ...findings } : { action, ...findings }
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

  /** Throws the error, or lists it. */
  report(detector: DetectorName, error: unknown): void {
    if (!this.#policy.shadow || this.#signal?.aborted) throw error
    // Only Tripline's own messages are known to quote no conversation.
    const reason = `failed: ${error instanceof TriplineError ? error.message : 'an unexpected error'}`
    if (!this.skipped.some((each) => each.detector === detector && each.reason === reason))
      this.skipped.push({ detector, reason, failed: true })
  }

  listedIn<T extends Verdict>(verdict: T): T {
    return { ...verdict, skipped: [...verdict.skipped, ...this.skipped] }
  }

  /** Undefined if the work failed in shadow mode. */
  async attempt<T>(detector: DetectorName, work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work()
    } catch (error) {
      this.report(detector, error)
      return undefined
    }
  }
}
