import ort, { type InferenceSession } from 'onnxruntime-node'
import { range } from '../../core/collections.js'
import type { Adapter } from '../adapters.js'
import { headGraph, planeName, type StageVariant, stageGraph } from '../graph/graphs.js'
import type { Provider } from '../precision.js'
import { DeviceCache } from './device-cache.js'
import { type Edit, editInputs, neutralInputs } from './edits.js'
import {
  adapterFeeds,
  editFeeds,
  type Feeds,
  flag,
  int64,
  laneFeeds,
  maskFeeds,
  packFeeds,
  pastFeeds,
} from './feeds.js'
import type { KvCache } from './kv-cache.js'
import type { Lane, Lanes } from './lanes.js'
import type { EngineSettings } from './protocol.js'
import { placesOf, type Segment } from './segments.js'
import { createSession } from './sessions.js'

interface Stage {
  first: number
  end: number
  session: InferenceSession
}

/** What a pass changes about the model. */
export interface Changes {
  edits: readonly Edit[]
  adapter?: string
}

export const VARIANTS: Record<Provider, StageVariant> = {
  cpu: { ways: ['step', 'pack'] },
  cuda: { hasPlainAttention: true },
  // The only provider whose tensors the binding can leave on the device.
  webgpu: { hasPlainAttention: true, keepsCache: true },
}

/**
 * The model as consecutive runs of blocks, cut wherever a caller has wanted to stop. A probe's early exit and a full
 * pass then share one copy of the weights, and blocks that nobody reads are never loaded.
 */
export class Stages {
  #stages: Stage[] = []
  #head: InferenceSession | undefined
  /** The graphs gain inputs for interventions, and for lanes, when those are first used. */
  readonly #variant: StageVariant
  /** What leaves those inputs without effect. */
  readonly #neutralFeeds: Feeds = { in_step: flag(false), ...packFeeds() }
  readonly #onDevice = new DeviceCache()
  readonly #adapterFeeds: Map<string | undefined, Feeds>

  constructor(
    readonly settings: EngineSettings,
    adapters: ReadonlyMap<string, Adapter> = new Map(),
    variant = VARIANTS[settings.provider],
  ) {
    const adapted = new Set([...adapters.values()].flatMap((adapter) => [...adapter.keys()]))
    this.#variant = { adapted, ...variant }
    this.#adapterFeeds = new Map(
      [undefined, ...adapters.keys()].map((name) => [
        name,
        adapterFeeds(settings.manifest.architecture, adapted, name ? adapters.get(name) : undefined),
      ]),
    )
  }

  async prepare(depth: number): Promise<void> {
    if (this.#stages.some(({ end }) => end === depth)) return
    this.#onDevice.clear()
    // Deeper stages are rebuilt after the new cut, so that a failed load never leaves a gap in the list.
    const deeper = this.#stages.filter(({ end }) => end > depth)
    for (const { session } of deeper) await session.release()
    this.#stages = this.#stages.filter(({ end }) => end < depth)
    const first = this.#stages.at(-1)?.end ?? 0
    const graph = stageGraph(this.settings.manifest, first, depth, this.#variant)
    const kept = this.#variant.keepsCache ? range(2 * first, 2 * depth) : []
    const session = await createSession(
      graph,
      this.settings,
      kept.map((plane) => `present_${planeName(plane)}`),
    )
    this.#stages.push({ first, end: depth, session })
    for (const { end } of deeper) await this.prepare(end)
  }

  async prepareLanes(): Promise<void> {
    const { architecture } = this.settings.manifest
    const { ways = [] } = this.#variant
    if (!ways.includes('lanes'))
      await this.#rebuild({ ways: [...ways, 'lanes'] }, laneFeeds(architecture), architecture.layers)
  }

  /**
   * Runs new tokens through `depth` blocks, extends the cache, and gives each layer's [positions, hidden]. They continue
   * the cache's sequence, unless they are a pack of `segments`.
   */
  run(
    ids: number[],
    cache: KvCache,
    depth: number,
    layers: number[],
    positions: number[],
    changes: Changes,
    segments?: Segment[],
  ): Promise<Float32Array[]> {
    const { architecture } = this.settings.manifest
    const all = segments ?? [{ start: 0, end: ids.length, seen: range(0, cache.length) }]
    const feeds = {
      ...pastFeeds(architecture, depth, cache),
      ...(this.#variant.hasPlainAttention ? maskFeeds(architecture, all, cache.length) : packFeeds(segments)),
      positions: int64(positions),
      places: int64(placesOf(all)),
    }
    return this.#extend(ids, cache, depth, layers, changes, feeds)
  }

  /** Runs a reply's newest token through the whole model, extends the cache, and gives the last block's state. */
  async decode(token: number, cache: KvCache, changes: Changes): Promise<Float32Array> {
    const { architecture } = this.settings.manifest
    const { layers } = architecture
    if (!this.#variant.ways?.includes('step'))
      return (await this.run([token], cache, layers, [layers - 1], [0], changes))[0]
    const feeds = {
      ...pastFeeds(architecture, layers, cache, true),
      in_step: flag(true),
      positions: int64([0]),
      places: int64([cache.length]),
    }
    return (await this.#extend([token], cache, layers, [layers - 1], changes, feeds))[0]
  }

  /** Runs each lane's newest token through the whole model, and gives the last block's [lanes, hidden]. */
  async step(lanes: Lanes<Lane>, adapter: string | undefined): Promise<Float32Array> {
    const { architecture } = this.settings.manifest
    const { members } = lanes
    await this.prepare(architecture.layers)
    lanes.makeRoom()
    const feeds: Feeds = {
      ...this.#adapterFeeds.get(adapter),
      ...pastFeeds(architecture, architecture.layers),
      ...laneFeeds(architecture, lanes),
      input_ids: int64(members.map(({ ids }) => ids[ids.length - 1])),
      positions: int64(range(0, members.length)),
      places: int64(members.map(({ ids }) => ids.length - 1)),
    }
    return (await this.#forward(feeds, architecture.layers, [architecture.layers - 1], lanes)).states[0]
  }

  /** The last block's [rows, hidden] to [rows, vocabulary] */
  async logits(states: Float32Array): Promise<Float32Array> {
    const { manifest } = this.settings
    const { hidden } = manifest.architecture
    this.#head ??= await createSession(headGraph(manifest), this.settings)
    const { logits } = await this.#head.run({ residual: new ort.Tensor(states, [states.length / hidden, hidden]) })
    return logits.data as Float32Array
  }

  async #extend(
    ids: number[],
    cache: KvCache,
    depth: number,
    layers: number[],
    { edits, adapter }: Changes,
    given: Feeds,
  ): Promise<Float32Array[]> {
    const { architecture } = this.settings.manifest
    if (edits.length && !this.#variant.isEditable) {
      const neutral = neutralInputs(1, architecture.hidden)
      const feeds = range(0, architecture.layers).map((layer) => editFeeds(neutral, layer))
      await this.#rebuild({ isEditable: true }, Object.assign({}, ...feeds), depth)
    }
    await this.prepare(depth)
    const feeds: Feeds = {
      ...this.#adapterFeeds.get(adapter),
      ...given,
      ...this.#onDevice.feedsFor(cache),
      input_ids: int64(ids),
    }
    for (const layer of new Set(edits.map((edit) => edit.layer))) {
      const own = edits.filter((edit) => edit.layer === layer)
      Object.assign(feeds, editFeeds(editInputs(own, cache.length, ids.length, architecture.hidden), layer))
    }
    const { states, outputs } = await this.#forward(feeds, depth, layers, cache)
    cache.length += ids.length
    if (this.#variant.keepsCache) this.#onDevice.keep(cache, outputs)
    return states
  }

  async #forward(
    given: Feeds,
    depth: number,
    layers: number[],
    cache: Pick<KvCache, 'append'>,
  ): Promise<{ states: Float32Array[]; outputs: Feeds }> {
    const feeds = { ...this.#neutralFeeds, ...given }
    const outputs: Feeds = {}
    for (const { first, end, session } of this.#stages.filter((stage) => stage.end <= depth)) {
      const read = new Set(layers.filter((layer) => layer >= first && layer < end).map((layer) => `hidden.${layer}`))
      const wanted = ['new_rows', ...read, ...(end < depth ? ['next_residual'] : [])]
      // With outputs that stay on the device, the binding gives all or none.
      Object.assign(outputs, await session.run(feeds, this.#variant.keepsCache ? session.outputNames : wanted))
      const rows = outputs.new_rows.data as Float32Array
      const size = rows.length / (2 * (end - first))
      for (const index of range(0, 2 * (end - first)))
        cache.append(2 * first + index, rows.subarray(index * size, (index + 1) * size))
      feeds.residual = outputs.next_residual
    }
    return { states: layers.map((layer) => outputs[`hidden.${layer}`].data as Float32Array), outputs }
  }

  /** The old stages go before the new ones load, so the weights are never in memory twice. */
  async #rebuild(change: Partial<StageVariant>, neutralFeeds: Feeds, depth: number): Promise<void> {
    this.#onDevice.clear()
    const old = this.#stages.splice(0)
    Object.assign(this.#variant, change)
    Object.assign(this.#neutralFeeds, neutralFeeds)
    for (const { session } of old) await session.release()
    for (const end of [...old.map((stage) => stage.end), depth].sort((a, b) => a - b)) await this.prepare(end)
  }
}
