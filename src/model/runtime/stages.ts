import ort, { type InferenceSession, type Tensor } from 'onnxruntime-node'
import { range } from '../../core/collections.js'
import { headGraph, stageGraph } from '../graph/graphs.js'
import { type Edit, type EditInputs, editInputs, neutralInputs } from './edits.js'
import type { KvCache } from './kv-cache.js'
import type { EngineSettings } from './protocol.js'
import { createSession } from './sessions.js'

interface Stage {
  first: number
  end: number
  session: InferenceSession
}

const PARTS = ['key', 'value'] as const

const int64 = (values: readonly number[]): Tensor => new ort.Tensor(BigInt64Array.from(values, BigInt))

function editFeeds({ keep, shift, along, gain }: EditInputs, layer: number): Record<string, Tensor> {
  const [rows, hidden] = [keep.length, along.length]
  return {
    [`keep.${layer}`]: new ort.Tensor(keep, [rows, 1]),
    [`shift.${layer}`]: new ort.Tensor(shift, [rows, hidden]),
    [`along.${layer}`]: new ort.Tensor(along, [1, hidden]),
    [`gain.${layer}`]: new ort.Tensor(gain, [rows, 1]),
  }
}

/**
 * The model as consecutive runs of blocks, cut wherever a caller has wanted to stop. A probe's early exit and a full
 * pass then share one copy of the weights, and blocks that nobody reads are never loaded.
 */
export class Stages {
  #stages: Stage[] = []
  #head: InferenceSession | undefined
  /** By layer, the inputs that leave a block alone. Unset until the first intervention, and the graphs have none. */
  #neutralFeeds: Record<string, Tensor>[] | undefined

  constructor(readonly settings: EngineSettings) {}

  async prepare(depth: number): Promise<void> {
    if (this.#stages.some(({ end }) => end === depth)) return
    // Deeper stages are rebuilt after the new cut, so that a failed load never leaves a gap in the list.
    const deeper = this.#stages.filter(({ end }) => end > depth)
    for (const { session } of deeper) await session.release()
    this.#stages = this.#stages.filter(({ end }) => end < depth)
    const first = this.#stages.at(-1)?.end ?? 0
    const session = await createSession(
      stageGraph(this.settings.manifest, first, depth, this.settings.provider, Boolean(this.#neutralFeeds)),
      this.settings,
    )
    this.#stages.push({ first, end: depth, session })
    for (const { end } of deeper) await this.prepare(end)
  }

  /** Runs new tokens through `depth` blocks, extends the cache, and gives each layer's [positions, hidden]. */
  async run(
    ids: number[],
    cache: KvCache,
    depth: number,
    layers: number[],
    positions: number[],
    edits: readonly Edit[],
  ): Promise<Float32Array[]> {
    if (edits.length) await this.#makeEditable(depth)
    await this.prepare(depth)
    const { kvHeads, headSize, hidden } = this.settings.manifest.architecture
    const states: Float32Array[] = []
    let input: Record<string, Tensor> = { input_ids: int64(ids) }
    for (const { first, end, session } of this.#stages.filter((stage) => stage.end <= depth)) {
      const planes = range(2 * first, 2 * end).map((plane) => ({ plane, name: `${PARTS[plane % 2]}.${plane >> 1}` }))
      const read = layers.filter((layer) => layer >= first && layer < end)
      const feeds: Record<string, Tensor> = { ...input, positions: int64(positions) }
      for (const { plane, name } of planes)
        feeds[`past_${name}`] = new ort.Tensor(cache.rows(plane), [cache.length, kvHeads, headSize])
      if (this.#neutralFeeds) {
        for (const layer of range(first, end)) {
          const own = edits.filter((edit) => edit.layer === layer)
          Object.assign(
            feeds,
            own.length
              ? editFeeds(editInputs(own, cache.length, ids.length, hidden), layer)
              : this.#neutralFeeds[layer],
          )
        }
      }
      const wanted = [...planes.map(({ name }) => name), ...new Set(read.map((layer) => `hidden.${layer}`))]
      const outputs = await session.run(feeds, end < depth ? [...wanted, 'next_residual'] : wanted)
      for (const { plane, name } of planes) cache.append(plane, outputs[name].data as Float32Array)
      layers.forEach((layer, i) => {
        if (read.includes(layer)) states[i] = outputs[`hidden.${layer}`].data as Float32Array
      })
      input = { residual: outputs.next_residual }
    }
    cache.length += ids.length
    return states
  }

  /** The last block's [hidden] to [vocabulary] */
  async logits(state: Float32Array): Promise<Float32Array> {
    this.#head ??= await createSession(headGraph(this.settings.manifest), this.settings)
    const { logits } = await this.#head.run({ residual: new ort.Tensor(state, [1, state.length]) })
    return logits.data as Float32Array
  }

  async release(): Promise<void> {
    for (const { session } of this.#stages) await session.release()
    await this.#head?.release()
  }

  /** The plain stages go before the editable ones load, so the weights are never in memory twice. */
  async #makeEditable(depth: number): Promise<void> {
    if (this.#neutralFeeds) return
    const { layers, hidden } = this.settings.manifest.architecture
    const plain = this.#stages.splice(0)
    const neutral = neutralInputs(1, hidden)
    this.#neutralFeeds = range(0, layers).map((layer) => editFeeds(neutral, layer))
    for (const { session } of plain) await session.release()
    for (const end of [...plain.map((stage) => stage.end), depth].sort((a, b) => a - b)) await this.prepare(end)
  }
}
