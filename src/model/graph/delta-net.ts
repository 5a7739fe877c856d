// Qwen3.5's linear attention. In place of keys and values for every token, a block keeps two states of fixed size:
// the last inputs of its convolution, and a matrix for each head.

import { range } from '../../core/collections.js'
import type { Architecture } from '../architecture.js'
import { convolvedWidth, type DeltaNet, type Linear } from '../block.js'
import type { Modules } from './modules.js'

/** Transformers' constant, where queries and keys are scaled to length one. */
const LENGTH_EPSILON = 1e-6

/** The graph's input is `past_NAME`, and its output `next_NAME`. Before the first token it is all zeros. */
export interface RecurrentState {
  name: string
  shape: number[]
}

/** The states of those of these blocks that have any. */
export function recurrentStatesOf({ features }: Architecture, layers: readonly number[]): RecurrentState[] {
  const sizes = features?.linearAttention
  if (!sizes) return []
  return layers
    .filter((layer) => sizes.layers.includes(layer))
    .flatMap((layer) => [
      { name: `convolution.${layer}`, shape: [sizes.kernel - 1, convolvedWidth(sizes)] },
      { name: `state.${layer}`, shape: [1, sizes.valueHeads, sizes.keySize, sizes.valueSize] },
    ])
}

/** A causal convolution of each channel by itself, over [tokens, channels]. */
function convolved(
  modules: Modules,
  { sizes, convolution }: DeltaNet,
  x: string,
  { name, shape }: RecurrentState,
): string {
  const { graph } = modules
  const kept = sizes.kernel - 1
  const all = graph.op('Concat', [graph.input(`past_${name}`, 'float32', shape), x], { axis: 0 })
  const rows = (start: number, fromEnd: number): string =>
    graph.op('Slice', [all, graph.integers(start), graph.integers(fromEnd ? -fromEnd : Number.MAX_SAFE_INTEGER)])
  graph.output(`next_${name}`, rows(-kept, 0), shape)
  const taps = graph.op('Transpose', [graph.reshape(graph.weight(convolution.name), -1, sizes.kernel)])
  const terms = range(0, sizes.kernel).map((tap) =>
    graph.op('Mul', [rows(tap, kept - tap), graph.op('Gather', [taps, graph.integer(tap)])]),
  )
  return graph.op('Sum', terms)
}

/** Wide [tokens, hidden] to the same. */
export function deltaNet(modules: Modules, net: DeltaNet, x: string, layer: number): string {
  const { graph } = modules
  const { keyHeads, keySize, valueHeads, valueSize } = net.sizes
  const [keyWidth, valueWidth] = [keyHeads * keySize, valueHeads * valueSize]
  const [history, { name, shape }] = recurrentStatesOf(modules.manifest.architecture, [layer])
  const project = (input: string, module: Linear): string =>
    modules.widen(modules.linear(modules.narrow(input), module))
  const unitHeads = (y: string): string =>
    modules.plainNorm(graph.reshape(y, -1, keySize), keySize, keySize ** -0.5, LENGTH_EPSILON / keySize)

  const mixed = modules.silu(convolved(modules, net, project(x, net.queryKeyValue), history))
  const [query, key, value] = graph.node(
    'Split',
    [mixed, graph.integers(keyWidth, keyWidth, valueWidth)],
    { axis: 1 },
    3,
  )
  const timeStep = graph.op('Add', [modules.linear(x, net.timeStep), graph.weight(net.timeStepBias.name)])
  const decayRate = graph.op('Neg', [graph.op('Exp', [graph.weight(net.logDecayRate.name)])])
  const operands = [
    graph.reshape(unitHeads(query), 1, -1, keyWidth),
    graph.reshape(unitHeads(key), 1, -1, keyWidth),
    graph.reshape(value, 1, -1, valueWidth),
    graph.input(`past_${name}`, 'float32', shape),
    graph.reshape(graph.op('Mul', [graph.op('Softplus', [timeStep]), decayRate]), 1, -1, valueHeads),
    graph.reshape(graph.op('Sigmoid', [modules.linear(x, net.updateRate)]), 1, -1, valueHeads),
  ]
  const heads = { q_num_heads: keyHeads, kv_num_heads: valueHeads }
  const [recalled, state] = graph.node('com.microsoft.LinearAttention', operands, heads, 2)
  graph.output(`next_${name}`, state, shape)

  const normed = graph.reshape(modules.norm(graph.reshape(recalled, -1, valueSize), net.norm), -1, valueWidth)
  return project(graph.op('Mul', [normed, modules.silu(project(x, net.gate))]), net.output)
}
