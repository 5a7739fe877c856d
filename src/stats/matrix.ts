/** Products of row-major matrices. `shared` is the length of the axis that is summed over. */
export interface Products {
  /** [m, shared] and [n, shared] to [m, n] */
  rowsByRows(a: Float32Array, b: Float32Array, shared: number): Promise<Float32Array>
  /** [m, shared] and [shared, n] to [m, n] */
  rowsByColumns(a: Float32Array, b: Float32Array, shared: number): Promise<Float32Array>
  /** [shared, m] and [shared, n] to [m, n] */
  columnsByColumns(a: Float32Array, b: Float32Array, shared: number): Promise<Float32Array>
}

export interface Matrix {
  /** [rows, width] */
  values: Float32Array
  rows: number
  width: number
}

/**
 * Factors a symmetric positive definite matrix by Cholesky's method, and gives a function that solves for a vector in
 * place. It runs at every step of training, where a general library's boxed matrices would take most of the time.
 */
export function choleskySolver(matrix: Float64Array, size: number): (vector: Float32Array) => void {
  const lower = matrix.slice()
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = lower[i * size + j]
      for (let k = 0; k < j; k++) rest -= lower[i * size + k] * lower[j * size + k]
      lower[i * size + j] = i === j ? Math.sqrt(rest) : rest / lower[j * size + j]
    }
  }
  const work = new Float64Array(size)
  return (vector) => {
    for (let i = 0; i < size; i++) {
      let rest = vector[i]
      for (let k = 0; k < i; k++) rest -= lower[i * size + k] * work[k]
      work[i] = rest / lower[i * size + i]
    }
    for (let i = size - 1; i >= 0; i--) {
      const solved = work[i] / lower[i * size + i]
      vector[i] = solved
      for (let k = 0; k < i; k++) work[k] -= lower[i * size + k] * solved
    }
  }
}
