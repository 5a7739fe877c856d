import { groupBy, range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { createSampler, type Sampling } from '../generation/sampler.js'
import { type Edit, untouchedTokens } from './edits.js'
import { KvCache } from './kv-cache.js'
import { LastPass } from './last-pass.js'
import { Pools } from './pooling.js'
import { PrefixCache } from './prefix-cache.js'
import type { CacheScope, EngineSettings, PassRequest, PassResult } from './protocol.js'
import { Stages } from './stages.js'
import { TokenStates } from './token-states.js'

/** Takes the states of some positions as a prefill goes by. */
interface Reader {
  layers: number[]
  wants(position: number): boolean
  add(positions: number[], states: Float32Array[]): void
}

interface Sequence {
  ids: number[]
  scope: CacheScope
  edits: Edit[]
  cache: KvCache
  /** The last block's state at the newest token that has been run. */
  state: Float32Array
  sample: (logits: Float32Array) => number
}

/** Forward passes of one model. It blocks while it works, so it lives in the worker, which calls it one at a time. */
export class Engine {
  readonly stages: Stages
  readonly #prefixes: PrefixCache
  readonly #sequences = new Map<number, Sequence>()
  /** Reused by passes that decode nothing. */
  readonly #scratch: KvCache
  readonly #lastPass: LastPass

  constructor(
    readonly settings: EngineSettings,
    readonly throwIfAborted: () => Promise<void>,
  ) {
    this.stages = new Stages(settings)
    this.#prefixes = new PrefixCache(settings.prefixCacheBytes)
    this.#scratch = this.#newCache()
    this.#lastPass = new LastPass(settings.prefixCacheBytes)
  }

  async read(request: PassRequest): Promise<PassResult> {
    const { state, ...result } = await this.#pass(
      request,
      this.#scratch,
      Math.max(...request.layers, ...request.tokenLayers) + 1,
    )
    return result
  }

  async logits(request: PassRequest): Promise<Float32Array> {
    return this.stages.logits((await this.#pass(request, this.#scratch, this.#blocks)).state)
  }

  async begin(sequence: number, request: PassRequest, sampling: Sampling): Promise<PassResult> {
    const cache = this.#newCache()
    const { state, ...result } = await this.#pass(request, cache, this.#blocks)
    this.#sequences.set(sequence, {
      ids: [...request.ids],
      scope: request.scope,
      edits: request.edits,
      cache,
      state,
      sample: createSampler(sampling),
    })
    return result
  }

  async nextToken(id: number): Promise<number> {
    const sequence = this.#sequences.get(id)
    if (!sequence) throw new TriplineError('runtime', "the model's process was restarted during the reply")
    const { ids, cache, edits } = sequence
    // A sampled token is run only when another is wanted, so the first comes from the prompt's own pass.
    if (cache.length < ids.length) {
      ;[sequence.state] = await this.stages.run(ids.slice(-1), cache, this.#blocks, [this.#blocks - 1], [0], edits)
    }
    const token = sequence.sample(await this.stages.logits(sequence.state))
    ids.push(token)
    return token
  }

  /** The reply opens the next turn's prompt, so it joins the prefix cache. */
  end(id: number): void {
    const sequence = this.#sequences.get(id)
    if (!sequence) return
    const { ids, cache, scope, edits } = sequence
    const plain = ids.slice(0, untouchedTokens(edits, cache.length))
    this.#prefixes.store(PrefixCache.keysOf(plain, scope), cache, this.#blocks)
    this.#sequences.delete(id)
  }

  get #blocks(): number {
    return this.settings.manifest.architecture.layers
  }

  #newCache(): KvCache {
    const { kvHeads, headSize } = this.settings.manifest.architecture
    return new KvCache(kvHeads * headSize)
  }

  async #pass(request: PassRequest, cache: KvCache, depth: number): Promise<PassResult & { state: Float32Array }> {
    const { ids, layers, taps, tokenLayers, tokensFrom, scope, edits } = request
    const { hidden } = this.settings.manifest.architecture
    const pools = new Pools(taps, layers.length, hidden)
    const tokens = new TokenStates(tokensFrom, ids.length, tokenLayers.length, hidden)
    const pooling = (members: number[]): Reader => ({
      layers,
      wants: (position) => pools.wants(members, position),
      add: (positions, states) => pools.add(members, positions, states),
    })
    const keeping: Reader = {
      layers: tokenLayers,
      wants: (position) => tokens.wants(position),
      add: (...chunk) => tokens.add(...chunk),
    }
    const forks = groupBy(range(0, taps.length), (tap) => taps[tap].fork?.join() ?? '')

    // From the first token that an intervention touches, nothing is taken from earlier passes or left for later ones.
    const plain = ids.slice(0, untouchedTokens(edits, ids.length))
    const keys = PrefixCache.keysOf(plain, scope)
    const readers = [pooling(forks.get('') ?? []), keeping]
    const isRead = (position: number): boolean => readers.some(({ wants }) => wants(position))
    // A lone token takes another attention kernel, whose rounding would make the result depend on what was cached.
    const alwaysRun = Math.max(0, ids.length - 2)
    // The prefix cache holds keys and values, not states, so whatever is read must be run or come from the last pass.
    const firstRead = ids.findIndex((_, position) => position === alwaysRun || isRead(position))
    const known = Math.min(firstRead, this.#prefixes.knownTokens(keys, cache, depth))
    const lastPass = cache === this.#scratch ? this.#lastPass : new LastPass(0)
    // Reuse by the token is for files of rows. A principal's timing should give away no more than the pages do.
    const job = JSON.stringify([scope.principal, depth, layers, tokenLayers])
    const reusable =
      scope.principal === undefined ? Math.min(alwaysRun, plain.length, lastPass.reusable(ids, job, isRead)) : 0
    cache.length = reusable >= known ? reusable : 0
    lastPass.start(cache.length)
    if (cache.length === 0) this.#prefixes.restore(keys, cache, depth, firstRead)
    const cachedTokens = cache.length
    for (const position of range(firstRead, Math.max(firstRead, cachedTokens)).filter(isRead)) {
      const states = [...(lastPass.statesAt(position) ?? [])]
      for (const reader of readers) reader.add([position], states.splice(0, reader.layers.length))
    }

    const remembering: Reader = {
      layers: [...layers, ...tokenLayers],
      wants: () => false,
      add: (...chunk) => lastPass.add(...chunk),
    }
    const state = await this.#prefill(ids.slice(cachedTokens), cache, depth, [...readers, remembering], edits)
    this.#prefixes.store(keys, cache, depth)
    for (const [key, members] of forks) {
      if (!key) continue
      await this.#prefill(taps[members[0]].fork ?? [], cache, Math.max(...layers) + 1, [pooling(members)], edits)
      cache.length = ids.length
    }
    lastPass.finish(plain, job)
    return { values: pools.values, tokens: tokens.values, promptTokens: ids.length, cachedTokens, state }
  }

  /** In chunks, which bounds the memory that attention takes. Returns the deepest block's state at the last token. */
  async #prefill(
    ids: number[],
    cache: KvCache,
    depth: number,
    readers: Reader[],
    edits: Edit[],
  ): Promise<Float32Array> {
    const size = Math.ceil(ids.length / Math.ceil(ids.length / this.settings.chunkTokens))
    const layers = [...readers.flatMap((reader) => reader.layers), depth - 1]
    let deepest: Float32Array = new Float32Array()
    for (let done = 0; done < ids.length; done += size) {
      await this.throwIfAborted()
      const chunk = ids.slice(done, done + size)
      const start = cache.length
      const last = start + chunk.length - 1
      const positions = range(start, last + 1).filter(
        (position) => position === last || readers.some(({ wants }) => wants(position)),
      )
      const states = await this.stages.run(
        chunk,
        cache,
        depth,
        layers,
        positions.map((position) => position - start),
        edits,
      )
      for (const reader of readers) reader.add(positions, states.splice(0, reader.layers.length))
      ;[deepest] = states
    }
    return deepest.slice(-this.settings.manifest.architecture.hidden)
  }
}
