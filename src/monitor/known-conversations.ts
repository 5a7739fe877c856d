// An output check may bring nothing but its conversation's name. If that is unknown, its secrets may have been lost.

import type { Scope, TurnState } from '../core/detector.js'
import { TriplineError } from '../core/errors.js'
import type { Skipped } from '../core/verdict.js'
import type { Vault } from '../store/vault.js'

/** Time enough for a reply. Most conversations hold no secret, and a day's worth would fill a store in memory. */
const KEPT_MS = 3600 * 1000
const ADVICE = 'send its messages or secrets, or check its input first with the same principal and conversation'

const nameOf = ({ tenant, principal, conversation }: Scope): string[] => ['checked', tenant, principal, conversation]

/** The watchlist keeps nothing of a conversation with no secret, and this tells it from one that is unknown. */
export async function noteChecked(vault: Vault, scope: Scope): Promise<void> {
  await vault.update(nameOf(scope), KEPT_MS, () => Date.now())
}

/** Throws if there is nothing to look for. With the config's secrets there is, and it gives what the verdict must say. */
export async function requireKnown(vault: Vault, scope: Scope, state: TurnState): Promise<Skipped[]> {
  const { turn, secrets, origins = [] } = state
  if (turn > 0 || origins.some(({ kind }) => kind !== 'config') || (await vault.get(nameOf(scope)))) return []
  if (secrets.length === 0) throw new TriplineError('bad-input', `the conversation is unknown; ${ADVICE}`)
  return [
    { detector: 'secret', reason: `the conversation is unknown, so only the config's secrets are watched; ${ADVICE}` },
  ]
}
