import { groupBy, range } from '../../core/collections.js'
import { type HookPoint, type ModelSizes, pointsAt, type Site, siteOf, siteWidth } from '../sites.js'
import { PooledStates } from './pooling.js'
import type { PassRequest, PassResult } from './protocol.js'
import { TokenStates } from './token-states.js'
import { TracedStates } from './traced-states.js'

/** Takes the states of some positions as a prefill goes by. */
export interface Reader {
  points: readonly HookPoint[]
  wants(position: number): boolean
  /** `states` are as `Stages.run` gives them, one for each of `points`. */
  add(positions: number[], states: Float32Array[]): void
}

/** The site of the graph that a site's states are worked out from. */
export const hookedSite = ({ site = 'block' }: { site?: Site }): Site =>
  site === 'secret-attention' ? 'pattern' : site

/** A pattern of [heads, rows, keys] to [rows, heads]: the attention paid to some of the keys. */
function attentionTo(chosen: readonly number[], pattern: Float32Array, rows: number, heads: number): Float32Array {
  const keys = pattern.length / (heads * rows)
  const present = chosen.filter((key) => key < keys)
  return Float32Array.from({ length: rows * heads }, (_, index) => {
    const start = ((index % heads) * rows + Math.floor(index / heads)) * keys
    return present.reduce((sum, key) => sum + pattern[start + key], 0)
  })
}

/** All that one request reads. */
export class Readers {
  /** Of the prompt's tokens. */
  readonly prompt: Reader[]
  /** Tokens that are run after the prompt and then dropped, each with its reader. */
  readonly forks: { ids: number[]; reader: Reader }[]
  /** A lone token takes another attention kernel, whose rounding would make the result depend on what was cached. */
  readonly alwaysRun: number
  /** The prefix cache holds keys and values, not states, so it can stand in for no token from here on. */
  readonly firstRead: number
  readonly #pooled: PooledStates
  readonly #tokens: TokenStates
  readonly #traced: TracedStates | undefined

  constructor(
    readonly request: PassRequest,
    sizes: ModelSizes,
  ) {
    const { ids, layers, pools, tokenLayers, input, secretTokens = [], trace } = request
    const site = siteOf(request)
    const pooled = new PooledStates(pools, layers.length, siteWidth(site, sizes))
    const tokens = new TokenStates(input.start, ids.length, tokenLayers.length, siteWidth(site, sizes))
    const readerOf = (own: number[], wants: Reader['wants'], add: Reader['add']): Reader =>
      site === 'secret-attention'
        ? {
            points: pointsAt('pattern', own),
            wants,
            add: (positions, patterns) =>
              add(
                positions,
                patterns.map((pattern) => attentionTo(secretTokens, pattern, positions.length, sizes.heads)),
              ),
          }
        : { points: pointsAt(site, own), wants, add }
    const pooling = (members: number[]): Reader =>
      readerOf(
        layers,
        (position) => pooled.wants(members, position),
        (positions, states) => pooled.add(members, positions, states),
      )
    const keeping = readerOf(tokenLayers, tokens.wants.bind(tokens), tokens.add.bind(tokens))
    const byFork = groupBy(range(0, pools.length), (pool) => pools[pool].fork?.join() ?? '')
    this.#traced = trace && new TracedStates(trace.sites, trace.positions, ids.length, sizes)
    this.prompt = [pooling(byFork.get('') ?? []), keeping, ...(this.#traced ? [this.#traced] : [])]
    this.forks = [...byFork].flatMap(([key, members]) =>
      key ? { ids: pools[members[0]].fork ?? [], reader: pooling(members) } : [],
    )
    this.alwaysRun = Math.max(0, ids.length - 2)
    this.firstRead = ids.findIndex((_, position) => position === this.alwaysRun || this.isRead(position))
    this.#pooled = pooled
    this.#tokens = tokens
  }

  get points(): HookPoint[] {
    return this.prompt.flatMap(({ points }) => points)
  }

  readonly isRead = (position: number): boolean => this.prompt.some((reader) => reader.wants(position))

  result(cachedTokens: number): PassResult {
    const promptTokens = this.request.ids.length
    const traced = this.#traced && { traced: this.#traced.arrays() }
    return { values: this.#pooled.values, tokens: this.#tokens.values, promptTokens, cachedTokens, ...traced }
  }
}

/** Whether each state that a request reads is one row, which may come from a pack or from the pass before. */
export const readsPlainRows = ({ site, trace }: Pick<PassRequest, 'site'> & { trace?: unknown }): boolean =>
  site !== 'secret-attention' && !trace
