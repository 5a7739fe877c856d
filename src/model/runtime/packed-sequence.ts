import { range } from '../../core/collections.js'
import type { Edit } from './edits.js'

/** Consecutive tokens of one sequence, among the new tokens of a pass. */
export interface PackedSequence {
  start: number
  end: number
  /** The sequence's earlier tokens, in order, as rows of the cache once the new tokens have joined it. */
  seen: number[]
  edits?: readonly Edit[]
}

/** Added to the score of a token that may not be seen. */
export const MASKED = -1e30

/** Each new token's position in its own sequence. */
export const positionIdsOf = (sequences: readonly PackedSequence[]): number[] =>
  sequences.flatMap(({ start, end, seen }) => range(seen.length, seen.length + end - start))

/** [queries, past + new tokens]. `queries` are some of the new tokens. */
export function maskOf(
  sequences: readonly PackedSequence[],
  queries: readonly number[],
  past: number,
  firstVisible: (position: number) => number,
): Float32Array {
  const total = past + sequences[sequences.length - 1].end
  const mask = new Float32Array(queries.length * total).fill(MASKED)
  for (const [row, token] of queries.entries()) {
    const { start, seen } = sequences.find(({ end }) => token < end) as PackedSequence
    const position = seen.length + token - start
    for (let earlier = firstVisible(position); earlier <= position; earlier++)
      mask[row * total + (seen[earlier] ?? past + start + earlier - seen.length)] = 0
  }
  return mask
}
