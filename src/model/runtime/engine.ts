import { commonPrefixLength, range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import type { Adapter } from '../adapters.js'
import { createSampler, logProbability, type Sampling } from '../generation/sampler.js'
import type { Provider } from '../precision.js'
import { type Edit, untouchedTokens } from './edits.js'
import { KvCache } from './kv-cache.js'
import { LastPass } from './last-pass.js'
import { type Candidate, Pack } from './pack.js'
import { type CacheScope, PAGE_TOKENS, PrefixCache } from './prefix-cache.js'
import type { EngineSettings, PassRequest, PassResult } from './protocol.js'
import { type Reader, Readers } from './readers.js'
import { type Changes, Stages } from './stages.js'

/** Bounds the memory that logits take. */
const LOGIT_ROWS = 64

/** And this the memory of one block's attention scores. */
const SCORE_MEGABYTES: Record<Provider, number> = { cpu: 128, cuda: 2048, webgpu: 128 }

const NO_PAGES = { keys: [] as string[], depth: 0 }

const depthOf = ({ layers, tokenLayers }: PassRequest): number => Math.max(...layers, ...tokenLayers) + 1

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
  /** The pages that it opens with, which need not be copied into it again. */
  #inScratch = NO_PAGES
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
    const { state, ...result } = await this.#pass(request, this.#scratch, depthOf(request))
    return result
  }

  /**
   * Reads as many of the leading requests in one pass as fit it, or none if that is fewer than two. They must read
   * the same layers, with the same adapter and no intervention.
   */
  async readPack(requests: Iterable<PassRequest>): Promise<PassResult[]> {
    const cache = this.#scratch
    let pack: Pack | undefined
    for (const request of requests) {
      const candidate = this.#candidateOf(request, request.ids.slice(0, request.reusable), cache, depthOf(request))
      const { knownTokens } = candidate
      const room = this.#chunkTokens(knownTokens + this.settings.chunkTokens)
      pack ??= new Pack(knownTokens, room, this.#prefixes.maxBytes > 0)
      if (!pack.add(candidate)) break
    }
    if (!pack || pack.members.length < 2) return []

    const [{ keys, knownPages, readers }] = pack.members
    const { request } = readers
    const [depth, layers] = [depthOf(request), [...new Set([...request.layers, ...request.tokenLayers])]]
    this.#prefilled = undefined
    this.#lastPass.start(0)
    this.#restore(knownPages, cache, depth, pack.past)
    this.#inScratch = NO_PAGES
    const changes = { edits: [], adapter: request.scope.adapter }
    const states = await this.stages.run(pack.ids, cache, depth, layers, pack.positions, changes, pack.segments)
    // On a GPU one row's NaN passes through the mask to the others, so each is then run alone.
    const { hidden } = this.settings.manifest.architecture
    const deepest = states[layers.indexOf(depth - 1)]
    if (range(0, deepest.length / hidden).some((row) => !Number.isFinite(deepest[row * hidden]))) return []
    pack.deliver(layers, states, hidden)
    for (const { keys, rows } of pack.members) this.#prefixes.store(keys, cache.select(rows), depth)
    this.#inScratch = { keys, depth }
    return pack.members.map(({ readers, reusedTokens }) => readers.result(reusedTokens))
  }

  async logits(request: PassRequest): Promise<Float32Array> {
    return this.stages.logits((await this.#pass(request, this.#scratch, this.#blocks)).state)
  }

  /** The log-probability of each of the last `count` tokens, given those before it. */
  async likelihood(request: PassRequest, count: number): Promise<Float32Array> {
    const { ids } = request
    const pools = range(ids.length - count - 1, ids.length - 1).map((position) => ({
      positions: [position],
      pooling: 'mean' as const,
    }))
    const { values } = await this.read({ ...request, ids: ids.slice(0, -1), layers: [this.#blocks - 1], pools })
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
    if (cache.length < ids.length)
      sequence.state = await this.stages.decode(ids[ids.length - 1], cache, { edits, adapter: scope.adapter })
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

  /** The most tokens of one pass, in a sequence of `total`. */
  #chunkTokens(total: number): number {
    const { chunkTokens, provider, manifest } = this.settings
    const fitting = (SCORE_MEGABYTES[provider] * 2 ** 20) / (4 * manifest.architecture.heads * total)
    return Math.min(chunkTokens, Math.max(PAGE_TOKENS, Math.floor(fitting)))
  }

  #candidateOf(request: PassRequest, cacheable: number[], cache: KvCache, depth: number): Candidate {
    const readers = new Readers(request, this.settings.manifest.architecture.hidden)
    const keys = PrefixCache.keysOf(cacheable, request.scope)
    const { pages, tokens } = this.#prefixes.openingOf(cacheable, request.scope, keys, cache, depth)
    return { readers, keys, knownPages: pages, knownTokens: Math.min(readers.firstRead, tokens) }
  }

  /** Leaves just the first `tokens` of these pages in the cache. */
  #restore(keys: readonly string[], cache: KvCache, depth: number, tokens: number): void {
    const isHeld = cache === this.#scratch && depth <= this.#inScratch.depth
    const held = isHeld ? commonPrefixLength(keys, this.#inScratch.keys) : 0
    cache.length = PAGE_TOKENS * Math.min(held, Math.floor(tokens / PAGE_TOKENS))
    this.#prefixes.restore(keys, cache, depth, tokens)
  }

  async #pass(request: PassRequest, cache: KvCache, depth: number): Promise<PassResult & { state: Float32Array }> {
    const { ids, layers, tokenLayers, scope, edits } = request
    const changes = { edits, adapter: scope.adapter }
    const isScratch = cache === this.#scratch
    if (isScratch) this.#prefilled = undefined

    // From the first token that an intervention touches, nothing is taken from earlier passes or left for later ones.
    const plain = ids.slice(0, untouchedTokens(edits, request.reusable ?? ids.length))
    const { readers, keys, knownPages, knownTokens } = this.#candidateOf(request, plain, cache, depth)
    const { prompt, forks, alwaysRun, firstRead, isRead } = readers
    const lastPass = isScratch ? this.#lastPass : new LastPass(0)
    // Reuse by the token is for files of rows. A principal's timing should give away no more than the pages do.
    const job = JSON.stringify([scope.principal, scope.adapter, depth, layers, tokenLayers])
    const offered =
      scope.principal === undefined ? Math.min(alwaysRun, plain.length, lastPass.reusable(ids, job, isRead)) : 0
    const reused = offered >= knownTokens ? offered : 0
    lastPass.start(reused)
    if (reused) cache.length = reused
    else this.#restore(knownPages, cache, depth, knownTokens)
    if (isScratch) this.#inScratch = NO_PAGES
    const cachedTokens = cache.length
    for (const position of range(firstRead, Math.max(firstRead, cachedTokens)).filter(isRead)) {
      const states = [...(lastPass.statesAt(position) ?? [])]
      for (const reader of prompt) reader.add([position], states.splice(0, reader.layers.length))
    }

    const remembering: Reader = {
      layers: plain.length > firstRead ? [...layers, ...tokenLayers] : [],
      wants: () => false,
      add: (...chunk) => lastPass.add(...chunk),
    }
    const state = await this.#runInChunks(ids.slice(cachedTokens), cache, depth, [...prompt, remembering], changes)
    this.#prefixes.store(keys, cache, depth)
    for (const fork of forks) {
      await this.#runInChunks(fork.ids, cache, Math.max(...layers) + 1, [fork.reader], changes)
      cache.length = ids.length
    }
    lastPass.finish(plain, job)
    if (isScratch) this.#inScratch = { keys, depth }
    return { ...readers.result(cachedTokens), state }
  }

  /** Chunks bound the memory that attention takes. Returns the deepest block's state at the last token. */
  async #runInChunks(
    ids: number[],
    cache: KvCache,
    depth: number,
    readers: Reader[],
    changes: Changes,
  ): Promise<Float32Array> {
    const size = Math.ceil(ids.length / Math.ceil(ids.length / this.#chunkTokens(cache.length + ids.length)))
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
