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

/** One principal's part of the memory. */
export interface Remembered {
  keyOf(kind: 'input' | 'segment' | 'pass', excerpt: Excerpt): string
  results: LRUCache<string, InputResult>
}

/** Results by a keyed hash of the text. Principals share none, or a quick answer would tell what another has sent. */
export class InputMemory {
  readonly #key = randomBytes(32)
  readonly #results = new LRUCache<string, InputResult>({ max: KEPT_RESULTS })

  /** `owner` names the principal, and whatever else a result depends on. */
  of(...owner: string[]): Remembered {
    return {
      results: this.#results,
      keyOf: (kind, { channel, text }) =>
        createHmac('sha256', this.#key)
          .update(JSON.stringify([kind, channel, ...owner]))
          .update(text, 'utf16le')
          .digest('base64'),
    }
  }
}
