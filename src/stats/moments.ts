export interface Moments {
  mean: Float32Array
  /** A constant column gets 1, so that it standardizes to zero. */
  deviation: Float32Array
}

/** Per column of [rows, width]. */
export function columnMoments(rows: readonly Float32Array[]): Moments {
  const width = rows[0].length
  const sums = new Float64Array(width)
  const squares = new Float64Array(width)
  for (const row of rows) for (let i = 0; i < width; i++) sums[i] += row[i]
  const mean = sums.map((sum) => sum / rows.length)
  for (const row of rows) for (let i = 0; i < width; i++) squares[i] += (row[i] - mean[i]) ** 2
  const deviation = Float32Array.from(squares, (square, i) => {
    const spread = Math.sqrt(square / rows.length)
    return spread > 1e-6 * Math.abs(mean[i]) ? spread : 1
  })
  return { mean: Float32Array.from(mean), deviation }
}
