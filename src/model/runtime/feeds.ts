import ort, { type Tensor } from 'onnxruntime-node'
import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { elementCount } from '../../core/safetensors.js'
import type { Adapter } from '../adapters.js'
import { type Architecture, firstVisible } from '../architecture.js'
import { expectedShapes } from '../block.js'
import type { CacheType } from '../graph/decoder.js'
import { recurrentStatesOf } from '../graph/delta-net.js'
import { laneMaskName } from '../graph/lane-attention.js'
import { planeName, planesOf } from '../graph/planes.js'
import type { KvCache } from './kv-cache.js'
import type { Lane, Lanes } from './lanes.js'
import { maskOf, type PackedSequence } from './packed-sequence.js'

/** A stage takes those of them that its graph names. */
export type Feeds = Record<string, Tensor>

const NOTHING = new Float32Array()

export const int64 = (values: readonly number[]): Tensor => new ort.Tensor(BigInt64Array.from(values, BigInt))

export const flag = (isSet: boolean): Tensor => new ort.Tensor('bool', [isSet], [])

/** Some rows of a plane of the cache, where they lie. */
export function cacheTensor(
  { kvHeads, headSize }: Architecture,
  type: CacheType,
  rows: Float32Array = NOTHING,
): Tensor {
  const shapeOf = ({ length }: ArrayLike<number>): number[] => [length / (kvHeads * headSize), kvHeads, headSize]
  if (type === 'float32') return new ort.Tensor(rows, shapeOf(rows))
  const halves = new Uint16Array(rows.buffer, rows.byteOffset, 2 * rows.length)
  return new ort.Tensor(type, halves, shapeOf(halves))
}

/** Appends an output of [planes, tokens, width]. */
export function appendRows(cache: Pick<KvCache, 'append'>, planes: readonly number[], { data }: Tensor): void {
  const { buffer, byteOffset, byteLength } = data as ArrayBufferView
  const bytes = byteLength / planes.length
  for (const [index, plane] of planes.entries())
    cache.append(plane, new Float32Array(buffer, byteOffset + index * bytes, bytes / 4))
}

/** These blocks' earlier tokens, or with no cache, none. `inWindows` leaves out what the next cannot see. */
export function pastFeeds(
  architecture: Architecture,
  type: CacheType,
  layers: readonly number[],
  cache?: KvCache,
  inWindows = false,
): Feeds {
  const { slidingWindows } = architecture
  const feeds: Feeds = {}
  const length = cache?.length ?? 0
  for (const plane of planesOf(architecture, layers)) {
    const start = inWindows ? firstVisible(architecture, slidingWindows[plane >> 1], length) : 0
    feeds[`past_${planeName(plane)}`] = cacheTensor(architecture, type, cache?.rows(plane, start))
  }
  for (const { name, shape } of recurrentStatesOf(architecture, layers)) {
    const kept = cache?.snapshot.length === length ? cache.snapshot.states[name] : undefined
    if (length > 0 && !kept) throw new TriplineError('runtime', `the recurrent state after ${length} tokens was lost`)
    feeds[`past_${name}`] = new ort.Tensor(kept ?? new Float32Array(elementCount(shape)), shape)
  }
  return feeds
}

/** With no sequences, what the graph's unused branch takes. */
export function packFeeds(sequences: readonly PackedSequence[] = []): Feeds {
  let offset = 0
  const table = sequences.flatMap(({ start, end, seen: { length } }) => {
    offset += length
    const total = length + end - start
    return [start, end, offset - length, offset, total - 1, total]
  })
  return {
    in_pack: flag(sequences.length > 0),
    sequences: new ort.Tensor(Int32Array.from(table), [sequences.length, 6]),
    seen: new ort.Tensor(Int32Array.from(sequences.flatMap(({ seen }) => seen))),
  }
}

/** A mask for each window that the model has, with a row for each of `queries`. */
export function maskFeeds(
  architecture: Architecture,
  nameOf: (window: number | null) => string,
  sequences: readonly PackedSequence[],
  queries: readonly number[],
  past: number,
): Feeds {
  const total = past + sequences[sequences.length - 1].end
  return Object.fromEntries(
    [...new Set(architecture.slidingWindows)].map((window) => {
      const mask = maskOf(sequences, queries, past, (position) => firstVisible(architecture, window, position))
      return [nameOf(window), new ort.Tensor(mask, [queries.length, total])]
    }),
  )
}

/** With no lanes, what the graph's unused branch takes. */
export function laneFeeds({ layers, kvHeads, headSize, slidingWindows }: Architecture, lanes?: Lanes<Lane>): Feeds {
  const [count, trunk, own] = lanes ? [lanes.members.length, lanes.trunkRows, lanes.ownTokens] : [0, 0, 0]
  const feeds: Feeds = { in_lanes: flag(Boolean(lanes)) }
  for (const plane of range(0, 2 * layers)) {
    feeds[`trunk_${planeName(plane)}`] = new ort.Tensor(lanes?.trunkOf(plane) ?? NOTHING, [kvHeads, trunk, headSize])
    feeds[`own_${planeName(plane)}`] = new ort.Tensor(lanes?.ownOf(plane) ?? NOTHING, [count, kvHeads, own, headSize])
  }
  for (const window of new Set(slidingWindows))
    feeds[laneMaskName(window)] = new ort.Tensor(lanes?.mask(window) ?? NOTHING, [count, 1, 1, trunk + own + 1])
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
