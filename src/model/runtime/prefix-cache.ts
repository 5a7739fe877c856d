import { sha256 } from '../../core/hash.js'
import type { KvCache, KvRows } from './kv-cache.js'
import type { CacheScope } from './protocol.js'

export const PAGE_TOKENS = 16
const SPARE_PAGES = 16

/**
 * Keys and values of prompts seen before, in pages, least recently used out first. It belongs to one loaded model at
 * one precision, so tokens and scope are all that a key must cover.
 */
export class PrefixCache {
  /** Each is [planes, PAGE_TOKENS, width]. A Map keeps the order of use. */
  readonly #pages = new Map<string, Float32Array>()
  #bytes = 0
  /** Dropped pages, to be filled again: fresh memory costs several times the copy into it. */
  #spare: Float32Array[] = []

  constructor(readonly maxBytes: number) {}

  get bytes(): number {
    return this.#bytes
  }

  /** One key per whole page, each covering every token before it. */
  static keysOf(ids: readonly number[], { principal, sharedTokens, adapter }: CacheScope): string[] {
    // A shared page is keyed by the whole system prompt, so that a hit cannot confirm a guess at part of one.
    const shared = principal === undefined ? '' : sha256(Int32Array.from(ids.slice(0, sharedTokens)))
    const keys: string[] = []
    for (let end = PAGE_TOKENS; end <= ids.length; end += PAGE_TOKENS) {
      const owner = JSON.stringify(end <= sharedTokens ? { shared, adapter } : { principal, adapter })
      keys.push(sha256(keys.at(-1) ?? '', owner, Int32Array.from(ids.slice(end - PAGE_TOKENS, end))))
    }
    return keys
  }

  /** How many opening tokens `restore` could give. */
  knownTokens(keys: readonly string[], { width }: KvCache, depth: number): number {
    const missing = keys.findIndex((key) => (this.#pages.get(key)?.length ?? 0) < 2 * depth * PAGE_TOKENS * width)
    return PAGE_TOKENS * (missing < 0 ? keys.length : missing)
  }

  /** Fills a cache, which is empty or ends with a whole one of these pages, up to `maxTokens` known tokens. */
  restore(keys: readonly string[], cache: KvCache, depth: number, maxTokens: number): void {
    const planeSize = PAGE_TOKENS * cache.width
    for (const key of keys.slice(cache.length / PAGE_TOKENS)) {
      const page = this.#pages.get(key)
      const tokens = Math.min(PAGE_TOKENS, maxTokens - cache.length)
      if (!page || page.length < 2 * depth * planeSize || tokens <= 0) return
      for (let plane = 0; plane < 2 * depth; plane++) {
        cache.append(plane, page.subarray(plane * planeSize, plane * planeSize + tokens * cache.width))
      }
      cache.length += tokens
    }
  }

  store(keys: readonly string[], cache: KvRows, depth: number): void {
    const planeSize = PAGE_TOKENS * cache.width
    const pageSize = 2 * depth * planeSize
    this.#spare = this.#spare.filter(({ length }) => length === pageSize)
    const fitting = Math.min(keys.length, Math.floor(this.maxBytes / (pageSize * 4)))
    // Last page first: a page is of no use once the one before it has gone.
    for (let index = fitting - 1; index >= 0; index--) {
      let page = this.#take(keys[index])
      if (!page || page.length < pageSize) {
        page = this.#spare.pop() ?? new Float32Array(pageSize)
        for (let plane = 0; plane < 2 * depth; plane++) {
          page.set(cache.rows(plane, index * PAGE_TOKENS, (index + 1) * PAGE_TOKENS), plane * planeSize)
        }
      }
      this.#pages.set(keys[index], page)
      this.#bytes += page.byteLength
    }
    for (const key of this.#pages.keys()) {
      if (this.#bytes <= this.maxBytes) break
      const page = this.#take(key) as Float32Array
      if (this.#spare.length < SPARE_PAGES) this.#spare.push(page)
    }
  }

  #take(key: string): Float32Array | undefined {
    const page = this.#pages.get(key)
    this.#pages.delete(key)
    this.#bytes -= page?.byteLength ?? 0
    return page
  }
}
