import type { Architecture } from '../config.js'
import type { GraphBuilder } from './builder.js'

interface Operands {
  /** float32 [1, tokens, ...], for consecutive tokens. */
  query: string
  key: string
  value: string
  /** float32 [past, kvHeads, headSize] */
  pastKey: string
  pastValue: string
  /** The new tokens' int64 [1, tokens], and the scalar count of all. */
  positions: string
  total: string
}

/** Causal attention from standard operators, for where the fused one has no kernel. Gives [tokens, heads * headSize]. */
export function plainAttention(
  graph: GraphBuilder,
  { heads, kvHeads, headSize, slidingWindows }: Architecture,
  layer: number,
  { query, key, value, pastKey, pastValue, positions, total }: Operands,
): string {
  const turned = (x: string, ...perm: number[]): string => graph.op('Transpose', [x], { perm })
  /** [total, kvHeads, 1, headSize] */
  const whole = (past: string, newest: string): string =>
    graph.reshape(
      graph.op('Concat', [past, graph.reshape(newest, -1, kvHeads, headSize)], { axis: 0 }),
      ...[-1, kvHeads, 1, headSize],
    )

  const all = graph.cast(graph.op('Range', [graph.integer(0), total, graph.integer(1)]), 'float32')
  const ahead = graph.op('Sub', [all, graph.reshape(graph.cast(positions, 'float32'), -1, 1)]) // [tokens, total]
  const window = slidingWindows[layer]
  const outside = window ? graph.op('Max', [ahead, graph.op('Sub', [graph.float(1 - window), ahead])]) : ahead
  const mask = graph.op('Mul', [graph.op('Relu', [outside]), graph.float(-1e30)])

  const scaled = graph.op('Mul', [
    graph.reshape(query, -1, kvHeads, heads / kvHeads, headSize),
    graph.float(headSize ** -0.5),
  ])
  const scores = graph.op('MatMul', [turned(scaled, 1, 2, 0, 3), turned(whole(pastKey, key), 1, 2, 3, 0)])
  const weights = graph.op('Softmax', [graph.op('Add', [scores, mask])])
  const mixed = graph.op('MatMul', [weights, turned(whole(pastValue, value), 1, 2, 0, 3)])
  return graph.reshape(turned(mixed, 2, 0, 1, 3), -1, heads * headSize)
}
