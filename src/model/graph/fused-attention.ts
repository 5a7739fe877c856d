import type { Architecture } from '../config.js'
import type { GraphBuilder } from './builder.js'
import { type Operands, wholeCache } from './plain-attention.js'

/**
 * ONNX Runtime's own causal attention, in the operands' type. `total` counts the earlier tokens and the new.
 * Gives [tokens, heads * headSize], and all keys and values as [1, kvHeads, total, headSize].
 */
export function fusedAttention(
  graph: GraphBuilder,
  { heads, kvHeads, headSize, slidingWindows }: Architecture,
  layer: number,
  { query, key, value, pastKey, pastValue }: Operands,
  total: string,
): { mixed: string; present: string[] } {
  const past = [pastKey, pastValue].map((rows) =>
    graph.op('Unsqueeze', [graph.op('Transpose', [rows], { perm: [1, 0, 2] }), graph.integers(0)]),
  )
  const lengths = [graph.op('Sub', [total, graph.integers(1)]), total].map((length) => graph.cast(length, 'int32'))
  const [mixed, ...present] = graph.node(
    'com.microsoft.GroupQueryAttention',
    [query, key, value, ...past, ...lengths],
    { num_heads: heads, kv_num_heads: kvHeads, local_window_size: slidingWindows[layer] ?? -1 },
    3,
  )
  return { mixed: graph.reshape(mixed, -1, heads * headSize), present }
}

/**
 * Attention over a pack, a segment at a time. Each meets the very operands that it would meet alone, so its result is
 * the same to the bit. A mask would change the order of sums, and int8 would make much of that.
 */
export function bySegment(
  graph: GraphBuilder,
  architecture: Architecture,
  operands: Operands,
  attend: (operands: Operands, total: string) => string,
): string {
  const { query, key, value } = operands
  const [keys, values] = wholeCache(graph, architecture, operands)
  const segments = graph.input('segments', 'int64', ['segments', 5])
  const count = graph.op('Gather', [graph.op('Shape', [segments]), graph.integer(0)])
  return graph.stack(count, architecture.heads * architecture.headSize, (index) => {
    const row = graph.op('Gather', [segments, index])
    const [start, end, seenStart, seenEnd, total] = graph.node('Split', [row], { num_outputs: 5 }, 5)
    const own = (x: string): string => graph.op('Slice', [x, start, end, graph.integers(1)])
    const seen = graph.op('Slice', [graph.input('seen', 'int64', ['seen_rows']), seenStart, seenEnd])
    const [pastKey, pastValue] = [keys, values].map((rows) => graph.op('Gather', [rows, seen]))
    return attend({ query: own(query), key: own(key), value: own(value), pastKey, pastValue }, total)
  })
}
