import { range } from '../../core/collections.js'

/** Consecutive tokens of one sequence, among the new tokens of a pass. */
export interface Segment {
  start: number
  end: number
  /** The sequence's earlier tokens, in order, as rows of the cache once the new tokens have joined it. */
  seen: number[]
}

/** Added to the score of a token that may not be seen. */
export const HIDDEN = -1e30

/** Each new token's position in its own sequence. */
export const placesOf = (segments: readonly Segment[]): number[] =>
  segments.flatMap(({ start, end, seen }) => range(seen.length, seen.length + end - start))

/** [new tokens, past + new tokens] */
export function maskOf(segments: readonly Segment[], past: number, window: number | null): Float32Array {
  const tokens = segments[segments.length - 1].end
  const mask = new Float32Array(tokens * (past + tokens)).fill(HIDDEN)
  for (const { start, end, seen } of segments) {
    const rows = [...seen, ...range(past + start, past + end)]
    for (let token = start; token < end; token++) {
      const place = seen.length + token - start
      for (let earlier = Math.max(0, place + 1 - (window ?? Infinity)); earlier <= place; earlier++)
        mask[token * (past + tokens) + rows[earlier]] = 0
    }
  }
  return mask
}
