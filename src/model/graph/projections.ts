import type { Attention, Parameter } from '../block.js'
import { ropeName } from '../export/layout.js'
import type { Modules } from './modules.js'

export interface Projections {
  /** Wide [1, tokens, ...] */
  query: string
  key: string
  value: string
  /** Wide [tokens, heads * headSize], for a model that gates its heads' output. */
  gate?: string
}

/** What attention compares and mixes, from narrow [tokens, hidden]. */
export function projections(
  modules: Modules,
  attention: Attention,
  x: string,
  layer: number,
  positionIds: string,
): Projections {
  const { graph } = modules
  const { heads, kvHeads, headSize, features = {} } = modules.manifest.architecture
  const { rotarySize, interleavedRope, unrotatedLayers, normAfterRope, queryScaling, attentionGate } = features
  const byHead = (y: string): string => graph.reshape(y, -1, headSize)
  const byToken = (y: string, count: number): string => graph.reshape(y, 1, -1, count * headSize)

  function positioned(projected: string, count: number, norm?: Parameter): string {
    const normed = byToken(
      norm ? modules.narrow(modules.norm(modules.widen(byHead(projected)), norm)) : projected,
      count,
    )
    if (unrotatedLayers?.includes(layer)) return modules.widen(normed)
    const inputs = [
      normed,
      graph.reshape(positionIds, 1, -1),
      graph.weight(ropeName('cos')),
      graph.weight(ropeName('sin')),
    ]
    const rotated = modules.widen(
      graph.op('com.microsoft.RotaryEmbedding', inputs, {
        ...(interleavedRope && { interleaved: 1 }),
        ...(rotarySize && { rotary_embedding_dim: rotarySize, num_heads: count }),
      }),
    )
    return normAfterRope ? byToken(modules.plainNorm(byHead(rotated), headSize), count) : rotated
  }

  function scaled(query: string): string {
    if (!queryScaling?.layers.includes(layer)) return query
    const { strength, period, offset } = queryScaling
    const positions = graph.op('Add', [graph.cast(positionIds, 'float32'), graph.float(offset)])
    const periods = graph.op('Floor', [graph.op('Div', [positions, graph.float(period)])])
    const growth = graph.op('Mul', [
      graph.op('Log', [graph.op('Add', [periods, graph.float(1)])]),
      graph.float(strength),
    ])
    return graph.op('Mul', [query, graph.reshape(graph.op('Add', [growth, graph.float(1)]), 1, -1, 1)])
  }

  // Each head's gate follows its query.
  const projected = modules.linear(x, attention.query)
  const [query, gate] = attentionGate
    ? graph.node('Split', [graph.reshape(projected, -1, 2 * headSize)], { axis: 1, num_outputs: 2 }, 2)
    : [projected]
  return {
    query: scaled(positioned(query, heads, attention.queryNorm)),
    key: positioned(modules.linear(x, attention.key), kvHeads, attention.keyNorm),
    value: modules.widen(byToken(modules.linear(x, attention.value), kvHeads)),
    gate: gate && graph.op('Sigmoid', [modules.widen(graph.reshape(gate, -1, heads * headSize))]),
  }
}
