// A few directions hold most of activations' variance, and gradient methods crawl along all the others. Dividing each
// gradient by a low-rank (Nyström) estimate of the features' covariance evens that out.

import { range } from '../core/collections.js'
import { choleskySolver, type Matrix, type Products } from './matrix.js'

const MOST_RANK = 128
/** Of the mean diagonal. It outweighs float32's rounding, and columns that repeat or are zero. */
const JITTER = 1e-4

/** Gives the product of [vectors, width] with about the inverse of XᵀX + floor. */
export async function preconditionerFor(
  { values, rows, width }: Matrix,
  floor: number,
  products: Products,
): Promise<(vectors: Float32Array) => Promise<Float32Array>> {
  const rank = Math.ceil(Math.min(MOST_RANK, rows / 4, width / 2))
  const columns = range(0, rank).map((i) => Math.floor((i * width) / rank))
  const sample = new Float32Array(rows * rank)
  for (let row = 0; row < rows; row++)
    for (let i = 0; i < rank; i++) sample[row * rank + i] = values[row * width + columns[i]]
  // With Y the sampled columns and Z = YᵀX, the estimate is Zᵀ(YᵀY)⁻¹Z. Woodbury's identity inverts it.
  const sketch = await products.columnsByColumns(sample, values, rows) // [rank, width]
  const core = Float64Array.from(await products.rowsByRows(sketch, sketch, width))
  for (let i = 0; i < rank; i++)
    for (let j = 0; j < rank; j++) core[i * rank + j] += floor * sketch[i * width + columns[j]]
  const jitter = 1 + (JITTER * columns.reduce((sum, _, i) => sum + core[i * rank + i], 0)) / rank
  for (let i = 0; i < rank; i++) core[i * rank + i] += jitter
  const solve = choleskySolver(core, rank)

  return async (vectors) => {
    const small = await products.rowsByRows(vectors, sketch, width) // [vectors, rank]
    for (let start = 0; start < small.length; start += rank) solve(small.subarray(start, start + rank))
    const result = await products.rowsByColumns(small, sketch, rank)
    for (let i = 0; i < result.length; i++) result[i] = (vectors[i] - result[i]) / floor
    return result
  }
}
