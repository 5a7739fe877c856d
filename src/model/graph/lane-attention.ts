import type { Architecture } from '../architecture.js'
import type { GraphBuilder } from './builder.js'

/** The input that hides what a lane's token may not see, for blocks with this window. */
export const laneMaskName = (window: number | null): string => `lane_mask.${window ?? 'all'}`

/**
 * Attention for one new token in each of several lanes, which continue one trunk of tokens. The caches are read where
 * they lie, so the trunk is neither copied nor read once a lane. Takes float32 [lanes, ...], and gives [lanes, heads * headSize].
 */
export function laneAttention(
  graph: GraphBuilder,
  { heads, kvHeads, headSize, slidingWindows }: Architecture,
  layer: number,
  newest: { query: string; key: string; value: string },
): string {
  const group = heads / kvHeads
  const trunk = (part: string): string => graph.input(`trunk_${part}.${layer}`, 'float32', [kvHeads, 'trunk', headSize])
  const own = (part: string): string =>
    graph.input(`own_${part}.${layer}`, 'float32', ['lanes', kvHeads, 'own', headSize])
  const byHead = (x: string, rows: number): string => graph.reshape(x, -1, kvHeads, rows, headSize)
  const sizeOf = (x: string, axis: number): string => graph.op('Shape', [x], { start: axis, end: axis + 1 })
  const swapped = (x: string): string => graph.op('Transpose', [x], { perm: [1, 0, 2, 3] })

  /** [lanes, kvHeads, group, n] times the trunk's [kvHeads, n, m], with all lanes in one product a head. */
  function withTrunk(x: string, part: string, transB: number): string {
    const shape = (...sizes: string[]): string => graph.op('Concat', sizes, { axis: 0 })
    const stacked = graph.op('Reshape', [swapped(x), shape(graph.integers(kvHeads, -1), sizeOf(x, 3))])
    const product = graph.op('com.microsoft.FusedMatMul', [stacked, trunk(part)], { transB })
    return swapped(graph.op('Reshape', [product, shape(graph.integers(kvHeads, -1, group), sizeOf(product, 2))]))
  }

  const query = graph.op('Mul', [byHead(newest.query, group), graph.float(headSize ** -0.5)])
  const scores = [
    withTrunk(query, 'key', 1),
    graph.op('com.microsoft.FusedMatMul', [query, own('key')], { transB: 1 }),
    graph.op('ReduceSum', [graph.op('Mul', [query, byHead(newest.key, 1)]), graph.integers(3)]),
  ]
  const mask = graph.input(laneMaskName(slidingWindows[layer]), 'float32', ['lanes', 1, 1, 'seen'])
  const weights = graph.op('Softmax', [graph.op('Add', [graph.op('Concat', scores, { axis: 3 }), mask])])
  const sizes = graph.op(
    'Concat',
    scores.map((score) => sizeOf(score, 3)),
    { axis: 0 },
  )
  const [onTrunk, onOwn, onNewest] = graph.node('Split', [weights, sizes], { axis: 3 }, 3)
  const mixed = graph.op('Sum', [
    withTrunk(onTrunk, 'value', 0),
    graph.op('MatMul', [onOwn, own('value')]),
    graph.op('Mul', [onNewest, byHead(newest.value, 1)]),
  ])
  return graph.reshape(mixed, -1, heads * headSize)
}
