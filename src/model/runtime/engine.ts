import { commonPrefixLength, range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { joinFloats } from '../../core/floats.js'
import type { Adapter } from '../adapters.js'
import { isRecurrent } from '../architecture.js'
import { createTokenPicker } from '../generation/sampler.js'
import type { StageVariant } from '../graph/graphs.js'
import { planesOf } from '../graph/planes.js'
import type { Provider } from '../precision.js'
import { type HookPoint, pointsAt } from '../sites.js'
import type { TracedSite } from '../trace.js'
import { Ahead } from './ahead.js'
import { atLastToken, type Edit, untouchedTokens } from './edits.js'
import type { KvCache } from './kv-cache.js'
import { LastPass } from './last-pass.js'
import { scoreAnswers } from './logits.js'
import { type Candidate, Pack } from './pack.js'
import { attentionBytes, type Extent } from './padded-pack.js'
import { type CacheScope, PAGE_TOKENS, PrefixCache } from './prefix-cache.js'
import type { Decoding, EngineSettings, PassRequest, PassResult, Sampled, TokenAnswer } from './protocol.js'
import { type Reader, Readers, readsPlainRows } from './readers.js'
import { Residuals } from './residuals.js'
import { Snapshots } from './snapshots.js'
import { type Changes, type Pass, Stages } from './stages.js'

/** Bounds the memory of one block's attention scores. */
const SCORE_MEGABYTES: Record<Provider, number> = { cpu: 128, cuda: 2048, webgpu: 128 }

const NO_PAGES = { keys: [] as string[], depth: 0 }

const depthOf = ({ layers, tokenLayers }: PassRequest): number => Math.max(...layers, ...tokenLayers) + 1

interface Sequence {
  ids: number[]
  promptTokens: number
  scope: CacheScope
  edits: Edit[]
  cache: KvCache
  /** The last block's state at the newest token that has been run. */
  state: Float32Array
  sample: (logits: Float32Array) => Sampled
  trace?: TracedSite[]
  ahead?: Ahead
}

/** Forward passes of one model. It blocks while it works, so it lives in the worker, which calls it one at a time. */
export class Engine {
  readonly stages: Stages
  readonly #prefixes: PrefixCache
  /** Only for a recurrent model, whose passes cannot be packed or cut back to any token. */
  readonly #snapshots: Snapshots | undefined
  readonly #sequences = new Map<number, Sequence>()
  /** Reused by passes that decode nothing. */
  readonly #scratch: KvCache
  /** The pages that it opens with, which need not be copied into it again. */
  #inScratch = NO_PAGES
  readonly #lastPass: LastPass
  readonly #residuals: Residuals
  /** The prompt in the scratch cache, if `prefill` put it there. Samples of one prompt then take one pass. */
  #prefilled: { key: string; logits: Float32Array } | undefined

  constructor(
    readonly settings: EngineSettings,
    readonly throwIfAborted: () => Promise<void>,
    adapters?: ReadonlyMap<string, Adapter>,
    variant?: StageVariant,
  ) {
    this.stages = new Stages(settings, adapters, variant)
    const { architecture } = settings.manifest
    const bytes = settings.prefixCacheBytes / (isRecurrent(architecture) ? 2 : 1)
    this.#prefixes = new PrefixCache(bytes, (depth) => planesOf(architecture, range(0, depth)))
    this.#snapshots = isRecurrent(architecture) ? new Snapshots(architecture, bytes) : undefined
    this.#scratch = this.stages.newCache()
    this.#lastPass = new LastPass(settings.prefixCacheBytes)
    this.#residuals = new Residuals(architecture.hidden)
  }

  async read(request: PassRequest): Promise<PassResult> {
    const traced = Math.max(...(request.trace?.sites ?? []).flatMap(({ layers }) => layers)) + 1
    // A trace runs on to a cut that is there already, since a new one would reload blocks for every layer looked at.
    const cut = request.trace ? (this.stages.cuts.find((end) => end >= traced) ?? traced) : 0
    const { state, ...result } = await this.#pass(request, this.#scratch, Math.max(depthOf(request), cut), true)
    return result
  }

  /**
   * Reads as many of the leading requests in one pass as fit it, or none if a plain pass would do as well. They
   * must read the same site and layers, with the same adapter and no intervention.
   */
  async readPack(requests: Iterable<PassRequest>): Promise<PassResult[]> {
    if (this.#snapshots) return []
    const cache = this.#scratch
    let pack: Pack | undefined
    for (const request of requests) {
      const candidate = this.#candidateOf(request, request.ids.slice(0, request.reusable), cache, depthOf(request))
      const { knownTokens } = candidate
      // A segment can be resumed only if it went in one pass, and many are a little over a chunk.
      const chunks = request.resumeKey === undefined ? 1 : 2
      const hasRoomFor = (extents: Extent[]): boolean =>
        this.#hasRoomFor(extents, knownTokens, extents.length > 1 ? 1 : chunks)
      pack ??= new Pack(knownTokens, hasRoomFor, this.#prefixes.maxBytes > 0)
      if (!pack.add(candidate)) break
    }
    if (!pack?.members.length) return []

    const [{ keys, knownPages, readers }] = pack.members
    const { request } = readers
    if (pack.members.length < 2 && request.resumeKey === undefined) return []
    const depth = depthOf(request)
    const points = [...readers.points, { site: 'block' as const, layer: depth - 1 }]
    this.#prefilled = undefined
    this.#lastPass.start(0)
    this.#restore(knownPages, cache, depth, pack.past)
    this.#inScratch = NO_PAGES
    const { ids, positions, sequences } = pack
    // Segments are not cached, so once their system prompt is, a pack of them leaves nothing to keep.
    const isKnown = ({ keys, knownPages }: Candidate): boolean => commonPrefixLength(keys, knownPages) === keys.length
    const isFinal = this.#prefixes.maxBytes === 0 || pack.members.every(isKnown)
    const resumed = this.#residuals.take(pack, Math.min(...points.map(({ layer }) => layer)))
    // Skipped blocks would leave holes in a cache that is kept, as WebGPU's always is.
    const from = isFinal && this.settings.provider !== 'webgpu' ? resumed : undefined
    const states = await this.stages.run(
      { ids, depth, points, positions, sequences, isFinal, from, adapter: request.scope.adapter },
      cache,
    )
    // On a GPU one row's NaN passes through the mask to the others, so each is then run alone.
    const { hidden } = this.settings.manifest.architecture
    const deepest = states[points.length - 1]
    if (range(0, deepest.length / hidden).some((row) => !Number.isFinite(deepest[row * hidden]))) return []
    pack.deliver(readers.points, states)
    if (!resumed) this.#residuals.keep(pack, depth, deepest)
    for (const { keys, rows } of pack.members) this.#prefixes.store(keys, cache.select(rows), depth)
    this.#inScratch = { keys: isFinal ? keys.slice(0, Math.floor(pack.past / PAGE_TOKENS)) : keys, depth }
    return pack.members.map(({ readers, reusedTokens }) => readers.result(reusedTokens))
  }

  async logits(request: PassRequest): Promise<Float32Array> {
    return this.stages.logits((await this.#pass(request, this.#scratch, this.#blocks)).state, [atLastToken(request)])
  }

  /** The score of each token of an answer. The request's ids end with all of it but its last. */
  async score(request: PassRequest, answer: TokenAnswer): Promise<Float32Array> {
    const positions = range(request.ids.length - answer.ids.length, request.ids.length)
    const sites = [{ site: 'block' as const, layers: [this.#blocks - 1] }]
    const { traced = [] } = await this.read({ ...request, trace: { sites, positions } })
    const [scores] = await scoreAnswers(this.stages, joinFloats(traced[0]), [request.edits], positions[0], answer)
    return Float32Array.from(scores)
  }

  /** Reads through the whole model. The cache is the scratch one, and holds until the next pass. */
  async hold(request: PassRequest): Promise<PassResult & { cache: KvCache; state: Float32Array }> {
    return { ...(await this.#pass(request, this.#scratch, this.#blocks)), cache: this.#scratch }
  }

  /** Likewise, for the next token's logits. */
  async prefill(request: PassRequest): Promise<{ cache: KvCache; logits: Float32Array; cachedTokens: number }> {
    const key = JSON.stringify([request.scope, request.ids])
    const cache = this.#scratch
    const isPlain = request.edits.length === 0
    if (isPlain && this.#prefilled?.key === key)
      return { cache, logits: this.#prefilled.logits, cachedTokens: request.ids.length }
    const { state, cachedTokens } = await this.hold(request)
    const logits = await this.stages.logits(state, [atLastToken(request)])
    if (isPlain) this.#prefilled = { key, logits }
    return { cache, logits, cachedTokens }
  }

  async begin(sequence: number, request: PassRequest, { sampling, logprobs, trace }: Decoding): Promise<PassResult> {
    const cache = this.stages.newCache()
    const seeded = { ...sampling, seed: sampling.seed ?? Math.random() }
    const goesAhead = this.#mayDecodeAhead && !trace && request.edits.length === 0
    if (goesAhead) this.stages.useDecodingAhead()
    const { state, ...result } = await this.#pass(request, cache, this.#blocks)
    this.#sequences.set(sequence, {
      ids: [...request.ids],
      promptTokens: request.ids.length,
      scope: request.scope,
      edits: request.edits,
      cache,
      state,
      sample: createTokenPicker(seeded, logprobs),
      trace,
      ahead: goesAhead
        ? new Ahead(seeded, (steps) => this.stages.decodeAhead(steps, cache, request.scope.adapter))
        : undefined,
    })
    return result
  }

  async nextToken(id: number): Promise<Sampled> {
    const sequence = this.#sequences.get(id)
    if (!sequence) throw new TriplineError('runtime', "the model's process was restarted during the reply")
    const { ids, trace } = sequence
    const token = sequence.sample(await this.#logitsAfter(sequence))
    ids.push(token.id)
    if (!trace) return token
    const states = await this.#decodeNewest(
      sequence,
      trace.flatMap(({ site, layers }) => pointsAt(site, layers)),
    )
    return { ...token, traced: trace.map(({ layers }) => states.splice(0, layers.length)) }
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

  /** The most tokens of one pass, in a sequence of `total`. */
  chunkTokens(total: number): number {
    const { chunkTokens, provider, manifest } = this.settings
    const fitting = (SCORE_MEGABYTES[provider] * 2 ** 20) / (4 * manifest.architecture.heads * total)
    // ONNX Runtime's rotary embedding takes no more tokens than its tables have rows, even from several sequences.
    return Math.min(chunkTokens, manifest.architecture.window, Math.max(PAGE_TOKENS, Math.floor(fitting)))
  }

  get #blocks(): number {
    return this.settings.manifest.architecture.layers
  }

  /** The loop would hold every expert's weights a second time, and could not take a recurrent state back. */
  get #mayDecodeAhead(): boolean {
    const { decodeTokens = 1, provider, manifest } = this.settings
    return decodeTokens > 1 && provider !== 'webgpu' && !manifest.architecture.features?.experts && !this.#snapshots
  }

  #hasRoomFor(extents: readonly Extent[], past: number, chunks: number): boolean {
    const { chunkTokens, provider, manifest } = this.settings
    const tokens = extents.reduce((sum, { queries }) => sum + queries, 0)
    if (tokens > manifest.architecture.window) return false
    if (!this.stages.padsPacks) return tokens <= chunks * this.chunkTokens(past + chunks * chunkTokens)
    const { masked, padded } = attentionBytes(manifest.architecture, extents, past)
    return tokens <= chunkTokens && Math.min(masked, padded) <= SCORE_MEGABYTES[provider] * 2 ** 20
  }

  /** A sampled token is run only when another is wanted, or its own states are. */
  async #logitsAfter(sequence: Sequence): Promise<Float32Array> {
    const { ids, cache, ahead, promptTokens } = sequence
    if (ahead && cache.length < ids.length) {
      const { decodeTokens = 1, manifest } = this.settings
      const most = Math.min(decodeTokens, manifest.architecture.window - cache.length)
      const logits = await ahead.logitsAfter(ids[ids.length - 1], ids.length - promptTokens, most)
      cache.length++
      return logits
    }
    if (cache.length < ids.length) await this.#decodeNewest(sequence)
    return this.stages.logits(sequence.state, [atLastToken(sequence)])
  }

  async #decodeNewest(sequence: Sequence, points: readonly HookPoint[] = []): Promise<Float32Array[]> {
    const { ids, cache, edits, scope } = sequence
    const all: HookPoint[] = [{ site: 'block', layer: this.#blocks - 1 }, ...points]
    const [state, ...states] = await this.stages.decode(ids[ids.length - 1], cache, all, {
      edits,
      adapter: scope.adapter,
    })
    sequence.state = state
    return states
  }

  #candidateOf(request: PassRequest, cacheable: number[], cache: KvCache, depth: number): Candidate {
    const readers = new Readers(request, this.settings.manifest.architecture)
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

  /** With `onlyReads`, the caller has no use for the cache afterwards. */
  async #pass(
    request: PassRequest,
    cache: KvCache,
    depth: number,
    onlyReads = false,
  ): Promise<PassResult & { state: Float32Array }> {
    const { ids, site, layers, tokenLayers, scope, edits } = request
    const changes = { edits, adapter: scope.adapter }
    const isScratch = cache === this.#scratch
    if (isScratch) this.#prefilled = undefined

    // From the first token that an intervention touches, nothing is taken from earlier passes or left for later ones.
    const plain = ids.slice(0, untouchedTokens(edits, request.reusable ?? ids.length))
    const { readers, keys, knownPages, knownTokens } = this.#candidateOf(request, plain, cache, depth)
    const { prompt, forks, alwaysRun, firstRead, isRead } = readers
    const lastPass = isScratch ? this.#lastPass : new LastPass(0)
    // Only rows without a principal reuse token by token: finer timing than the pages' could confirm a guess.
    const mayReplay = scope.principal === undefined && readsPlainRows(request) && !this.#snapshots
    const job = JSON.stringify([scope.principal, scope.adapter, depth, site, layers, tokenLayers])
    const offered = mayReplay ? Math.min(alwaysRun, plain.length, lastPass.reusable(ids, job, isRead)) : 0
    const reused = offered >= knownTokens ? offered : 0
    lastPass.start(reused)
    const snapshot = this.#snapshots?.latest(knownPages, knownTokens, depth)
    if (snapshot) cache.snapshot = snapshot
    if (reused) cache.length = reused
    else this.#restore(knownPages, cache, depth, snapshot?.length ?? knownTokens)
    if (isScratch) this.#inScratch = NO_PAGES
    const cachedTokens = cache.length
    for (const position of range(firstRead, Math.max(firstRead, cachedTokens)).filter(isRead)) {
      const states = [...(lastPass.statesAt(position) ?? [])]
      for (const reader of prompt) reader.add([position], states.splice(0, reader.points.length))
    }

    const remembering: Reader = {
      points: mayReplay && plain.length > firstRead ? readers.points : [],
      wants: () => false,
      add: (...chunk) => lastPass.add(...chunk),
    }
    const runTo = (end: number, isFinal = false): Promise<Float32Array> =>
      this.#runInChunks(ids.slice(cache.length, end), cache, depth, [...prompt, remembering], { ...changes, isFinal })
    for (const stop of this.#snapshots?.stopsFor(request, plain.length, cachedTokens) ?? []) {
      await runTo(stop)
      this.#snapshots?.store(keys, cache)
    }
    const leavesNothing = this.#prefixes.maxBytes === 0 || plain.length <= cachedTokens
    const state = await runTo(ids.length, onlyReads && leavesNothing && forks.length === 0)
    this.#prefixes.store(keys, cache, depth)
    const afterPrompt = cache.snapshot
    for (const fork of forks) {
      await this.#runInChunks(fork.ids, cache, Math.max(...layers) + 1, [fork.reader], changes)
      cache.length = ids.length
      cache.snapshot = afterPrompt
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
    { isFinal, ...changes }: Changes & Pick<Pass, 'isFinal'>,
  ): Promise<Float32Array> {
    const size = Math.ceil(ids.length / Math.ceil(ids.length / this.chunkTokens(cache.length + ids.length)))
    const points = [...readers.flatMap((reader) => reader.points), { site: 'block' as const, layer: depth - 1 }]
    let deepest: Float32Array = new Float32Array()
    for (let done = 0; done < ids.length; done += size) {
      await this.throwIfAborted()
      const chunk = ids.slice(done, done + size)
      const start = cache.length
      const last = start + chunk.length - 1
      const positions = range(start, last + 1).filter(
        (position) => position === last || readers.some((reader) => reader.wants(position)),
      )
      const rows = positions.map((position) => position - start)
      const pass = { ...changes, ids: chunk, depth, points, positions: rows }
      const states = await this.stages.run({ ...pass, isFinal: isFinal && done + size >= ids.length }, cache)
      for (const reader of readers) reader.add(positions, states.splice(0, reader.points.length))
      ;[deepest] = states
    }
    return deepest.slice(-this.settings.manifest.architecture.hidden)
  }
}
