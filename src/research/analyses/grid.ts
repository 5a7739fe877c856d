import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import type { FloatArray } from '../../model/trace.js'

/** A number for each pair of, say, a layer and a head. `plotGrid` draws it, and `rankHeads` ranks its heads. */
export interface Grid extends FloatArray {
  /** What the numbers are. */
  measure: string
  /** What each row and each column stands for: a layer's or a head's number, or a token's text. */
  rows: (number | string)[]
  columns: (number | string)[]
  /** The rows again, where they are layers, so that `select` takes their numbers. */
  layers?: number[]
  /** A word for each cell, such as the token that a layer predicts. */
  notes?: string[]
}

/** The number of a layer and of one of its heads, with that head's value in a grid. */
export interface RankedHead {
  layer: number
  head: number
  value: number
}

export function gridOf(measure: string, axes: Record<string, (number | string)[]>, values: ArrayLike<number>): Grid {
  const [rows, columns] = Object.values(axes)
  const shape = [rows.length, columns.length]
  return {
    measure,
    axes: Object.keys(axes),
    shape,
    rows,
    columns,
    ...(axes.layer && { layers: axes.layer.map(Number) }),
    values: Float32Array.from(values),
  }
}

/** The heads of a grid of layers by heads, from the highest value down, or with `lowest`, from the lowest up. */
export function rankHeads(
  { axes, rows, columns, values }: Grid,
  order: 'highest' | 'lowest' = 'highest',
): RankedHead[] {
  if (axes?.join() !== 'layer,head') throw new TriplineError('bad-input', 'rankHeads takes a grid of layers by heads')
  if (order !== 'highest' && order !== 'lowest') throw new TriplineError('bad-input', 'the order is highest or lowest')
  return range(0, values.length)
    .map((cell) => ({
      layer: Number(rows[Math.floor(cell / columns.length)]),
      head: Number(columns[cell % columns.length]),
      value: values[cell],
    }))
    .sort((a, b) => (order === 'lowest' ? a.value - b.value : b.value - a.value))
}
