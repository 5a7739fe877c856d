import ort, { type Tensor } from 'onnxruntime-node'
import { range } from '../../core/collections.js'
import type { Adapter } from '../adapters.js'
import type { Architecture } from '../config.js'
import { expectedShapes } from '../export/checkpoint.js'
import { maskName } from '../graph/lane-attention.js'
import type { EditInputs } from './edits.js'
import type { KvCache } from './kv-cache.js'
import type { Lane, Lanes } from './lanes.js'

/** A stage takes those of them that its graph names. */
export type Feeds = Record<string, Tensor>

const NOTHING = new Float32Array()

export const int64 = (values: readonly number[]): Tensor => new ort.Tensor(BigInt64Array.from(values, BigInt))

export const planeName = (plane: number): string => `${plane % 2 ? 'value' : 'key'}.${plane >> 1}`

export function editFeeds({ keep, shift, along, gain }: EditInputs, layer: number): Feeds {
  const [rows, hidden] = [keep.length, along.length]
  return {
    [`keep.${layer}`]: new ort.Tensor(keep, [rows, 1]),
    [`shift.${layer}`]: new ort.Tensor(shift, [rows, hidden]),
    [`along.${layer}`]: new ort.Tensor(along, [1, hidden]),
    [`gain.${layer}`]: new ort.Tensor(gain, [rows, 1]),
  }
}

/** The first `depth` blocks' earlier tokens, or with no cache, none. */
export function pastFeeds({ kvHeads, headSize }: Architecture, depth: number, cache?: KvCache): Feeds {
  const shape = [cache?.length ?? 0, kvHeads, headSize]
  return Object.fromEntries(
    range(0, 2 * depth).map((plane) => [
      `past_${planeName(plane)}`,
      new ort.Tensor(cache?.rows(plane) ?? NOTHING, shape),
    ]),
  )
}

/** With no lanes, what the graph's unused branch takes. */
export function laneFeeds({ layers, kvHeads, headSize, slidingWindows }: Architecture, lanes?: Lanes<Lane>): Feeds {
  const [count, trunk, own] = lanes ? [lanes.members.length, lanes.trunkRows, lanes.ownTokens] : [0, 0, 0]
  const feeds: Feeds = { in_lanes: new ort.Tensor('bool', [Boolean(lanes)], []) }
  for (const plane of range(0, 2 * layers)) {
    feeds[`trunk_${planeName(plane)}`] = new ort.Tensor(lanes?.trunkOf(plane) ?? NOTHING, [kvHeads, trunk, headSize])
    feeds[`own_${planeName(plane)}`] = new ort.Tensor(lanes?.ownOf(plane) ?? NOTHING, [count, kvHeads, own, headSize])
  }
  for (const window of new Set(slidingWindows))
    feeds[maskName(window)] = new ort.Tensor(lanes?.mask(window) ?? NOTHING, [count, 1, 1, trunk + own + 1])
  return feeds
}

/** A module that this adapter leaves alone gets zeros of rank 1. */
export function adapterFeeds(architecture: Architecture, modules: ReadonlySet<string>, adapter?: Adapter): Feeds {
  const shapes = expectedShapes(architecture)
  const feeds: Feeds = {}
  for (const module of modules) {
    const [outputs, inputs] = shapes.get(`${module}.weight`) ?? []
    const { rank = 1, down = new Float32Array(inputs), up = new Float32Array(outputs) } = adapter?.get(module) ?? {}
    feeds[`${module}.down`] = new ort.Tensor(down, [rank, inputs])
    feeds[`${module}.up`] = new ort.Tensor(up, [outputs, rank])
  }
  return feeds
}
