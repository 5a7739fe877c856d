import type { Architecture } from '../architecture.js'
import type { GraphBuilder } from './builder.js'
import { maskName, type Operands, wholeCache } from './plain-attention.js'

export const paddedMaskName = (window: number | null): string => `padded.${maskName(window)}`

/**
 * Attention in float32 over a pack, as a batch whose sequences are padded to the longest. Under one mask, the cost
 * would grow with the square of their number. Gives [tokens, heads * headSize].
 */
export function paddedAttention(
  graph: GraphBuilder,
  architecture: Architecture,
  layer: number,
  operands: Operands,
): string {
  const { heads, kvHeads, headSize, slidingWindows } = architecture
  /** From [sequences, tokens, kvHeads, group, headSize] to the order of `perm`. */
  function batched(rows: string, group: number, table: 'queries' | 'keys', perm: number[]): string {
    const indices = graph.input(`padded.${table}`, 'int32', ['padded.sequences', `padded.${table}`])
    return graph.op('Transpose', [graph.op('Gather', [graph.reshape(rows, -1, kvHeads, group, headSize), indices])], {
      perm,
    })
  }
  const [keys, values] = wholeCache(graph, architecture, operands)
  const query = graph.op('Mul', [operands.query, graph.float(headSize ** -0.5)])
  const scores = graph.op('MatMul', [
    batched(query, heads / kvHeads, 'queries', [0, 2, 3, 1, 4]),
    batched(keys, 1, 'keys', [0, 2, 3, 4, 1]),
  ])
  const shape = ['padded.sequences', 1, 1, 'padded.queries', 'padded.keys']
  const mask = graph.input(paddedMaskName(slidingWindows[layer]), 'float32', shape)
  const weights = graph.op('Softmax', [graph.op('Add', [scores, mask])])
  const mixed = graph.op('MatMul', [weights, batched(values, 1, 'keys', [0, 2, 3, 1, 4])])
  const rows = graph.reshape(graph.op('Transpose', [mixed], { perm: [0, 3, 1, 2, 4] }), -1, heads * headSize)
  return graph.op('Gather', [rows, graph.input('padded.places', 'int32', ['padded.places'])])
}
