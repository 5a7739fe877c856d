import type { Architecture } from '../architecture.js'
import type { GraphBuilder } from './builder.js'

export interface Operands {
  /** [1, tokens, ...] */
  query: string
  key: string
  value: string
  /** [past, kvHeads, headSize] */
  pastKey: string
  pastValue: string
}

/** The earlier and the new keys together, and likewise the values, as [total, kvHeads, headSize]. */
export function wholeCache(
  graph: GraphBuilder,
  { kvHeads, headSize }: Architecture,
  { key, value, pastKey, pastValue }: Operands,
): string[] {
  const whole = (past: string, newest: string): string =>
    graph.op('Concat', [past, graph.reshape(newest, -1, kvHeads, headSize)], { axis: 0 })
  return [whole(pastKey, key), whole(pastValue, value)]
}

/** The input that hides what a token may not see, for blocks with this window. */
export const maskName = (window: number | null): string => `mask.${window ?? 'all'}`

/** Likewise for the tokens whose pattern is read. */
export const patternMaskName = (window: number | null): string => `pattern_${maskName(window)}`

const transposed = (graph: GraphBuilder, x: string, ...perm: number[]): string => graph.op('Transpose', [x], { perm })

/** [kvHeads, heads / kvHeads, queries, total], from keys of [total, kvHeads, headSize] and a mask of [queries, total]. */
function attentionWeights(
  graph: GraphBuilder,
  { heads, kvHeads, headSize }: Architecture,
  { query, keys, mask }: { query: string; keys: string; mask: string },
): string {
  const scaled = graph.op('Mul', [
    graph.reshape(query, -1, kvHeads, heads / kvHeads, headSize),
    graph.float(headSize ** -0.5),
  ])
  const byHead = transposed(graph, graph.reshape(keys, -1, kvHeads, 1, headSize), 1, 2, 3, 0)
  const scores = graph.op('MatMul', [transposed(graph, scaled, 1, 2, 0, 3), byHead])
  return graph.op('Softmax', [graph.op('Add', [scores, mask])])
}

/** The attention that the new tokens at `positions` pay to every token, as [heads, positions, total]. */
export function attentionPattern(
  graph: GraphBuilder,
  architecture: Architecture,
  layer: number,
  operands: Operands,
  positions: string,
): string {
  const query = graph.op('Gather', [operands.query, positions], { axis: 1 })
  const [keys] = wholeCache(graph, architecture, operands)
  const mask = graph.input(patternMaskName(architecture.slidingWindows[layer]), 'float32', ['queries', 'keys'])
  const weights = attentionWeights(graph, architecture, { query, keys, mask })
  // A size of 0 keeps the one that is there.
  return graph.op('Squeeze', [graph.reshape(weights, 1, architecture.heads, 0, 0), graph.integers(0)])
}

/**
 * Attention in float32 from standard operators, under any mask, so that a whole pack takes a handful of kernels.
 * Gives [tokens, heads * headSize], and all keys and values as [total, kvHeads, headSize].
 */
export function plainAttention(
  graph: GraphBuilder,
  architecture: Architecture,
  layer: number,
  operands: Operands,
): { mixed: string; present: string[] } {
  const { heads, kvHeads, headSize, slidingWindows } = architecture
  const present = wholeCache(graph, architecture, operands)
  const mask = graph.input(maskName(slidingWindows[layer]), 'float32', ['tokens', 'total'])
  const weights = attentionWeights(graph, architecture, { query: operands.query, keys: present[0], mask })
  const values = transposed(graph, graph.reshape(present[1], -1, kvHeads, 1, headSize), 1, 2, 0, 3)
  const mixed = transposed(graph, graph.op('MatMul', [weights, values]), 2, 0, 1, 3)
  return { mixed: graph.reshape(mixed, -1, heads * headSize), present }
}
