import ort, { type InferenceSession } from 'onnxruntime-node'
import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import type { Adapter } from '../adapters.js'
import { firstVisible } from '../architecture.js'
import type { CacheType } from '../graph/decoder.js'
import { recurrentStatesOf } from '../graph/delta-net.js'
import { headGraph, type StageVariant, stageGraph, variantFor } from '../graph/graphs.js'
import { editName, type HookedSites, hookName } from '../graph/hooks.js'
import { maskName, patternMaskName } from '../graph/plain-attention.js'
import { planeName, planesOf } from '../graph/planes.js'
import type { Provider } from '../precision.js'
import type { HookPoint, Site } from '../sites.js'
import { aheadFeeds, type Step, type Steps } from './ahead.js'
import { DeviceCache } from './device-cache.js'
import { atLastToken, type Edit, type EditedRows } from './edits.js'
import {
  adapterFeeds,
  appendRows,
  type Feeds,
  flag,
  int64,
  laneFeeds,
  maskFeeds,
  packFeeds,
  pastFeeds,
} from './feeds.js'
import { editFeeds, idleHookFeeds, readFeeds } from './hook-feeds.js'
import { KvCache } from './kv-cache.js'
import type { Lane, Lanes } from './lanes.js'
import { type PackedSequence, positionIdsOf } from './packed-sequence.js'
import { attentionBytes, extentOf, paddedFeeds } from './padded-pack.js'
import type { EngineSettings } from './protocol.js'
import { createSession } from './sessions.js'

interface Stage {
  first: number
  end: number
  /** What its graph was built from. */
  variant: StageVariant
  session: InferenceSession
}

/** What a pass changes about the model. */
export interface Changes {
  edits?: readonly Edit[]
  adapter?: string
}

/** New tokens to run through the first `depth` blocks. */
export interface Pass extends Changes {
  ids: number[]
  depth: number
  points: readonly HookPoint[]
  /** Which of the new tokens are read. */
  positions: readonly number[]
  /** Makes the tokens a pack, whose sequences have their own edits. Otherwise they continue the cache's sequence. */
  sequences?: readonly PackedSequence[]
  /** Skips the blocks below `layer`, which must begin a stage. `residual` is its input, [tokens, hidden]. */
  from?: { layer: number; residual: Float32Array }
  /** Nothing will continue it. Its keys and values then need not leave the device, and the cache may not grow. */
  isFinal?: boolean
}

export const VARIANTS: Record<Provider, StageVariant> = {
  cpu: { modes: ['step', 'pack'] },
  cuda: { hasPlainAttention: true, modes: ['padded'], cacheType: 'float16' },
  // The only provider whose tensors the binding can leave on the device.
  webgpu: { hasPlainAttention: true, keepsCache: true },
}

const NO_TOKENS: PackedSequence[] = [{ start: 0, end: 0, seen: [] }]

const union = <T>(old: readonly T[] = [], more: readonly T[] = []): T[] => [...new Set([...old, ...more])]

/**
 * The model as consecutive runs of blocks, cut wherever a caller has wanted to stop. A probe's early exit and a full
 * pass then share one copy of the weights, and blocks that nobody reads are never loaded.
 */
export class Stages {
  #stages: Stage[] = []
  /** Where stages end, in order. */
  #cuts: number[] = []
  #head: { isEditable: boolean; session: InferenceSession } | undefined
  /** The graphs gain a site's hooks, and lanes, when those are first used. */
  #variant: StageVariant
  /** What leaves their inputs without effect. */
  readonly #idleFeeds: Feeds = { in_step: flag(false), ...packFeeds() }
  readonly #cacheType: CacheType
  readonly #onDevice = new DeviceCache()
  readonly #adapterFeeds: Map<string | undefined, Feeds>

  constructor(
    readonly settings: EngineSettings,
    adapters: ReadonlyMap<string, Adapter> = new Map(),
    variant = VARIANTS[settings.provider],
  ) {
    const adapted = new Set([...adapters.values()].flatMap((adapter) => [...adapter.keys()]))
    const { architecture, precision } = settings.manifest
    // Other precisions would lose by it.
    this.#cacheType = (precision === 'fp16' && variant.cacheType) || 'float32'
    this.#variant = variantFor(architecture, { adapted, ...variant, cacheType: this.#cacheType })
    Object.assign(
      this.#idleFeeds,
      maskFeeds(architecture, maskName, NO_TOKENS, [], 0),
      this.padsPacks && paddedFeeds(architecture),
    )
    this.#adapterFeeds = new Map(
      [undefined, ...adapters.keys()].map((name) => [
        name,
        adapterFeeds(architecture, adapted, name ? adapters.get(name) : undefined),
      ]),
    )
  }

  get cuts(): readonly number[] {
    return this.#cuts
  }

  get padsPacks(): boolean {
    return Boolean(this.#variant.modes?.includes('padded'))
  }

  newCache(): KvCache {
    const { kvHeads, headSize } = this.settings.manifest.architecture
    return new KvCache((kvHeads * headSize) / (this.#cacheType === 'float16' ? 2 : 1))
  }

  /** Ends stages at these depths, from the next pass on. */
  cutAt(depths: readonly number[]): void {
    this.#cuts = union(this.#cuts, depths).sort((a, b) => a - b)
  }

  /** Cuts the model at `depth`, and loads it that far, or as far as it was loaded before. */
  async prepare(depth: number): Promise<void> {
    this.cutAt([depth])
    const deepest = Math.max(depth, ...this.#stages.map(({ end }) => end))
    const wanted = this.#cuts
      .map((end, index) => ({ first: this.#cuts[index - 1] ?? 0, end, variant: this.#variant }))
      .filter(({ end }) => end <= deepest)
    const isSame = (a: Omit<Stage, 'session'>, b: Omit<Stage, 'session'>): boolean =>
      a.first === b.first && a.end === b.end && a.variant === b.variant
    // The old stages go before the new ones load, so the weights are never in memory twice.
    const outdated = this.#stages.filter((stage) => !wanted.some((each) => isSame(each, stage)))
    this.#stages = this.#stages.filter((stage) => !outdated.includes(stage))
    if (outdated.length) this.#onDevice.clear()
    for (const { session } of outdated) await session.release()
    for (const stage of wanted.filter((each) => !this.#stages.some((loaded) => isSame(loaded, each)))) {
      this.#stages.push({ ...stage, session: await this.#load(stage.first, stage.end) })
      this.#stages.sort((a, b) => a.first - b.first)
    }
  }

  /** The next pass reloads the blocks if they lack one of these hooks. Asking for all at once saves reloads. */
  useHooks({ read = [], edited = [] }: HookedSites): void {
    const { hooks = {} } = this.#variant
    const isRead = (site: Site): unknown => site === 'block' || hooks.read?.includes(site)
    if (read.every(isRead) && edited.every((site) => hooks.edited?.includes(site))) return
    const all = { read: union(hooks.read, read), edited: union(hooks.edited, edited) }
    const { architecture } = this.settings.manifest
    this.#variant = { ...this.#variant, hooks: all }
    Object.assign(this.#idleFeeds, idleHookFeeds(all, architecture))
    if (all.read.includes('pattern'))
      Object.assign(this.#idleFeeds, maskFeeds(architecture, patternMaskName, NO_TOKENS, [], 0))
  }

  /** Likewise for the graph's branch that decodes lanes. */
  useLanes(): void {
    const { modes = [] } = this.#variant
    if (modes.includes('lanes')) return
    this.#variant = { ...this.#variant, modes: [...modes, 'lanes'] }
    Object.assign(this.#idleFeeds, laneFeeds(this.settings.manifest.architecture))
  }

  /** Likewise for the loop that decodes several tokens in one run. */
  useDecodingAhead(): void {
    if (this.#variant.decodesAhead) return
    this.#variant = { ...this.#variant, decodesAhead: true }
    Object.assign(this.#idleFeeds, aheadFeeds(this.settings.manifest.architecture, this.#cacheType))
  }

  /** Runs a pass and extends the cache. Gives each point's [positions, width], and a pattern as [heads, positions, keys]. */
  run(pass: Pass, cache: KvCache): Promise<Float32Array[]> {
    const { architecture } = this.settings.manifest
    const { ids, depth, points, positions, sequences, from } = pass
    const all = sequences ?? [{ start: 0, end: ids.length, seen: range(0, cache.length), edits: pass.edits }]
    const feeds = {
      ...pastFeeds(architecture, this.#cacheType, range(from?.layer ?? 0, depth), cache),
      ...(this.#variant.hasPlainAttention ? this.#plainFeeds(all, cache.length) : packFeeds(sequences)),
      ...(points.some(({ site }) => site === 'pattern') &&
        maskFeeds(architecture, patternMaskName, all, positions, cache.length)),
      position_ids: int64(positionIdsOf(all)),
    }
    const edited = all.map(({ start, end, seen, edits = [] }) => ({ edits, position: seen.length, count: end - start }))
    return this.#extend(pass, cache, edited, feeds)
  }

  /** Runs a reply's newest token through the whole model and extends the cache. Gives the states at `points`. */
  decode(token: number, cache: KvCache, points: readonly HookPoint[], changes: Changes = {}): Promise<Float32Array[]> {
    const { architecture } = this.settings.manifest
    const pass = { ...changes, ids: [token], depth: architecture.layers, points, positions: [0] }
    // A step is given only the keys within its window, and a pattern has a column for every key.
    const readsPattern = points.some(({ site }) => site === 'pattern')
    // The step's products cannot take an empty past, which the first token of an attention chunk has.
    const seesOnlyItself = architecture.slidingWindows.some(
      (window) => firstVisible(architecture, window, cache.length) === cache.length,
    )
    if (!this.#variant.modes?.includes('step') || readsPattern || seesOnlyItself) return this.run(pass, cache)
    const feeds = {
      ...pastFeeds(architecture, this.#cacheType, range(0, pass.depth), cache, true),
      in_step: flag(true),
      position_ids: int64([cache.length]),
    }
    return this.#extend(pass, cache, [{ edits: changes.edits ?? [], position: cache.length, count: 1 }], feeds)
  }

  /** Runs a token and its likely followers. Their keys and values are written after the cache's last token. */
  async decodeAhead(steps: Steps, cache: KvCache, adapter?: string): Promise<Step[]> {
    const { architecture } = this.settings.manifest
    const { layers, hidden, vocabulary } = architecture
    await this.prepare(layers)
    const feeds = {
      ...this.#idleFeeds,
      ...this.#adapterFeeds.get(adapter),
      ...aheadFeeds(architecture, this.#cacheType, cache, steps),
      // The stage's own blocks always run, and are given the least that they take.
      ...pastFeeds(architecture, this.#cacheType, range(0, layers)),
      ...(this.#variant.hasPlainAttention && this.#plainFeeds([{ start: 0, end: 1, seen: [] }], 0)),
      ...readFeeds([], [0]),
      input_ids: int64([0]),
      position_ids: int64([0]),
      residual: new ort.Tensor(new Float32Array(hidden), [1, hidden]),
    }
    const { session } = this.#stages[this.#stages.length - 1]
    const outputs = await session.run(feeds, ['ahead.guesses', 'ahead.states', 'ahead.rows'])
    appendRows(cache, planesOf(architecture, range(0, layers)), outputs['ahead.rows'])
    const tokens = [steps.token, ...(outputs['ahead.guesses'].data as Float32Array).subarray(0, -1)]
    const logits = await this.logits(outputs['ahead.states'].data as Float32Array)
    return tokens.map((token, step) => ({ token, logits: logits.subarray(step * vocabulary, (step + 1) * vocabulary) }))
  }

  /** Runs each lane's newest token through the whole model, and gives the last block's [lanes, hidden]. */
  async step(lanes: Lanes<Lane>, adapter?: string): Promise<Float32Array> {
    const { architecture } = this.settings.manifest
    const { layers } = architecture
    const { members } = lanes
    this.useLanes()
    lanes.makeRoom()
    const edited = members.map(atLastToken)
    const pass: Pass = {
      ids: members.map(({ ids }) => ids[ids.length - 1]),
      depth: layers,
      points: [{ site: 'block', layer: layers - 1 }],
      positions: range(0, members.length),
      adapter,
    }
    await this.#prepareFor(pass, edited)
    const feeds = {
      ...pastFeeds(architecture, this.#cacheType, range(0, layers)),
      ...laneFeeds(architecture, lanes),
      position_ids: int64(edited.map(({ position }) => position)),
    }
    return (await this.#forward(pass, lanes, edited, feeds)).states[0]
  }

  /** The last block's [rows, hidden] to [rows, vocabulary]. Of the edits, only those of the final norm are left to apply. */
  async logits(states: Float32Array, edited: readonly EditedRows[] = []): Promise<Float32Array> {
    const { manifest } = this.settings
    const { architecture } = manifest
    const own = edited.map((rows) => ({ ...rows, edits: rows.edits.filter(({ site }) => site === 'final-norm') }))
    const isEditable = own.some(({ edits }) => edits.length > 0)
    if (!this.#head || (isEditable && !this.#head.isEditable)) {
      await this.#head?.session.release()
      this.#head = undefined
      this.#head = { isEditable, session: await createSession(headGraph(manifest, isEditable), this.settings) }
    }
    const { logits } = await this.#head.session.run({
      ...(this.#head.isEditable && idleHookFeeds({ edited: ['final-norm'] }, architecture)),
      ...editFeeds(own, architecture),
      residual: new ort.Tensor(states, [states.length / architecture.hidden, architecture.hidden]),
    })
    return logits.data as Float32Array
  }

  /** A pack is padded where that is less work than one mask over all of it. */
  #plainFeeds(sequences: readonly PackedSequence[], past: number): Feeds {
    const { architecture } = this.settings.manifest
    const { masked, padded } = attentionBytes(architecture, sequences.map(extentOf), past)
    if (this.padsPacks && padded < masked) return paddedFeeds(architecture, sequences, past)
    return maskFeeds(architecture, maskName, sequences, range(0, sequences[sequences.length - 1].end), past)
  }

  #load(first: number, end: number): Promise<InferenceSession> {
    const kept = this.#variant.keepsCache ? planesOf(this.settings.manifest.architecture, range(first, end)) : []
    return createSession(
      stageGraph(this.settings.manifest, first, end, this.#variant),
      this.settings,
      kept.map((plane) => `present_${planeName(plane)}`),
    )
  }

  async #prepareFor({ depth, points }: Pass, edited: readonly EditedRows[]): Promise<void> {
    const edits = edited.flatMap((rows) => rows.edits)
    this.useHooks({ read: points.map(({ site }) => site), edited: edits.map(({ site }) => site) })
    await this.prepare(depth)
    const sessionOf = (layer: number): InferenceSession | undefined =>
      this.#stages.find(({ end }) => layer < end)?.session
    const absent =
      points.find((point) => !sessionOf(point.layer)?.outputNames.includes(hookName(point))) ??
      edits.find(
        (edit) =>
          edit.site !== 'final-norm' && sessionOf(edit.layer)?.inputNames.includes(editName(edit, 'steps')) === false,
      )
    if (absent) throw new TriplineError('unsupported', `layer ${absent.layer} of this model has no site ${absent.site}`)
  }

  async #extend(pass: Pass, cache: KvCache, edited: readonly EditedRows[], feeds: Feeds): Promise<Float32Array[]> {
    await this.#prepareFor(pass, edited)
    const grows = !pass.isFinal || this.#variant.keepsCache
    const { states, outputs } = await this.#forward(pass, grows ? cache : undefined, edited, {
      ...feeds,
      ...this.#onDevice.feedsFor(cache),
    })
    if (!grows) return states
    cache.length += pass.ids.length
    const recurrent = recurrentStatesOf(this.settings.manifest.architecture, range(0, pass.depth))
    const entries = recurrent.map(({ name }) => [name, outputs[`next_${name}`].data as Float32Array])
    cache.snapshot = { length: cache.length, states: Object.fromEntries(entries) }
    if (this.#variant.keepsCache) this.#onDevice.keep(cache, outputs)
    return states
  }

  async #forward(
    { ids, depth, points, positions, adapter, from }: Pass,
    cache: Pick<KvCache, 'append'> | undefined,
    edited: readonly EditedRows[],
    given: Feeds,
  ): Promise<{ states: Float32Array[]; outputs: Feeds }> {
    const { architecture } = this.settings.manifest
    const feeds: Feeds = {
      ...this.#idleFeeds,
      ...this.#adapterFeeds.get(adapter),
      ...readFeeds(points, positions),
      ...editFeeds(edited, architecture),
      ...given,
      input_ids: int64(ids),
      ...(from && { residual: new ort.Tensor(from.residual, [ids.length, architecture.hidden]) }),
    }
    const outputs: Feeds = {}
    for (const { first, end, session } of this.#stages) {
      if (first < (from?.layer ?? 0) || end > depth) continue
      const read = new Set(points.filter(({ layer }) => layer >= first && layer < end).map(hookName))
      const planes = planesOf(architecture, range(first, end))
      const wanted = [
        ...read,
        ...(cache && planes.length ? ['new_rows'] : []),
        ...recurrentStatesOf(architecture, cache ? range(first, end) : []).map(({ name }) => `next_${name}`),
        ...(end < depth ? ['next_residual'] : []),
      ]
      // With outputs that stay on the device, the binding gives all or none.
      Object.assign(outputs, await session.run(feeds, this.#variant.keepsCache ? session.outputNames : wanted))
      if (cache && planes.length) appendRows(cache, planes, outputs.new_rows)
      feeds.residual = outputs.next_residual
    }
    return { states: points.map((point) => outputs[hookName(point)].data as Float32Array), outputs }
  }
}
