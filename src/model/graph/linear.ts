import { EMBEDDING, type Linear } from '../block.js'
import { scalesName } from '../export/layout.js'
import type { Manifest } from '../export/manifest.js'
import { hadamardMatrix } from '../hadamard.js'
import type { GraphBuilder } from './builder.js'

/** uint8 codes, centred on 128, times int8 weights: the pairing that x86 multiplies fastest. */
export function integerProduct(graph: GraphBuilder, codes: string, weight: string, weightScales: string): string {
  const centre = graph.constant('centre', 'uint8', [], Uint8Array.of(128))
  return graph.op('com.microsoft.MatMulIntegerToFloat', [codes, weight, graph.float(1), weightScales, centre])
}

/** Each token has a scale of its own, so that its result does not depend on which tokens share its chunk. */
export function quantizedTokens(
  graph: GraphBuilder,
  x: string,
  rows: string,
  weight: string,
  rotation: number,
): { codes: string; scales: string } {
  const [inputs] = graph.stored[weight].shape
  const mix = graph.constant(`hadamard(${rotation})`, 'float32', [rotation, rotation], hadamardMatrix(rotation))
  const mixed = graph.reshape(graph.op('MatMul', [graph.reshape(x, -1, rotation), mix]), -1, inputs)
  const largest = graph.op('ReduceMax', [graph.op('Abs', [mixed]), graph.integers(1)]) // [tokens, 1]
  // A row of zeros has a scale of 0 and any codes, and so still gives zeros.
  const scales = graph.op('Div', [largest, graph.float(127)])
  const centres = graph.op('Expand', [
    graph.constant('centre', 'uint8', [], Uint8Array.of(128)),
    graph.op('Concat', [graph.op('Shape', [rows], { end: 1 }), graph.integers(1)], { axis: 0 }),
  ])
  // As one block a row, the rows are shared out among the threads. By axis, they would go one after the other.
  const codes = graph.op('QuantizeLinear', [mixed, scales, centres], { axis: 1, block_size: inputs })
  return { codes, scales }
}

function perTokenProduct(graph: GraphBuilder, x: string, rows: string, weight: string, rotation: number): string {
  const { codes, scales } = quantizedTokens(graph, x, rows, weight, rotation)
  const product = integerProduct(graph, codes, graph.weight(weight), graph.weight(scalesName(weight)))
  return graph.op('Mul', [product, scales])
}

/**
 * [tokens, inputs] to [tokens, outputs], through a module, however its weights are stored.
 * `rows` is any value with a row a token, so that all modules share what depends on their number alone.
 */
export function linear(
  graph: GraphBuilder,
  { encodings }: Manifest,
  { x, rows }: { x: string; rows: string },
  { name, inputs, hasBias, isExact }: Linear,
): string {
  const weight = `${name}.weight`
  const bias = hasBias ? [graph.weight(`${name}.bias`)] : []
  const encoding = encodings[weight]
  if (isExact || encoding.kind === 'float') return graph.op('Gemm', [x, graph.weight(weight), ...bias], { transB: 1 })
  const product =
    encoding.kind === 'columns'
      ? perTokenProduct(graph, x, rows, weight, encoding.rotation)
      : graph.op('com.microsoft.MatMulNBits', [x, graph.weight(weight), graph.weight(scalesName(weight))], {
          K: inputs,
          N: graph.stored[weight].shape[0],
          bits: encoding.bits,
          block_size: encoding.block,
          accuracy_level: 4, // int8 arithmetic inside each block
        })
  return bias.length ? graph.op('Add', [product, ...bias]) : product
}

/** [tokens] to float32 [tokens, hidden] */
export function embed(graph: GraphBuilder, { encodings, architecture }: Manifest, ids: string): string {
  const rows = graph.cast(graph.op('Gather', [graph.weight(EMBEDDING), ids]), 'float32')
  if (encodings[EMBEDDING].kind === 'float') return rows
  const [, blocks, block] = graph.stored[EMBEDDING].shape
  const scales = graph.reshape(graph.op('Gather', [graph.weight(scalesName(EMBEDDING)), ids]), -1, blocks, 1)
  const padded = graph.reshape(graph.op('Mul', [graph.op('Sub', [rows, graph.float(128)]), scales]), -1, blocks * block)
  return graph.op('Slice', [padded, graph.integers(0), graph.integers(architecture.hidden), graph.integers(1)])
}
