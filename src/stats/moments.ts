import { groupBy } from '../core/collections.js'

export interface Moments {
  mean: Float32Array
  /** A constant column gets 1, so that it standardizes to zero. */
  deviation: Float32Array
}

/** Sums of the rows' distances from `origin`, which is one of them, and of their squares. */
function sumsOf(rows: readonly Float32Array[], origin: Float32Array): { sums: Float64Array; squares: Float64Array } {
  const [sums, squares] = [new Float64Array(origin.length), new Float64Array(origin.length)]
  for (const row of rows) {
    for (let i = 0; i < origin.length; i++) {
      const distance = row[i] - origin[i]
      sums[i] += distance
      squares[i] += distance * distance
    }
  }
  return { sums, squares }
}

/** The moments of several subsets of the rows, in one pass. Each subset says of each row's index whether it is in. */
export function subsetMoments(
  rows: readonly Float32Array[],
  subsets: readonly ((row: number) => boolean)[],
): Moments[] {
  const [origin] = rows
  const parts = [...groupBy(rows, (_, row) => subsets.map((has) => Number(has(row))).join(''))]
    .filter(([membership]) => membership.includes('1'))
    .map(([membership, members]) => ({ membership, count: members.length, ...sumsOf(members, origin) }))
  return subsets.map((_, subset) => {
    const own = parts.filter(({ membership }) => membership[subset] === '1')
    const count = own.reduce((sum, part) => sum + part.count, 0)
    const [mean, deviation] = [new Float32Array(origin.length), new Float32Array(origin.length)]
    for (let i = 0; i < origin.length; i++) {
      let [shift, square] = [0, 0]
      for (const { sums, squares } of own) {
        shift += sums[i] / count
        square += squares[i] / count
      }
      mean[i] = origin[i] + shift
      const spread = Math.sqrt(square - shift * shift)
      deviation[i] = spread > 1e-6 * Math.max(Math.abs(mean[i]), Math.abs(shift)) ? spread : 1
    }
    return { mean, deviation }
  })
}

/** Per column of [rows, width]. */
export function columnMoments(rows: readonly Float32Array[]): Moments {
  return subsetMoments(rows, [() => true])[0]
}
