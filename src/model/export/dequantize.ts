// Every quantized format here means weight = (code - zero) * scale, with one zero and scale for each block of the
// matrix. They differ in their tensors' names, and in how codes are packed into 32-bit words.

import { TriplineError } from '../../core/errors.js'
import type { Quantization } from '../quantization.js'
import { columnsOf, readFloats, readIntegers, requireType, rowsOf, someRows, transposed, type View } from './stored.js'

/** Gives `count` rows of a matrix, as [count, inputs]. */
export type ReadRows = (first: number, count: number) => Float32Array

/** One module's tensors, by the last part of their names. */
export interface ModuleTensors {
  /** Marks the tensor as used. */
  take(part: string): View | undefined
  outputs: number
  inputs: number
}

interface Parts {
  codes: ReadRows
  /** [outputs or fewer, groups] */
  scales: View
  /** In the shape of the scales. */
  zeros?: () => Float32Array
  /** Each input's group, where groups are not runs of neighbours. */
  groups?: View
}

const FLOATS = ['BF16', 'F16', 'F32']
/** Where in a word AWQ keeps each of eight codes. */
const AWQ_ORDER = [0, 4, 1, 5, 2, 6, 3, 7]
/** For rounding activations and the cache in the stack. Like Transformers when it dequantizes, we leave those exact. */
const ACTIVATION_PARTS = ['input_scale', 'input_zero_point', 'input_scale_ub', 'activation_scale', 'output_scale']

const misfit = ({ file, name, shape }: View, { outputs, inputs }: ModuleTensors): TriplineError =>
  new TriplineError(
    'bad-artifact',
    `${file}: ${name} has shape [${shape}], which does not fit a matrix of [${outputs},${inputs}]`,
  )

/** The `index`th code of a run of words, which start at `start` and lie `stride` apart. A code may span two. */
function codeAt(words: Int32Array, start: number, stride: number, index: number, bits: number): number {
  const [word, shift] = [start + ((index * bits) >> 5) * stride, (index * bits) & 31]
  const high = shift + bits > 32 ? words[word + stride] << (32 - shift) : 0
  return ((words[word] >>> shift) | high) & ((1 << bits) - 1)
}

/** For words of [outputs, inputs * bits / 32]. */
function packedByInput(view: View, bits: number, inputs: number): ReadRows {
  return (first, count) => {
    const [words, width] = [readIntegers(someRows(view, first, count)), columnsOf(view)]
    const codes = new Float32Array(count * inputs)
    for (let row = 0; row < count; row++)
      for (let input = 0; input < inputs; input++)
        codes[row * inputs + input] = codeAt(words, row * width, 1, input, bits)
    return codes
  }
}

/** For words of [outputs * bits / 32, columns]. */
function packedByOutput(view: View, bits: number, order?: number[]): ReadRows {
  return (first, count) => {
    // 32 codes fill whole words at any width.
    const start = first - (first % 32)
    const [firstWord, endWord] = [(start * bits) / 32, Math.ceil(((first + count) * bits) / 32)]
    const [words, width] = [readIntegers(someRows(view, firstWord, endWord - firstWord)), columnsOf(view)]
    const codes = new Float32Array(count * width)
    for (let row = 0; row < count; row++) {
      const place = first + row - start
      const index = order ? place - (place % 8) + order[place % 8] : place
      for (let column = 0; column < width; column++)
        codes[row * width + column] = codeAt(words, column, width, index, bits)
    }
    return codes
  }
}

/** The tensor, once it is known to have this type and shape. */
function required(module: ModuleTensors, beside: View, part: string, types: string[], shape?: number[]): View {
  const view = module.take(part)
  if (!view) throw new TriplineError('bad-artifact', `${beside.file}: ${beside.name} has no ${part} beside it`)
  if (shape && String(view.shape) !== String(shape)) throw misfit(view, module)
  return requireType(view, types)
}

/** Checkpoints may give some modules more bits than others, so the number is taken from the shape. */
function bitsOf(words: View, module: ModuleTensors): number {
  const bits = Math.floor((32 * columnsOf(words)) / module.inputs)
  if (rowsOf(words) !== module.outputs || bits < 2 || bits > 8) throw misfit(words, module)
  return bits
}

/** AWQ and GPTQ, which store everything with the outputs last. */
function autoParts(module: ModuleTensors, weight: View, { method, zeroOffset = 0 }: Quantization): Parts {
  const { outputs, inputs } = module
  const words = transposed(requireType(weight, ['I32']))
  const isAwq = method === 'awq'
  if (isAwq && String(weight.shape) !== String([inputs, outputs / 8])) throw misfit(weight, module)
  const [bits, order] = isAwq ? [4, AWQ_ORDER] : [bitsOf(words, module)]
  const scales = transposed(required(module, weight, 'scales', FLOATS))
  if (rowsOf(scales) !== outputs) throw misfit(transposed(scales), module)
  const zeros = required(module, weight, 'qzeros', ['I32'], [columnsOf(scales), Math.ceil((outputs * bits) / 32)])
  return {
    codes: isAwq ? packedByOutput(words, bits, order) : packedByInput(words, bits, inputs),
    scales,
    zeros: () =>
      packedByOutput(transposed(zeros), bits, order)(0, outputs).map((zero) => (zero + zeroOffset) % 2 ** bits),
    groups: module.take('g_idx'),
  }
}

/** compressed-tensors' integers. Codes and zero points are both stored plus half their range. */
function packedParts(module: ModuleTensors, weight: View): Parts {
  const { outputs, inputs } = module
  const bits = bitsOf(requireType(weight, ['I32']), module)
  const scales = required(module, weight, 'weight_scale', FLOATS)
  const zeroShape = [Math.ceil((outputs * bits) / 32), columnsOf(scales)]
  const zeros = module.take('weight_zero_point') && required(module, weight, 'weight_zero_point', ['I32'], zeroShape)
  module.take('weight_shape')
  return {
    codes: packedByInput(weight, bits, inputs),
    scales,
    zeros: () =>
      zeros
        ? packedByOutput(zeros, bits)(0, outputs)
        : new Float32Array(rowsOf(scales) * columnsOf(scales)).fill(2 ** (bits - 1)),
    groups: module.take('weight_g_idx'),
  }
}

/** FP8 and int8, a byte to a code. */
function byteParts(module: ModuleTensors, weight: View): Parts {
  if (String(weight.shape) !== String([module.outputs, module.inputs])) throw misfit(weight, module)
  // Despite its name, weight_scale_inv multiplies too.
  const found = required(module, weight, module.take('weight_scale_inv') ? 'weight_scale_inv' : 'weight_scale', FLOATS)
  const scales = found.shape.length === 1 ? { ...found, shape: [...found.shape, 1] } : found
  const zeros =
    module.take('weight_zero_point') && required(module, weight, 'weight_zero_point', [weight.dtype], found.shape)
  return {
    codes: (first, count) => readFloats(someRows(weight, first, count)),
    scales,
    zeros: zeros && (() => readFloats(zeros)),
    groups: module.take('weight_g_idx'),
  }
}

function partsOf(module: ModuleTensors, quantization: Quantization): Parts | undefined {
  const [auto, packed, plain] = ['qweight', 'weight_packed', 'weight'].map((part) => module.take(part))
  if (auto && quantization.method !== 'scaled') return autoParts(module, auto, quantization)
  if (packed) return packedParts(module, packed)
  return plain && !FLOATS.includes(plain.dtype)
    ? byteParts(module, requireType(plain, ['F8_E4M3', 'F8_E5M2', 'I8']))
    : undefined
}

/** How many of `length` values share each of `count` scales. Only the config can tell where the last block is short. */
function blockLength(length: number, count: number, stated = 0): number {
  return stated && Math.ceil(length / stated) === count ? stated : length / count
}

/** A reader of the module's weight, or undefined if that is not quantized. It checks every shape, and reads nothing yet. */
export function dequantizer(module: ModuleTensors, quantization: Quantization): (() => ReadRows) | undefined {
  for (const part of ACTIVATION_PARTS) module.take(part)
  const parts = partsOf(module, quantization)
  if (!parts) return undefined
  const { outputs, inputs } = module
  const groupCount = columnsOf(parts.scales)
  const height = blockLength(outputs, rowsOf(parts.scales), quantization.block?.[0])
  const width = blockLength(inputs, groupCount, quantization.block?.[1])
  if (!Number.isInteger(height) || !(parts.groups || Number.isInteger(width))) throw misfit(parts.scales, module)
  if (parts.groups && String(requireType(parts.groups, ['I32']).shape) !== String(inputs))
    throw misfit(parts.groups, module)

  return () => {
    const scales = readFloats(parts.scales)
    const zeros = parts.zeros?.() ?? new Float32Array(scales.length)
    const groups = parts.groups
      ? readIntegers(parts.groups)
      : Int32Array.from({ length: inputs }, (_, input) => input / width)
    if (parts.groups && groups.some((group) => group < 0 || group >= groupCount))
      throw new TriplineError(
        'bad-artifact',
        `${parts.groups.file}: ${parts.groups.name} names a group that has no scale`,
      )
    return (first, count) => {
      const values = parts.codes(first, count)
      for (let row = 0; row < count; row++) {
        const blocks = Math.floor((first + row) / height) * groupCount
        for (let input = 0, i = row * inputs; input < inputs; input++, i++)
          values[i] = (values[i] - zeros[blocks + groups[input]]) * scales[blocks + groups[input]]
      }
      return values
    }
  }
}
