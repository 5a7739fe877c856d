import { range } from '../../core/collections.js'
import type { Manifest } from '../export/manifest.js'
import { Decoder, type DecoderVariant } from './decoder.js'
import { edited } from './edit.js'
import { embed } from './linear.js'

/** Adds blocks [first, end), each with its states at `positions`, and returns the residual stream after them. */
function addBlocks(decoder: Decoder, first: number, end: number, isEditable = false): string {
  const { graph, manifest } = decoder
  const { hidden } = manifest.architecture
  let x =
    first === 0
      ? embed(graph, manifest, graph.input('input_ids', 'int64', ['tokens']))
      : graph.input('residual', 'float32', ['tokens', hidden])
  const positions = graph.input('positions', 'int64', ['reads'])
  for (const layer of range(first, end)) {
    x = decoder.block(x, layer, first)
    if (isEditable) x = edited(graph, x, layer, hidden)
    graph.output(`hidden.${layer}`, graph.op('Gather', [x, positions]), ['reads', hidden])
  }
  return x
}

/** The graph that an export carries for other ONNX tools: every block, and the logits at `positions`. */
export function wholeGraph(manifest: Manifest): Uint8Array {
  const decoder = new Decoder(manifest)
  const { layers, vocabulary } = manifest.architecture
  const read = decoder.graph.op('Gather', [addBlocks(decoder, 0, layers), 'positions'])
  decoder.graph.output('logits', decoder.logits(read), ['reads', vocabulary])
  return decoder.graph.encode()
}

export interface StageVariant extends DecoderVariant {
  /** Has inputs for interventions. */
  isEditable?: boolean
}

/** A run of blocks. The next run takes its `next_residual`. */
export function stageGraph(manifest: Manifest, first: number, end: number, variant: StageVariant): Uint8Array {
  const decoder = new Decoder(manifest, variant)
  const residual = addBlocks(decoder, first, end, variant.isEditable)
  decoder.graph.output('next_residual', residual, ['tokens', manifest.architecture.hidden])
  return decoder.graph.encode()
}

/** The final norm and the logits, from the last block's states. */
export function headGraph(manifest: Manifest): Uint8Array {
  const decoder = new Decoder(manifest)
  const { hidden, vocabulary } = manifest.architecture
  decoder.graph.output('logits', decoder.logits(decoder.graph.input('residual', 'float32', ['reads', hidden])), [
    'reads',
    vocabulary,
  ])
  return decoder.graph.encode()
}
