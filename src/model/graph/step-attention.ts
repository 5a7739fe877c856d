import type { Architecture } from '../config.js'
import type { GraphBuilder } from './builder.js'
import type { Operands } from './plain-attention.js'

/**
 * Attention in float32 for one new token, which sees all of the past that it is given. The cache is read where it lies:
 * a product with one row copies nothing, where the fused operator copies it twice. Gives [1, heads * headSize].
 */
export function stepAttention(
  graph: GraphBuilder,
  { heads, kvHeads, headSize }: Architecture,
  { query, key, value, pastKey, pastValue }: Operands,
): string {
  const byHead = (x: string): string => graph.reshape(x, kvHeads, -1, 1, headSize)
  const product = (...[x, y, attributes]: [string, string, Parameters<GraphBuilder['op']>[2]]): string =>
    graph.op('com.microsoft.FusedMatMul', [x, y], attributes)
  const [keys, values] = [pastKey, pastValue].map((rows) => graph.reshape(rows, -1, kvHeads, 1, headSize))
  const scoring = { transB: 1, alpha: { float: headSize ** -0.5 } }
  const scores = [
    product(byHead(query), keys, { ...scoring, transBatchB: 1 }),
    product(byHead(query), byHead(key), scoring),
  ]
  const weights = graph.op('Softmax', [graph.op('Concat', scores, { axis: 3 })])
  const part = (start: number, end: number): string =>
    graph.op('Slice', [weights, ...[start, end, 3].map((bound) => graph.integers(bound))])
  const mixed = graph.op('Add', [
    product(part(0, -1), values, { transBatchB: 1 }),
    product(part(-1, Number.MAX_SAFE_INTEGER), byHead(value), {}),
  ])
  return graph.reshape(mixed, 1, heads * headSize)
}
