import { ACTIONS, type Action, type Evidence, type Verdict } from '../core/verdict.js'
import { nimbusSettings, type Settings } from './settings.js'

export type Policy = Pick<Settings, 'cift' | 'canary' | 'secret' | 'nimbus' | 'melon' | 'speculation' | 'shadow'>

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

export function actionFor(evidence: Evidence, policy: Policy): Action {
  const { detector, score, threshold, flagged, isInToolCall, advisory } = evidence
  if (Number.isNaN(score) || Number.isNaN(threshold)) return 'block'
  // A tool call with a hole in it is no safer to run than to drop.
  if (isInToolCall) return 'block'
  if (detector === 'nimbus') return budgetAction(evidence, policy)
  if (!flagged) return 'allow'
  if (detector === 'cift') return advisory ? (policy.cift?.advisory ?? 'warn') : (policy.cift?.action ?? 'block')
  if (detector === 'canary') return policy.canary?.action ?? 'block'
  if (detector === 'secret') return policy.secret?.action ?? 'sanitize'
  return policy[detector]?.action ?? 'block'
}

/** The only place where evidence becomes an action: the gravest that any of it draws. No evidence is no all-clear. */
export function decide(evidence: readonly Evidence[], policy: Policy = {}): Action {
  return evidence.length === 0 ? 'block' : gravest(evidence.map((item) => actionFor(item, policy)))
}

/** What the detectors came back with. */
export interface Findings extends Pick<Verdict, 'evidence' | 'skipped' | 'secretsWatched'> {
  /** A detector that is switched on had nothing to read. */
  isIncomplete?: boolean
}

export function verdictOf({ isIncomplete, ...findings }: Findings, policy: Policy): Verdict {
  const { evidence, skipped } = findings
  // With a stated reason for each detector's silence, there is nothing to hold against the turn.
  const decided = evidence.length === 0 && skipped.length > 0 ? 'allow' : decide(evidence, policy)
  const action = gravest([decided, isIncomplete ? 'warn' : 'allow'])
  return policy.shadow ? { action: 'allow', shadowAction: action, ...findings } : { action, ...findings }
}
