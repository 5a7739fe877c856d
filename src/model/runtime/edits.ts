import { dot } from '../../core/floats.js'
import type { EditPart } from '../graph/edit.js'

/** One intervention at one block. */
export interface Edit {
  layer: number
  /** `add` moves a state by the vector. `replace` moves it towards the vector, or with `along`, only along that. */
  action: 'add' | 'replace'
  strength: number
  /** Of length 1. */
  along?: Float32Array
  /** [hidden], or undefined for a token that is left alone. */
  vectorAt(position: number): Float32Array | undefined
}

/** `keep` and `gain` are [rows, 1], `shift` is [rows, hidden], and `along` is [1, hidden]. */
export type EditInputs = Record<EditPart, Float32Array>

/** Adding -0 leaves every number as it is, where adding 0 would turn -0 into 0. */
export function neutralInputs(rows: number, hidden: number): EditInputs {
  return {
    keep: new Float32Array(rows).fill(1),
    shift: new Float32Array(rows * hidden).fill(-0),
    along: new Float32Array(hidden),
    gain: new Float32Array(rows),
  }
}

/** Folds a block's edits, in order, into the graph's inputs for `count` tokens from `start`. */
export function editInputs(edits: readonly Edit[], start: number, count: number, hidden: number): EditInputs {
  const inputs = neutralInputs(count, hidden)
  const { keep, gain } = inputs
  for (const { action, strength, along, vectorAt } of edits) {
    if (along) inputs.along = along
    for (let row = 0; row < count; row++) {
      const vector = vectorAt(start + row)
      if (!vector) continue
      const shift = inputs.shift.subarray(row * hidden, (row + 1) * hidden)
      const left = action === 'replace' && !along ? 1 - strength : 1
      const [amount, added] = along ? [strength * (dot(vector, along) - dot(shift, along)), along] : [strength, vector]
      for (let i = 0; i < hidden; i++) shift[i] = left * shift[i] + amount * added[i]
      gain[row] = along ? -strength * keep[row] : left * gain[row]
      keep[row] *= left
    }
  }
  return inputs
}

/** How many of the first `length` tokens have the states that a plain pass gives them. Only those may be cached. */
export function untouchedTokens(edits: readonly Edit[], length: number): number {
  const active = edits.filter(({ strength }) => strength !== 0)
  for (let position = 0; active.length && position < length; position++) {
    if (active.some(({ vectorAt }) => vectorAt(position))) return position
  }
  return length
}
