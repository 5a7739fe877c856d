import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import { sha256 } from '../core/hash.js'
import { type ReadResult, requestsOf } from './agent/requests.js'
import type { RequestFilter } from './request-filter.js'

const KEPT_SENTENCES = 50_000
/** Of the requests found, by result. */
const KEPT_CHARACTERS = 2 ** 25
/** About what an entry or a request takes beside its text. */
const OVERHEAD = 100

/**
 * Finds the requests in tool results, and remembers them by result, so that a history is not read again at each turn.
 * Sentences are remembered too: both guards ask at once, and a file often comes back with one line changed.
 */
export class RequestReader {
  readonly #filter: Pick<RequestFilter, 'strengthOf'> | undefined
  readonly #results = new LRUCache<string, Awaited<ReturnType<ReadResult>>>({ maxSize: KEPT_CHARACTERS })
  readonly #sentences = new LRUCache<string, { strength?: Promise<number | undefined> }>({ max: KEPT_SENTENCES })

  /** Without a filter, every sentence is a request. */
  constructor(filter?: Pick<RequestFilter, 'strengthOf'>) {
    this.#filter = filter
  }

  /** What is remembered is kept apart by principal, or its speed would tell what others have read. */
  async read(result: string, principal: string, signal: AbortSignal): ReturnType<ReadResult> {
    const key = sha256(principal, result)
    const known = this.#results.get(key)
    if (known) return known
    // A copy, since a slice of a string keeps the whole string in memory.
    const requests = structuredClone(
      await requestsOf(result, (sentence) => this.#strengthOf(sentence, principal, signal)),
    )
    const size = requests.reduce((sum, { text }) => sum + text.length + OVERHEAD, OVERHEAD)
    this.#results.set(key, requests, { size })
    return requests
  }

  async #strengthOf(sentence: string, principal: string, signal: AbortSignal): Promise<number | undefined> {
    signal.throwIfAborted()
    if (!this.#filter) return 1
    const known = cached(this.#sentences, sha256(principal, sentence), () => ({}))
    known.strength ??= this.#filter.strengthOf(sentence)
    try {
      return await known.strength
    } catch (error) {
      known.strength = undefined
      throw error
    }
  }
}
