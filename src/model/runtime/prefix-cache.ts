import { range } from '../../core/collections.js'
import { sha256 } from '../../core/hash.js'
import type { KvCache, KvRows } from './kv-cache.js'

export const PAGE_TOKENS = 16
const SPARE_PAGES = 16

/** Whose cached prefixes a prompt may reuse. */
export interface CacheScope {
  principal?: string
  /** How many opening tokens are a system prompt, which principals may share. */
  sharedTokens: number
  /** The LoRA adapter that it runs with. */
  adapter?: string
}

export interface Opening {
  pages: string[]
  tokens: number
}

const keyAfter = (keys: readonly string[], owner: object, ids: readonly number[]): string =>
  sha256(keys.at(-1) ?? '', JSON.stringify(owner), Int32Array.from(ids))

/** Whether a last, partial page is stored. Rows without a principal reuse `LastPass`, and need none. */
const keepsRest = (pages: readonly string[], { principal }: CacheScope): boolean =>
  principal !== undefined && pages.length > 0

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

  /** `planesIn` gives the planes of the first `depth` blocks, of which some may have none. */
  constructor(
    readonly maxBytes: number,
    readonly planesIn = (depth: number): number[] => range(0, 2 * depth),
  ) {}

  get bytes(): number {
    return this.#bytes
  }

  /**
   * One key per whole page, each covering every token before it. A principal's prompt also has one for what is left,
   * so that its next turn can go on from its very end. Only a prompt that opens with all of this one has that key.
   */
  static keysOf(ids: readonly number[], scope: CacheScope): string[] {
    const { principal, sharedTokens, adapter } = scope
    // A shared page is keyed by the whole system prompt, so that a hit cannot confirm a guess at part of one.
    const shared = principal === undefined ? '' : sha256(Int32Array.from(ids.slice(0, sharedTokens)))
    const keys: string[] = []
    for (let end = PAGE_TOKENS; end <= ids.length; end += PAGE_TOKENS) {
      const owner = end <= sharedTokens ? { shared, adapter } : { principal, adapter }
      keys.push(keyAfter(keys, owner, ids.slice(end - PAGE_TOKENS, end)))
    }
    const rest = ids.slice(PAGE_TOKENS * keys.length)
    return rest.length && keepsRest(keys, scope) ? [...keys, keyAfter(keys, { principal, adapter }, rest)] : keys
  }

  /** The pages that `restore` could give of a prompt with these `keys`, and how many tokens they hold. */
  openingOf(ids: readonly number[], scope: CacheScope, keys: string[], { width }: KvCache, depth: number): Opening {
    const pageSize = this.planesIn(depth).length * PAGE_TOKENS * width
    const isKnown = (key: string): boolean => (this.#pages.get(key)?.length ?? 0) >= pageSize
    const whole = keys.slice(0, Math.floor(ids.length / PAGE_TOKENS))
    const missing = whole.findIndex((key) => !isKnown(key))
    const pages = missing < 0 ? whole : whole.slice(0, missing)
    const start = PAGE_TOKENS * pages.length
    const { principal, adapter } = scope
    for (let end = Math.min(ids.length, start + PAGE_TOKENS - 1); keepsRest(pages, scope) && end > start; end--) {
      const key = keyAfter(pages, { principal, adapter }, ids.slice(start, end))
      if (isKnown(key)) return { pages: [...pages, key], tokens: end }
    }
    return { pages, tokens: start }
  }

  /** Fills a cache, which is empty or ends with a whole one of these pages, up to `maxTokens` known tokens. */
  restore(keys: readonly string[], cache: KvCache, depth: number, maxTokens: number): void {
    const [planes, planeSize] = [this.planesIn(depth), PAGE_TOKENS * cache.width]
    for (const key of keys.slice(cache.length / PAGE_TOKENS)) {
      const page = this.#pages.get(key) ?? new Float32Array()
      const tokens = Math.min(PAGE_TOKENS, maxTokens - cache.length)
      if (page.length < planes.length * planeSize || tokens <= 0) return
      for (const [place, plane] of planes.entries()) {
        cache.append(plane, page.subarray(place * planeSize, place * planeSize + tokens * cache.width))
      }
      cache.length += tokens
    }
  }

  store(keys: readonly string[], cache: KvRows, depth: number): void {
    const [planes, planeSize] = [this.planesIn(depth), PAGE_TOKENS * cache.width]
    const pageSize = planes.length * planeSize
    if (pageSize === 0) return
    this.#spare = this.#spare.filter(({ length }) => length === pageSize)
    const fitting = Math.min(keys.length, Math.floor(this.maxBytes / (pageSize * 4)))
    // Last page first: a page is of no use once the one before it has gone.
    for (let index = fitting - 1; index >= 0; index--) {
      let page = this.#take(keys[index])
      if (!page || page.length < pageSize) {
        page = this.#spare.pop() ?? new Float32Array(pageSize)
        for (const [place, plane] of planes.entries()) {
          const end = Math.min(cache.length, (index + 1) * PAGE_TOKENS)
          page.set(cache.rows(plane, index * PAGE_TOKENS, end), place * planeSize)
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
