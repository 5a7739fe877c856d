import { groupBy, range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import type { Adapter } from '../adapters.js'
import { createSampler, logProbability, type Sampling } from '../generation/sampler.js'
import { type Edit, untouchedTokens } from './edits.js'
import { KvCache } from './kv-cache.js'
import { LastPass } from './last-pass.js'
import { Pools } from './pooling.js'
import { PrefixCache } from './prefix-cache.js'
import type { CacheScope, EngineSettings, PassRequest, PassResult } from './protocol.js'
import { type Changes, Stages } from './stages.js'
import { TokenStates } from './token-states.js'

/** Bounds the memory that logits take. */
const LOGIT_ROWS = 64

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
  /** The prompt in the scratch cache, if `prefill` put it there. Samples of one prompt then take one pass. */
  #prefilled: { key: string; logits: Float32Array } | undefined

  constructor(
    readonly settings: EngineSettings,
    readonly throwIfAborted: () => Promise<void>,
    adapters?: ReadonlyMap<string, Adapter>,
  ) {
    this.stages = new Stages(settings, adapters)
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

  /** The log-probability of each of the last `count` tokens, given those before it. */
  async likelihood(request: PassRequest, count: number): Promise<Float32Array> {
    const { ids } = request
    const taps = range(ids.length - count - 1, ids.length - 1).map((position) => ({
      positions: [position],
      pooling: 'mean' as const,
    }))
    const { values } = await this.read({ ...request, ids: ids.slice(0, -1), layers: [this.#blocks - 1], taps })
    const { hidden, vocabulary } = this.settings.manifest.architecture
    const result = new Float32Array(count)
    for (let start = 0; start < count; start += LOGIT_ROWS) {
      const logits = await this.stages.logits(values.subarray(start * hidden, (start + LOGIT_ROWS) * hidden))
      for (let row = 0; row * vocabulary < logits.length; row++) {
        const own = logits.subarray(row * vocabulary, (row + 1) * vocabulary)
        result[start + row] = logProbability(own, ids[ids.length - count + start + row])
      }
    }
    return result
  }

  /** Runs the whole model on a prompt. The cache is the scratch one, and holds until the next pass. */
  async prefill(request: PassRequest): Promise<{ cache: KvCache; logits: Float32Array; cachedTokens: number }> {
    const key = JSON.stringify([request.scope, request.ids])
    const cache = this.#scratch
    if (this.#prefilled?.key === key) return { cache, logits: this.#prefilled.logits, cachedTokens: request.ids.length }
    const { state, cachedTokens } = await this.#pass(request, cache, this.#blocks)
    const logits = await this.stages.logits(state)
    this.#prefilled = { key, logits }
    return { cache, logits, cachedTokens }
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
    const { ids, cache, edits, scope } = sequence
    // A sampled token is run only when another is wanted, so the first comes from the prompt's own pass.
    if (cache.length < ids.length) {
      const changes = { edits, adapter: scope.adapter }
      ;[sequence.state] = await this.stages.run(ids.slice(-1), cache, this.#blocks, [this.#blocks - 1], [0], changes)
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
    const changes = { edits, adapter: scope.adapter }
    if (cache === this.#scratch) this.#prefilled = undefined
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
    const job = JSON.stringify([scope.principal, scope.adapter, depth, layers, tokenLayers])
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
    const state = await this.#runInChunks(ids.slice(cachedTokens), cache, depth, [...readers, remembering], changes)
    this.#prefixes.store(keys, cache, depth)
    for (const [key, members] of forks) {
      if (!key) continue
      await this.#runInChunks(taps[members[0]].fork ?? [], cache, Math.max(...layers) + 1, [pooling(members)], changes)
      cache.length = ids.length
    }
    lastPass.finish(plain, job)
    return { values: pools.values, tokens: tokens.values, promptTokens: ids.length, cachedTokens, state }
  }

  /** Chunks bound the memory that attention takes. Returns the deepest block's state at the last token. */
  async #runInChunks(
    ids: number[],
    cache: KvCache,
    depth: number,
    readers: Reader[],
    changes: Changes,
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
        changes,
      )
      for (const reader of readers) reader.add(positions, states.splice(0, reader.layers.length))
      ;[deepest] = states
    }
    return deepest.slice(-this.settings.manifest.architecture.hidden)
  }
}
