import type { Feeds } from './feeds.js'
import type { KvCache } from './kv-cache.js'

/** The GPU's copy of the cache that was run last, so that a sequence's next chunk or token sends none of it over. */
export class DeviceCache {
  #copied: { cache: KvCache; writes: number; length: number } | undefined
  #feeds: Feeds = {}

  /** The `past_` inputs that are on the device already. */
  feedsFor(cache: KvCache): Feeds {
    const copied = this.#copied
    return copied?.cache === cache && copied.writes === cache.writes && copied.length === cache.length
      ? this.#feeds
      : {}
  }

  /** Takes over a pass's `present_` outputs, once `cache` has that pass's tokens too. */
  keep(cache: KvCache, outputs: Feeds): void {
    this.clear()
    this.#copied = { cache, writes: cache.writes, length: cache.length }
    for (const [name, tensor] of Object.entries(outputs))
      if (name.startsWith('present_')) this.#feeds[name.replace('present_', 'past_')] = tensor
  }

  clear(): void {
    for (const tensor of Object.values(this.#feeds)) tensor.dispose()
    this.#feeds = {}
    this.#copied = undefined
  }
}
