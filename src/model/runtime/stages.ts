import ort, { type InferenceSession } from 'onnxruntime-node'
import { range } from '../../core/collections.js'
import type { Adapter } from '../adapters.js'
import { variantFor } from '../graph/decoder.js'
import { headGraph, type StageVariant, stageGraph } from '../graph/graphs.js'
import { type Edit, editInputs, neutralInputs } from './edits.js'
import { adapterFeeds, editFeeds, type Feeds, int64, laneFeeds, pastFeeds, planeName } from './feeds.js'
import type { KvCache } from './kv-cache.js'
import type { Lane, Lanes } from './lanes.js'
import type { EngineSettings } from './protocol.js'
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
  readonly #neutralFeeds: Feeds = {}
  readonly #adapterFeeds: Map<string | undefined, Feeds>

  constructor(
    readonly settings: EngineSettings,
    adapters: ReadonlyMap<string, Adapter> = new Map(),
  ) {
    const adapted = new Set([...adapters.values()].flatMap((adapter) => [...adapter.keys()]))
    this.#variant = { adapted, ...variantFor(settings.provider, settings.manifest.precision) }
    this.#adapterFeeds = new Map(
      [undefined, ...adapters.keys()].map((name) => [
        name,
        adapterFeeds(settings.manifest.architecture, adapted, name ? adapters.get(name) : undefined),
      ]),
    )
  }

  async prepare(depth: number): Promise<void> {
    if (this.#stages.some(({ end }) => end === depth)) return
    // Deeper stages are rebuilt after the new cut, so that a failed load never leaves a gap in the list.
    const deeper = this.#stages.filter(({ end }) => end > depth)
    for (const { session } of deeper) await session.release()
    this.#stages = this.#stages.filter(({ end }) => end < depth)
    const first = this.#stages.at(-1)?.end ?? 0
    const session = await createSession(stageGraph(this.settings.manifest, first, depth, this.#variant), this.settings)
    this.#stages.push({ first, end: depth, session })
    for (const { end } of deeper) await this.prepare(end)
  }

  async prepareLanes(): Promise<void> {
    const { architecture } = this.settings.manifest
    if (!this.#variant.hasLanes) await this.#rebuild({ hasLanes: true }, laneFeeds(architecture), architecture.layers)
  }

  /** Runs new tokens through `depth` blocks, extends the cache, and gives each layer's [positions, hidden]. */
  async run(
    ids: number[],
    cache: KvCache,
    depth: number,
    layers: number[],
    positions: number[],
    { edits, adapter }: Changes,
  ): Promise<Float32Array[]> {
    const { architecture } = this.settings.manifest
    if (edits.length && !this.#variant.isEditable) {
      const neutral = neutralInputs(1, architecture.hidden)
      const feeds = range(0, architecture.layers).map((layer) => editFeeds(neutral, layer))
      await this.#rebuild({ isEditable: true }, Object.assign({}, ...feeds), depth)
    }
    const feeds: Feeds = {
      ...this.#adapterFeeds.get(adapter),
      ...pastFeeds(architecture, depth, cache),
      input_ids: int64(ids),
      positions: int64(positions),
      places: int64(range(cache.length, cache.length + ids.length)),
    }
    for (const layer of new Set(edits.map((edit) => edit.layer))) {
      const own = edits.filter((edit) => edit.layer === layer)
      Object.assign(feeds, editFeeds(editInputs(own, cache.length, ids.length, architecture.hidden), layer))
    }
    const states = await this.#forward(feeds, depth, layers, cache)
    cache.length += ids.length
    return states
  }

  /** Runs each lane's newest token through the whole model, and gives the last block's [lanes, hidden]. */
  async step(lanes: Lanes<Lane>, adapter: string | undefined): Promise<Float32Array> {
    const { architecture } = this.settings.manifest
    const { members } = lanes
    lanes.makeRoom()
    const feeds: Feeds = {
      ...this.#adapterFeeds.get(adapter),
      ...pastFeeds(architecture, architecture.layers),
      ...laneFeeds(architecture, lanes),
      input_ids: int64(members.map(({ ids }) => ids[ids.length - 1])),
      positions: int64(range(0, members.length)),
      places: int64(members.map(({ ids }) => ids.length - 1)),
    }
    return (await this.#forward(feeds, architecture.layers, [architecture.layers - 1], lanes))[0]
  }

  /** The last block's [rows, hidden] to [rows, vocabulary] */
  async logits(states: Float32Array): Promise<Float32Array> {
    const { manifest } = this.settings
    const { hidden } = manifest.architecture
    this.#head ??= await createSession(headGraph(manifest), this.settings)
    const { logits } = await this.#head.run({ residual: new ort.Tensor(states, [states.length / hidden, hidden]) })
    return logits.data as Float32Array
  }

  async release(): Promise<void> {
    for (const { session } of this.#stages) await session.release()
    await this.#head?.release()
  }

  async #forward(
    given: Feeds,
    depth: number,
    layers: number[],
    cache: Pick<KvCache, 'append'>,
  ): Promise<Float32Array[]> {
    await this.prepare(depth)
    const feeds = { ...this.#neutralFeeds, ...given }
    const states: Float32Array[] = []
    for (const { first, end, session } of this.#stages.filter((stage) => stage.end <= depth)) {
      const planes = range(2 * first, 2 * end)
      const read = layers.filter((layer) => layer >= first && layer < end)
      const wanted = [...planes.map(planeName), ...new Set(read.map((layer) => `hidden.${layer}`))]
      const outputs = await session.run(feeds, end < depth ? [...wanted, 'next_residual'] : wanted)
      for (const plane of planes) cache.append(plane, outputs[planeName(plane)].data as Float32Array)
      layers.forEach((layer, i) => {
        if (read.includes(layer)) states[i] = outputs[`hidden.${layer}`].data as Float32Array
      })
      feeds.residual = outputs.next_residual
    }
    return states
  }

  /** The old stages go before the new ones load, so the weights are never in memory twice. */
  async #rebuild(change: Partial<StageVariant>, neutralFeeds: Feeds, depth: number): Promise<void> {
    const old = this.#stages.splice(0)
    Object.assign(this.#variant, change)
    Object.assign(this.#neutralFeeds, neutralFeeds)
    for (const { session } of old) await session.release()
    for (const end of [...old.map((stage) => stage.end), depth].sort((a, b) => a - b)) await this.prepare(end)
  }
}
