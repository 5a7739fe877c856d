import { elementCount } from '../../core/safetensors.js'
import { type Architecture, rotarySizeOf } from '../architecture.js'
import { EMBEDDING, OUTPUT_HEAD, tensorsOf } from '../block.js'
import { rotationFor } from '../hadamard.js'
import type { Precision } from '../precision.js'
import type { Encoding, Manifest, StoredTensor } from './manifest.js'

export type Layout = Pick<Manifest, 'tensors' | 'encodings' | 'weightsBytes'>

const BLOCK = 32
const ALIGNMENT = 64
const TYPE_BYTES: Record<StoredTensor['type'], number> = { float32: 4, float16: 2, int8: 1, uint8: 1 }

export const scalesName = (name: string): string => `${name}.scales`
export const ropeName = (wave: 'cos' | 'sin'): string => `rope.${wave}`

function encodingFor(name: string, inputs: number, precision: Precision): Encoding {
  if (precision === 'fp32' || precision === 'fp16') return { kind: 'float' }
  // Blocks keep a token's row together, so one tied table serves both the lookup and the logits.
  if (name === EMBEDDING || name === OUTPUT_HEAD) return { kind: 'blocks', bits: 8, block: BLOCK }
  return precision === 'int8'
    ? { kind: 'columns', rotation: rotationFor(inputs) }
    : { kind: 'blocks', bits: 4, block: BLOCK }
}

/** Where each tensor goes in the weights file. It follows from the config alone, so the size is known beforehand. */
export function planLayout(architecture: Architecture, precision: Precision): Layout {
  const layout: Layout = { weightsBytes: 0, encodings: {}, tensors: {} }
  const floatType = precision === 'fp16' ? 'float16' : 'float32'

  function place(name: string, type: StoredTensor['type'], shape: number[]): void {
    const offset = Math.ceil(layout.weightsBytes / ALIGNMENT) * ALIGNMENT
    layout.tensors[name] = { type, shape, offset, bytes: elementCount(shape) * TYPE_BYTES[type] }
    layout.weightsBytes = offset + layout.tensors[name].bytes
  }

  for (const { name, shape, role } of tensorsOf(architecture)) {
    if (role !== 'matrix') {
      place(name, role === 'bias' ? floatType : 'float32', shape)
      continue
    }
    const [outputs, inputs] = shape
    const encoding = encodingFor(name, inputs, precision)
    layout.encodings[name] = encoding
    if (encoding.kind === 'float') {
      place(name, floatType, shape)
    } else if (encoding.kind === 'columns') {
      place(name, 'int8', [inputs, outputs])
      place(scalesName(name), 'float32', [outputs])
    } else {
      const blocks = Math.ceil(inputs / encoding.block)
      place(name, 'uint8', [outputs, blocks, (encoding.block * encoding.bits) / 8])
      place(scalesName(name), 'float32', [outputs, blocks])
    }
  }
  for (const wave of ['cos', 'sin'] as const)
    place(ropeName(wave), floatType, [architecture.window, rotarySizeOf(architecture) / 2])
  return layout
}
