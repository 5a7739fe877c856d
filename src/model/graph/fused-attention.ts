import type { Architecture } from '../architecture.js'
import type { GraphBuilder } from './builder.js'
import { type Operands, wholeCache } from './plain-attention.js'

/** Gives [1, tokens, heads * headSize], and all keys and values as [1, kvHeads, total, headSize]. */
function groupQueryAttention(
  graph: GraphBuilder,
  { heads, kvHeads, slidingWindows }: Architecture,
  layer: number,
  inputs: string[],
): string[] {
  const attributes = { num_heads: heads, kv_num_heads: kvHeads, local_window_size: slidingWindows[layer] ?? -1 }
  return graph.node('com.microsoft.GroupQueryAttention', inputs, attributes, 3)
}

/** [tokens, kvHeads, headSize] to [1, kvHeads, tokens, headSize] */
const byHead = (graph: GraphBuilder, rows: string): string =>
  graph.op('Unsqueeze', [graph.op('Transpose', [rows], { perm: [1, 0, 2] }), graph.integers(0)])

/**
 * ONNX Runtime's own causal attention, in the operands' type. `total` counts the earlier tokens and the new.
 * Gives [tokens, heads * headSize], and all keys and values as [1, kvHeads, total, headSize].
 */
export function fusedAttention(
  graph: GraphBuilder,
  architecture: Architecture,
  layer: number,
  { query, key, value, pastKey, pastValue }: Operands,
  total: string,
): { mixed: string; present: string[] } {
  const past = [pastKey, pastValue].map((rows) => byHead(graph, rows))
  const lengths = [graph.op('Sub', [total, graph.integers(1)]), total].map((length) => graph.cast(length, 'int32'))
  const [mixed, ...present] = groupQueryAttention(graph, architecture, layer, [query, key, value, ...past, ...lengths])
  return { mixed: graph.reshape(mixed, -1, architecture.heads * architecture.headSize), present }
}

/**
 * Attention over a pack, a sequence at a time. Each gets the same operands as it would alone, so its result is
 * the same to the bit. A mask would change the order of sums, and int8's rounding would magnify the difference.
 */
export function bySequence(
  graph: GraphBuilder,
  architecture: Architecture,
  layer: number,
  operands: Operands,
  widen: (x: string) => string,
): string {
  // A node in the loop costs its overhead once for each sequence, so all that can be is done before it.
  const joined = graph.op('Concat', [operands.query, operands.key, operands.value], { axis: 2 })
  const caches = wholeCache(graph, architecture, operands).map((rows) => byHead(graph, rows))
  const sequences = graph.input('sequences', 'int32', ['sequences', 6])
  const count = graph.rowsOf(sequences)
  const tokenAxis = graph.constant('token axis', 'int32', [1], Int32Array.of(1))
  const mixed = graph.stack(count, 1, (index) => {
    const row = graph.op('Gather', [sequences, index])
    const [start, end, seenStart, seenEnd, ...lengths] = graph.node('Split', [row], { num_outputs: 6 }, 6)
    const own = graph.op('Slice', [joined, start, end, tokenAxis])
    const seen = graph.op('Slice', [graph.input('seen', 'int32', ['seen_rows']), seenStart, seenEnd])
    const past = caches.map((rows) => graph.op('Gather', [rows, seen], { axis: 2 }))
    return widen(groupQueryAttention(graph, architecture, layer, [own, '', '', ...past, ...lengths])[0])
  })
  return graph.reshape(mixed, -1, architecture.heads * architecture.headSize)
}
