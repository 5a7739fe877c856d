export type FloatType = 'F32' | 'F16' | 'BF16'

export const FLOAT_BYTES: Record<FloatType, number> = { F32: 4, F16: 2, BF16: 2 }
export const LARGEST_HALF = 65504

let halfValues: Float32Array | undefined

function halfValue(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1
  const exponent = (bits >> 10) & 0x1f
  const fraction = bits & 0x3ff
  if (exponent === 0x1f) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY
  return exponent ? sign * (1 + fraction / 1024) * 2 ** (exponent - 15) : sign * fraction * 2 ** -24
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength)
}

/** `bytes` must start on a multiple of the type's size. F32 is viewed, not copied. */
export function decodeFloats(bytes: Uint8Array, type: FloatType): Float32Array {
  if (type === 'F32') return new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4)
  const words = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2)
  const values = new Float32Array(words.length)
  if (type === 'BF16') {
    const bits = new Uint32Array(values.buffer)
    for (let i = 0; i < words.length; i++) bits[i] = words[i] << 16
  } else {
    halfValues ??= Float32Array.from({ length: 65536 }, (_, bits) => halfValue(bits))
    for (let i = 0; i < words.length; i++) values[i] = halfValues[words[i]]
  }
  return values
}

/** Rounds finite values to the nearest half, ties to even. Node 20 has no Float16Array. */
export function encodeHalves(values: Float32Array): Uint16Array {
  const bits = new Uint32Array(values.buffer, values.byteOffset, values.length)
  const halves = new Uint16Array(values.length)
  for (let i = 0; i < bits.length; i++) {
    const magnitude = bits[i] & 0x7fffffff
    const isSubnormal = magnitude < 0x38800000
    const half = isSubnormal
      ? Math.abs(values[i]) * 2 ** 24 + 2 ** 52 - 2 ** 52 // the addition rounds to a whole number
      : Math.min(0x7c00, (magnitude - 0x38000000 + 0xfff + ((magnitude >>> 13) & 1)) >>> 13)
    halves[i] = ((bits[i] >>> 16) & 0x8000) | half
  }
  return halves
}

/** Rounds to the nearest bfloat16, ties to even. NaN stays NaN. */
export function encodeBfloats(values: Float32Array, words: Uint16Array = new Uint16Array(values.length)): Uint16Array {
  const bits = new Int32Array(values.buffer, values.byteOffset, values.length)
  for (let i = 0; i < bits.length; i++) {
    const own = bits[i]
    words[i] = (own & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : (own + 0x7fff + ((own >> 16) & 1)) >> 16
  }
  return words
}

/** NaN if any value is. */
export function largestMagnitude(values: Float32Array, start = 0, end = values.length): number {
  let largest = 0
  for (let i = start; i < end; i++) {
    const magnitude = Math.abs(values[i])
    if (magnitude > largest) largest = magnitude
    else if (Number.isNaN(magnitude)) return Number.NaN
  }
  return largest
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i]
  return sum
}

export const toHundredths = (value: number): number => Math.round(100 * value) / 100

/** One after another. A lone array is not copied. */
export function joinFloats(arrays: readonly Float32Array[]): Float32Array {
  if (arrays.length === 1) return arrays[0]
  const joined = new Float32Array(arrays.reduce((sum, { length }) => sum + length, 0))
  let end = 0
  for (const array of arrays) {
    joined.set(array, end)
    end += array.length
  }
  return joined
}
