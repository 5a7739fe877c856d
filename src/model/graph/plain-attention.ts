import type { Architecture } from '../config.js'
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
  const turned = (x: string, ...perm: number[]): string => graph.op('Transpose', [x], { perm })
  const present = wholeCache(graph, architecture, operands)
  const [keys, values] = present.map((rows) => graph.reshape(rows, -1, kvHeads, 1, headSize))
  const mask = graph.input(maskName(slidingWindows[layer]), 'float32', ['tokens', 'total'])

  const scaled = graph.op('Mul', [
    graph.reshape(operands.query, -1, kvHeads, heads / kvHeads, headSize),
    graph.float(headSize ** -0.5),
  ])
  const scores = graph.op('MatMul', [turned(scaled, 1, 2, 0, 3), turned(keys, 1, 2, 3, 0)])
  const weights = graph.op('Softmax', [graph.op('Add', [scores, mask])])
  const mixed = graph.op('MatMul', [weights, turned(values, 1, 2, 0, 3)])
  return { mixed: graph.reshape(turned(mixed, 2, 0, 1, 3), -1, heads * headSize), present }
}
