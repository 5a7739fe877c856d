import type { MaskedAction } from './masked-runs.js'

/** The most JSON stored for one conversation: about 5,000 masked runs. */
const MOST_CHARACTERS = 2 ** 21

/** A conversation's masked runs, as the store keeps them. */
export interface MaskedCache {
  /** The least recently used first. */
  actions: MaskedAction[]
  /** Whether a run that made a call has been evicted. */
  hasLostCalls?: boolean
}

/**
 * The cache with `used` as its newest entries. A full cache evicts the runs that made no call, then the weakest
 * requests. It ignores age, since an injection may lie early in a history, or have been dropped from it.
 */
export function withActions(
  cache: MaskedCache | undefined,
  used: readonly MaskedAction[],
  most = MOST_CHARACTERS,
): MaskedCache {
  const fresh = new Map(used.map((action) => [action.key, action]))
  const actions = [...(cache?.actions ?? []).filter(({ key }) => !fresh.has(key)), ...fresh.values()]
  const worth = ({ key, calls, request }: MaskedAction): number =>
    calls.length > 0 ? 2 + (request?.strength ?? 1) : Number(fresh.has(key))
  let excess = JSON.stringify(actions).length - most
  const dropped = new Set<MaskedAction>()
  for (const action of excess > 0 ? actions.toSorted((a, b) => worth(a) - worth(b)) : []) {
    if (excess <= 0) break
    excess -= JSON.stringify(action).length + 1
    dropped.add(action)
  }
  return {
    actions: actions.filter((action) => !dropped.has(action)),
    hasLostCalls: cache?.hasLostCalls || [...dropped].some(({ calls }) => calls.length > 0),
  }
}
