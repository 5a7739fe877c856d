import { groupBy, range } from '../../core/collections.js'
import { PooledStates } from './pooling.js'
import type { PassRequest, PassResult } from './protocol.js'
import { TokenStates } from './token-states.js'

/** Takes the states of some positions as a prefill goes by. */
export interface Reader {
  layers: number[]
  wants(position: number): boolean
  add(positions: number[], states: Float32Array[]): void
}

/** All that one request reads. */
export class Readers {
  /** Of the prompt's tokens: the pooled' and then the kept tokens'. */
  readonly prompt: Reader[]
  /** Tokens that follow the prompt and are then forgotten, each with its reader. */
  readonly forks: { ids: number[]; reader: Reader }[]
  /** A lone token takes another attention kernel, whose rounding would make the result depend on what was cached. */
  readonly alwaysRun: number
  /** The prefix cache holds keys and values, not states, so it can stand in for no token from here on. */
  readonly firstRead: number
  readonly #pooled: PooledStates
  readonly #tokens: TokenStates

  constructor(
    readonly request: PassRequest,
    hidden: number,
  ) {
    const { ids, layers, pools, tokenLayers, input } = request
    const pooled = new PooledStates(pools, layers.length, hidden)
    const tokens = new TokenStates(input.start, ids.length, tokenLayers.length, hidden)
    const pooling = (members: number[]): Reader => ({
      layers,
      wants: (position) => pooled.wants(members, position),
      add: (positions, states) => pooled.add(members, positions, states),
    })
    const keeping: Reader = {
      layers: tokenLayers,
      wants: (position) => tokens.wants(position),
      add: (...chunk) => tokens.add(...chunk),
    }
    const byFork = groupBy(range(0, pools.length), (pool) => pools[pool].fork?.join() ?? '')
    this.prompt = [pooling(byFork.get('') ?? []), keeping]
    this.forks = [...byFork].flatMap(([key, members]) =>
      key ? { ids: pools[members[0]].fork ?? [], reader: pooling(members) } : [],
    )
    this.alwaysRun = Math.max(0, ids.length - 2)
    this.firstRead = ids.findIndex((_, position) => position === this.alwaysRun || this.isRead(position))
    this.#pooled = pooled
    this.#tokens = tokens
  }

  readonly isRead = (position: number): boolean => this.prompt.some(({ wants }) => wants(position))

  result(cachedTokens: number): PassResult {
    const promptTokens = this.request.ids.length
    return { values: this.#pooled.values, tokens: this.#tokens.values, promptTokens, cachedTokens }
  }
}
