import { createHmac, randomBytes } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { Channel } from '../../core/conversation.js'
import type { Span } from '../../core/span.js'
import type { Excerpt } from '../segment-reader.js'

/** What the probe made of one text. Both lists go by head. */
export interface InputResult {
  scores: number[]
  /** Whose thresholds apply. */
  channel: Channel
  /** Empty for a head that did not flag it. */
  spans: Span[][]
}

/** About 60 MB. A result that has been dropped is read again. */
const KEPT_RESULTS = 150_000

export const resultCache = (): LRUCache<string, InputResult> => new LRUCache({ max: KEPT_RESULTS })

/** Whole inputs' results, as all of a service's threads know them. */
export interface SharedResults {
  key: Uint8Array
  recall(keys: readonly string[]): Promise<(InputResult | undefined)[]>
  remember(key: string, result: InputResult): void
}

/** One principal's part of the memory. */
export interface Remembered {
  keyOf(kind: 'input' | 'segment' | 'pass', excerpt: Excerpt): string
  /** What this thread has. */
  results: LRUCache<string, InputResult>
  /** These two are for whole inputs, and also reach the other threads. */
  recall: SharedResults['recall']
  remember: SharedResults['remember']
}

/** Results by a keyed hash of the text. Principals share none, or a quick answer would tell what another has sent. */
export class InputMemory {
  readonly #key: Uint8Array
  readonly #results = resultCache()
  readonly #shared: SharedResults | undefined

  constructor(shared?: SharedResults) {
    this.#key = shared?.key ?? randomBytes(32)
    this.#shared = shared
  }

  /** `owner` names the principal, and whatever else a result depends on. */
  of(...owner: string[]): Remembered {
    return {
      results: this.#results,
      recall: (keys) => this.#recall(keys),
      remember: (key, result) => {
        this.#results.set(key, result)
        this.#shared?.remember(key, result)
      },
      keyOf: (kind, { channel, text }) =>
        createHmac('sha256', this.#key)
          .update(JSON.stringify([kind, channel, ...owner]))
          .update(text, 'utf16le')
          .digest('base64'),
    }
  }

  async #recall(keys: readonly string[]): Promise<(InputResult | undefined)[]> {
    const missing = keys.filter((key) => !this.#results.has(key))
    for (const [index, result] of ((await this.#shared?.recall(missing)) ?? []).entries())
      if (result) this.#results.set(missing[index], result)
    return keys.map((key) => this.#results.get(key))
  }
}
