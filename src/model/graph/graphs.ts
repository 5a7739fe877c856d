import { range } from '../../core/collections.js'
import { type Architecture, isRecurrent } from '../architecture.js'
import type { Manifest } from '../export/manifest.js'
import { addDecodingAhead } from './ahead.js'
import { Decoder, type DecoderVariant } from './decoder.js'
import { planeName, planesOf } from './planes.js'

/** The variant, less what this model cannot do. The fused attention knows no chunks, and a recurrent state no packs. */
export function variantFor<V extends DecoderVariant>(architecture: Architecture, variant: V): V {
  const isChunked = architecture.features?.chunkedAttention
  if (!isChunked && !isRecurrent(architecture)) return variant
  const modes = variant.modes?.filter((mode) => mode !== 'pack')
  return { ...variant, modes, hasPlainAttention: variant.hasPlainAttention || isChunked }
}

/** Adds the blocks up to `end`, each with its states at `positions`, and returns the residual stream after them. */
function addBlocks(decoder: Decoder, end: number): string {
  const { graph, manifest, firstLayer } = decoder
  const { hidden } = manifest.architecture
  let x =
    firstLayer === 0
      ? decoder.embed(graph.input('input_ids', 'int64', ['tokens']))
      : graph.input('residual', 'float32', ['tokens', hidden])
  for (const layer of range(firstLayer, end)) x = decoder.block(x, layer)
  return x
}

/** The graph that an export carries for other ONNX tools: every block, and the logits at `positions`. */
export function wholeGraph(manifest: Manifest): Uint8Array {
  const { architecture } = manifest
  const decoder = new Decoder(manifest, 0, variantFor(architecture, { isStandalone: true }))
  const { graph } = decoder
  const { layers, vocabulary, kvHeads, headSize } = architecture
  const read = graph.op('Gather', [addBlocks(decoder, layers), 'positions'])
  const type = manifest.precision === 'fp16' ? 'float16' : 'float32'
  for (const [index, plane] of planesOf(architecture, range(0, layers)).entries()) {
    graph.output(planeName(plane), graph.reshape(decoder.newRows[index], -1, kvHeads, headSize), [
      'tokens',
      kvHeads,
      headSize,
    ])
    if (decoder.variant.hasPlainAttention) continue
    // GPU kernels let the planner put the longer cache in the shorter one's buffer, unless it is an output.
    graph.output(`present_${planeName(plane)}`, decoder.present[index], [1, kvHeads, 'total', headSize], type)
  }
  graph.output('logits', decoder.logits(read), ['reads', vocabulary])
  return graph.encode()
}

export interface StageVariant extends DecoderVariant {
  /** Also gives the whole cache, as the next pass's `past_` inputs. It needs the plain attention. */
  keepsCache?: boolean
  /** The last stage can also decode several tokens in one run, for which it holds the earlier stages' weights too. */
  decodesAhead?: boolean
}

/** A run of blocks. The next run takes its `next_residual`. */
export function stageGraph(manifest: Manifest, first: number, end: number, variant: StageVariant): Uint8Array {
  const decoder = new Decoder(manifest, first, variant)
  const { graph, newRows, present } = decoder
  const { layers, hidden, kvHeads, headSize } = manifest.architecture
  const residual = addBlocks(decoder, end)
  graph.output('next_residual', residual, ['tokens', hidden])
  // This norm is only read. The logits come from the head graph's, which is edited alike.
  if (end === layers && variant.hooks?.read?.includes('final-norm')) decoder.finalNorm(residual)
  // Only the new rows leave, in one transfer: copying the whole cache out would cost more than the cache saves.
  if (newRows.length) {
    const { cacheType = 'float32' } = variant
    const rows = graph.cast(graph.op('Concat', newRows, { axis: 0 }), cacheType)
    graph.output('new_rows', rows, [newRows.length, 'tokens', kvHeads * headSize], cacheType)
  }
  if (end === layers && variant.decodesAhead) addDecodingAhead(graph, manifest, variant)
  for (const [index, plane] of variant.keepsCache ? planesOf(manifest.architecture, range(first, end)).entries() : [])
    graph.output(`present_${planeName(plane)}`, present[index], ['total', kvHeads, headSize])
  return graph.encode()
}

/** The final norm and the logits, from the last block's states. */
export function headGraph(manifest: Manifest, isEditable = false): Uint8Array {
  const { layers, hidden, vocabulary } = manifest.architecture
  const decoder = new Decoder(manifest, layers, isEditable ? { hooks: { edited: ['final-norm'] } } : {})
  const { graph } = decoder
  graph.output('logits', decoder.logits(graph.input('residual', 'float32', ['reads', hidden])), ['reads', vocabulary])
  return graph.encode()
}
