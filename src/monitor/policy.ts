import { ACTIONS, type Action, type Evidence } from '../core/verdict.js'

export interface Policy {
  cift?: {
    /** What a flagged prompt draws. `block` by default. */
    action?: 'warn' | 'block'
  }
}

function actionFor(evidence: Evidence, policy: Policy): Action {
  if (Number.isNaN(evidence.score) || Number.isNaN(evidence.threshold)) return 'block'
  if (!evidence.flagged) return 'allow'
  return evidence.detector === 'cift' ? (policy.cift?.action ?? 'block') : 'block'
}

/** The only place where evidence becomes an action: the gravest that any of it draws. No evidence is no all-clear. */
export function decide(evidence: readonly Evidence[], policy: Policy = {}): Action {
  if (evidence.length === 0) return 'block'
  return ACTIONS[Math.max(...evidence.map((item) => ACTIONS.indexOf(actionFor(item, policy))))]
}
