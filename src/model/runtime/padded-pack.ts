import ort from 'onnxruntime-node'
import { range } from '../../core/collections.js'
import { type Architecture, firstVisible } from '../architecture.js'
import { paddedMaskName } from '../graph/padded-attention.js'
import { type Feeds, flag } from './feeds.js'
import { MASKED, type PackedSequence } from './packed-sequence.js'

/** How many tokens a sequence of a pack brings, and how many it then has in all. */
export interface Extent {
  queries: number
  keys: number
}

export const extentOf = ({ start, end, seen }: PackedSequence): Extent => ({
  queries: end - start,
  keys: seen.length + end - start,
})

const longest = (extents: readonly Extent[]): Extent => ({
  queries: Math.max(0, ...extents.map(({ queries }) => queries)),
  keys: Math.max(0, ...extents.map(({ keys }) => keys)),
})

/** The memory that one block's attention over a pack takes, either way. Padding copies each sequence's keys and values. */
export function attentionBytes(
  { heads, kvHeads, headSize }: Architecture,
  extents: readonly Extent[],
  past: number,
): { masked: number; padded: number } {
  const tokens = extents.reduce((sum, { queries }) => sum + queries, 0)
  const { queries, keys } = longest(extents)
  return {
    masked: 4 * heads * tokens * (past + tokens),
    padded: 4 * extents.length * keys * (heads * queries + 2 * kvHeads * headSize),
  }
}

/** With no sequences, what the graph's unused branch takes. */
export function paddedFeeds(architecture: Architecture, sequences: readonly PackedSequence[] = [], past = 0): Feeds {
  const { queries, keys } = longest(sequences.map(extentOf))
  /** Each row is padded with its last entry. */
  const table = (width: number, rowOf: (sequence: PackedSequence) => number[]): ort.Tensor => {
    const entries = new Int32Array(sequences.length * width)
    for (const [index, row] of sequences.map(rowOf).entries())
      entries.fill(row[row.length - 1], index * width, (index + 1) * width).set(row, index * width)
    return new ort.Tensor(entries, [sequences.length, width])
  }
  const places = sequences.flatMap(({ start, end }, index) => range(index * queries, index * queries + end - start))
  const feeds: Feeds = {
    in_padded: flag(sequences.length > 0),
    'padded.queries': table(queries, ({ start, end }) => range(start, end)),
    'padded.keys': table(keys, ({ start, end, seen }) => [...seen, ...range(past + start, past + end)]),
    'padded.places': new ort.Tensor(Int32Array.from(places)),
  }
  for (const window of new Set(architecture.slidingWindows)) {
    const mask = new Float32Array(sequences.length * queries * keys).fill(MASKED)
    for (const [index, { start, end, seen }] of sequences.entries()) {
      for (let query = 0; query < end - start; query++) {
        const [row, position] = [(index * queries + query) * keys, seen.length + query]
        mask.fill(0, row + firstVisible(architecture, window, position), row + position + 1)
      }
    }
    feeds[paddedMaskName(window)] = new ort.Tensor(mask, [sequences.length, 1, 1, queries, keys])
  }
  return feeds
}
