import { largestMagnitude } from '../../core/floats.js'

export interface Quantized<Codes> {
  codes: Codes
  scales: Float32Array
}

/** [outputs, inputs] to int8 [inputs, outputs], with one scale for each output. */
export function quantizeColumns(values: Float32Array, inputs: number, largestCode = 127): Quantized<Int8Array> {
  const outputs = values.length / inputs
  const scales = new Float32Array(outputs)
  const codes = new Int8Array(values.length)
  for (let output = 0; output < outputs; output++) {
    const start = output * inputs
    scales[output] = largestMagnitude(values, start, start + inputs) / largestCode || 1
    const inverse = 1 / scales[output]
    for (let input = 0; input < inputs; input++) {
      codes[input * outputs + output] = Math.floor(values[start + input] * inverse + 0.5)
    }
  }
  return { codes, scales }
}

// With 16 levels it pays to try scales that clip the extreme value or leave room above it.
const STRETCHES = { 4: [1, 0.94, 1.06, 1.12], 8: [1] }

function nearestLevel(value: number, lowest: number): number {
  return Math.min(-lowest - 1, Math.max(lowest, Math.floor(value + 0.5)))
}

/** The scale's sign is free, so the block's extreme value takes the one extra level below zero. */
function blockScale(values: Float32Array, start: number, end: number, bits: 4 | 8): number {
  const lowest = -(2 ** (bits - 1))
  let extreme = 0
  for (let i = start; i < end; i++) if (Math.abs(values[i]) > Math.abs(extreme)) extreme = values[i]
  if (extreme === 0) return 1
  let bestScale = 1
  let bestFit = 0
  for (const stretch of STRETCHES[bits]) {
    const inverse = (lowest * stretch) / extreme
    let overlap = 0
    let energy = 0
    for (let i = start; i < end; i++) {
      const level = nearestLevel(values[i] * inverse, lowest)
      overlap += level * values[i]
      energy += level * level
    }
    if (overlap ** 2 / energy > bestFit) {
      bestFit = overlap ** 2 / energy
      bestScale = overlap / energy
    }
  }
  return bestScale
}

/** [outputs, inputs] to MatMulNBits' [outputs, blocks, bytes], low nibble first. The last block is padded. */
export function quantizeBlocks(
  values: Float32Array,
  inputs: number,
  bits: 4 | 8,
  block: number,
): Quantized<Uint8Array> {
  const blocksPerRow = Math.ceil(inputs / block)
  const scales = new Float32Array((values.length / inputs) * blocksPerRow)
  const codes = new Uint8Array((scales.length * block * bits) / 8)
  const lowest = -(2 ** (bits - 1))
  for (let index = 0; index < scales.length; index++) {
    const rowStart = Math.floor(index / blocksPerRow) * inputs
    const start = rowStart + (index % blocksPerRow) * block
    const end = Math.min(start + block, rowStart + inputs)
    scales[index] = blockScale(values, start, end, bits)
    const inverse = 1 / scales[index]
    for (let i = 0; i < block; i++) {
      const code = (start + i < end ? nearestLevel(values[start + i] * inverse, lowest) : 0) - lowest
      const bit = (index * block + i) * bits
      codes[bit >> 3] |= code << (bit & 7)
    }
  }
  return { codes, scales }
}
