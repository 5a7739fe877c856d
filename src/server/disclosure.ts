import type { Verdict } from '../core/verdict.js'
import type { Identity } from './keys.js'

export type ReducedVerdict = Pick<Verdict, 'id' | 'action' | 'evidence' | 'skipped'>

/**
 * An untrusted caller gets the action alone. A detector's name would tell it which value is the canary, a finding where
 * the match was, a score what to optimise against, and the bits or the count of secrets whether a guess was right.
 */
export function shownTo<V extends Verdict>({ isTrusted }: Pick<Identity, 'isTrusted'>, verdict: V): V | ReducedVerdict {
  const { id, action } = verdict
  return isTrusted ? verdict : { ...(id !== undefined && { id }), action, evidence: [], skipped: [] }
}
