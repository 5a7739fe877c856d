import type { GraphBuilder } from './builder.js'

/** A block's inputs for interventions, each named `PART.layer`. */
export type EditPart = 'keep' | 'shift' | 'along' | 'gain'

/**
 * x * keep + shift + gain * (x . along) * along, which covers steering, patching and both ablations. An input of one
 * row applies to every token, so a block that is left alone takes next to no data.
 */
export function edited(graph: GraphBuilder, x: string, layer: number, hidden: number): string {
  const input = (part: EditPart, shape: (number | string)[]): string =>
    graph.input(`${part}.${layer}`, 'float32', shape)
  const rows = `edited.${layer}`
  const along = input('along', [1, hidden])
  const lengths = graph.op('MatMul', [x, graph.reshape(along, hidden, 1)]) // [tokens, 1]
  const turned = graph.op('Mul', [graph.op('Mul', [lengths, input('gain', [rows, 1])]), along])
  const kept = graph.op('Mul', [x, input('keep', [rows, 1])])
  return graph.op('Add', [graph.op('Add', [kept, input('shift', [rows, hidden])]), turned])
}
