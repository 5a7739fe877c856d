import { createHash } from 'node:crypto'
import { open } from 'node:fs/promises'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { TriplineError } from '../../core/errors.js'
import { writeAt } from '../../core/files.js'
import { encodeHalves, LARGEST_HALF, largestMagnitude } from '../../core/floats.js'
import { hashJson } from '../../core/hash.js'
import type { OnProgress } from '../../core/progress.js'
import { type Architecture, rotarySizeOf } from '../architecture.js'
import { rotate } from '../hadamard.js'
import { ropeTable } from '../rope.js'
import { type Checkpoint, SLAB_VALUES, type Slab, slabsOf } from './checkpoint.js'
import { type Layout, ropeName, scalesName } from './layout.js'
import { quantizeBlocks, quantizeColumns } from './quantize.js'

function writeSlab(
  descriptor: number,
  layout: Layout,
  name: string,
  columns: number,
  { firstRow, values }: Slab,
): void {
  const { type, shape, offset, bytes } = layout.tensors[name]
  const encoding = layout.encodings[name]
  if (!encoding || encoding.kind === 'float') {
    if (type === 'float16' && largestMagnitude(values) > LARGEST_HALF) {
      throw new TriplineError('unsupported', `${name} has values too large for fp16; choose another precision`)
    }
    const stored = type === 'float16' ? encodeHalves(values) : values
    writeAt(descriptor, stored, offset + firstRow * columns * stored.BYTES_PER_ELEMENT)
    return
  }
  const scalesTensor = layout.tensors[scalesName(name)]
  const scalesOffset = scalesTensor.offset + (firstRow * scalesTensor.bytes) / scalesTensor.shape[0]
  if (encoding.kind === 'blocks') {
    const { codes, scales } = quantizeBlocks(values, columns, encoding.bits, encoding.block)
    writeAt(descriptor, codes, offset + (firstRow * bytes) / shape[0])
    writeAt(descriptor, scales, scalesOffset)
    return
  }
  rotate(values, encoding.rotation)
  const { codes, scales } = quantizeColumns(values, columns)
  writeAt(descriptor, scales, scalesOffset)
  // Transposed, a slab is a stripe down the stored matrix: one piece per input, unless it is the whole.
  const piece = scales.length === shape[1] ? codes.length : scales.length
  for (let input = 0; input * piece < codes.length; input++) {
    writeAt(descriptor, codes.subarray(input * piece, (input + 1) * piece), offset + input * shape[1] + firstRow)
  }
}

/** Stored probes are bound to this hash, so what goes into it must never change for a model that exports today. */
function hashSettings(architecture: Architecture): string {
  const { heads, kvHeads, headSize, hidden, normEpsilon, slidingWindows, rope, features } = architecture
  return hashJson({ heads, kvHeads, headSize, hidden, normEpsilon, slidingWindows, rope, features })
}

/** Streams the checkpoint into one weights file, and returns the checkpoint's hash. */
export async function writeWeights(
  path: string,
  checkpoint: Checkpoint,
  layout: Layout,
  onProgress?: OnProgress,
): Promise<string> {
  const { architecture, tensors } = checkpoint
  const hash = createHash('sha256').update(hashSettings(architecture))
  const bytesOf = ({ name }: { name: string }): number => layout.tensors[name].bytes
  const total = tensors.reduce((sum, tensor) => sum + bytesOf(tensor), 0)
  let done = 0
  const file = await open(path, 'wx')
  try {
    for (const tensor of tensors) {
      for (const slab of slabsOf(tensor)) {
        hash.update(slab.values)
        writeSlab(file.fd, layout, tensor.name, tensor.shape[tensor.shape.length - 1], slab)
        await nextTurn() // lets a signal handler, or a server around us, run
      }
      done += bytesOf(tensor)
      onProgress?.({ task: 'export', done, total, unit: 'bytes' })
    }
    const { rope, window } = architecture
    const rotarySize = rotarySizeOf(architecture)
    const step = Math.ceil(SLAB_VALUES / rotarySize)
    for (const wave of ['cos', 'sin'] as const) {
      for (let firstRow = 0; firstRow < window; firstRow += step) {
        const values = ropeTable(rope, rotarySize, wave, firstRow, Math.min(step, window - firstRow))
        writeSlab(file.fd, layout, ropeName(wave), rotarySize / 2, { firstRow, values })
      }
    }
    await file.sync()
  } finally {
    await file.close()
  }
  return hash.digest('hex')
}
