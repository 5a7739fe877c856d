import type { Architecture } from '../architecture.js'
import type { GraphBuilder } from './builder.js'
import type { Operands } from './plain-attention.js'

/**
 * Attention in float32 for one new token, which sees all of the past that it is given. The cache is read where it lies,
 * where the fused operator copies it twice. Gives [1, heads * headSize].
 */
export function stepAttention(
  graph: GraphBuilder,
  { heads, kvHeads, headSize }: Architecture,
  { query, key, value, pastKey, pastValue }: Operands,
): string {
  const byHead = (x: string): string => graph.reshape(x, kvHeads, -1, headSize)
  const product = (...[x, y, attributes]: [string, string, Parameters<GraphBuilder['op']>[2]]): string =>
    graph.op('com.microsoft.FusedMatMul', [x, y], attributes)
  const scoring = { transB: 1, alpha: { float: headSize ** -0.5 } }
  const scores = [
    product(byHead(query), pastKey, { ...scoring, transBatchB: 1 }),
    product(byHead(query), byHead(key), scoring),
  ]
  const weights = graph.op('Softmax', [graph.op('Concat', scores, { axis: 2 })])
  // The values are faster a query at a time, since a product with one row copies nothing.
  const weighted = (start: number, end: number, values: string): string => {
    const part = graph.op('Slice', [weights, ...[start, end, 2].map((bound) => graph.integers(bound))])
    const rows = graph.reshape(values, -1, kvHeads, 1, headSize)
    return product(graph.op('Unsqueeze', [part, graph.integers(2)]), rows, { transBatchB: 1 })
  }
  const mixed = graph.op('Add', [weighted(0, -1, pastValue), weighted(-1, Number.MAX_SAFE_INTEGER, value)])
  return graph.reshape(mixed, 1, heads * headSize)
}
