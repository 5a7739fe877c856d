import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import { sha256 } from '../core/hash.js'
import { type ReadResult, requestsOf } from './agent/requests.js'

const KEPT_SENTENCES = 50_000
/** The size of the cache of requests by tool result. */
const KEPT_CHARACTERS = 2 ** 25
/** The memory that an entry or a request takes beside its text, in characters. */
const OVERHEAD = 100

/** Tells the sentences that ask for an action from those that do not. */
export interface RequestFilter {
  /** How clearly it asks, from 0 to 1, or undefined for a sentence that asks for nothing. */
  strengthOf(sentence: string): Promise<number | undefined>
  close(): Promise<void>
}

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

  /** The caches are keyed by principal, or a fast answer would reveal what others have read. */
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
