import { LRUCache } from 'lru-cache'
import { range } from '../../core/collections.js'
import type { Architecture } from '../architecture.js'
import { recurrentStatesOf } from '../graph/delta-net.js'
import type { KvCache, Snapshot } from './kv-cache.js'
import { PAGE_TOKENS } from './prefix-cache.js'
import type { PassRequest } from './protocol.js'

/**
 * Recurrent states of prompts seen before, under the key of the prefix cache's page that they follow. Such a state
 * cannot be cut back to an earlier token, and takes megabytes a block, so it is kept only where prompts tend to part.
 */
export class Snapshots {
  readonly #kept: LRUCache<string, Snapshot> | undefined

  constructor(
    readonly architecture: Architecture,
    maxBytes: number,
  ) {
    const sizeCalculation = ({ states }: Snapshot): number =>
      Object.values(states).reduce((sum, { byteLength }) => sum + byteLength, 1)
    this.#kept = maxBytes >= 1 ? new LRUCache({ maxSize: Math.floor(maxBytes), sizeCalculation }) : undefined
  }

  /**
   * Where a pass over a prompt should stop for a snapshot, beyond `done` and within `cacheable` tokens: after a shared
   * system prompt, and before and after the newest input. The next turn may not open with what follows that input.
   */
  stopsFor({ ids, input, scope }: PassRequest, cacheable: number, done: number): number[] {
    const stops = [scope.sharedTokens, input.start, Math.min(input.end, ids.length - 2)]
      .map((tokens) => PAGE_TOKENS * Math.floor(Math.min(cacheable, tokens) / PAGE_TOKENS))
      .filter((tokens) => tokens > done)
    return this.#kept ? [...new Set(stops)].sort((a, b) => a - b) : []
  }

  /** The cache must end with a whole page. */
  store(keys: readonly string[], cache: KvCache): void {
    this.#kept?.set(keys[cache.length / PAGE_TOKENS - 1], cache.snapshot)
  }

  /** The latest snapshot within the first `tokens` of these pages that has the states of `depth` blocks. */
  latest(keys: readonly string[], tokens: number, depth: number): Snapshot {
    const needed = recurrentStatesOf(this.architecture, range(0, depth))
    for (let pages = Math.floor(tokens / PAGE_TOKENS); pages > 0; pages--) {
      const found = this.#kept?.get(keys[pages - 1])
      if (found && needed.every(({ name }) => name in found.states)) return found
    }
    return { length: 0, states: {} }
  }
}
