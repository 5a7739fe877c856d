// A few channels of a language model's activations are far larger than the rest, and an int8 scale that fits them
// flattens the others. Mixing neighbouring channels with an orthogonal matrix spreads them out. The weights get the
// same mix at export, so the product is unchanged.

/** The longest run, up to 32, that divides the width. */
export function rotationFor(width: number): number {
  return Math.min(32, width & -width)
}

/** Multiplies each run of `size` values, in place, by the orthonormal Hadamard matrix. */
export function rotate(values: Float32Array, size: number): void {
  for (let half = 1; half < size; half *= 2) {
    for (let start = 0; start < values.length; start += 2 * half) {
      for (let i = start; i < start + half; i++) {
        const a = values[i]
        const b = values[i + half]
        values[i] = (a + b) * Math.SQRT1_2
        values[i + half] = (a - b) * Math.SQRT1_2
      }
    }
  }
}

/** [size, size] */
export function hadamardMatrix(size: number): Float32Array {
  const matrix = Float32Array.from({ length: size * size }, (_, i) => (i % (size + 1) === 0 ? 1 : 0))
  rotate(matrix, size)
  return matrix
}
