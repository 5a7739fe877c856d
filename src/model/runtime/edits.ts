import { dot } from '../../core/floats.js'
import type { HookPoint } from '../sites.js'

/** One intervention at one hook point. */
export interface Edit extends HookPoint {
  /** `add` moves a state by the vector. `replace` moves it towards the vector, or with `basis`, only within its span. */
  action: 'add' | 'replace'
  strength: number
  /** Orthonormal. */
  basis?: readonly Float32Array[]
  /** Which of a state's values change. By default all. */
  channels?: readonly number[]
  /** [width], or undefined for a token that is left alone. */
  vectorAt(position: number): Float32Array | undefined
}

/** The edits of `count` consecutive rows of a pass, which are one sequence's tokens from `position` on. */
export interface EditedRows {
  edits: readonly Edit[]
  position: number
  count: number
}

export function atLastToken({ ids, edits = [] }: { ids: readonly number[]; edits?: readonly Edit[] }): EditedRows {
  return { edits, position: ids.length - 1, count: 1 }
}

/** One step of the graph's edit loop. `gain` is [rows], and `keep` and `shift` are [rows, width]. */
export interface EditStep {
  basis: readonly Float32Array[]
  gain: Float32Array
  keep: Float32Array
  shift: Float32Array
}

function foldInto({ gain, keep, shift }: EditStep, edit: Edit, row: number, vector: Float32Array): void {
  const { action, strength, basis, channels } = edit
  const offset = row * vector.length
  if (basis) {
    gain[row] = -strength
    for (const direction of basis) {
      const amount = strength * dot(vector, direction)
      for (let i = 0; i < vector.length; i++) shift[offset + i] += amount * direction[i]
    }
    return
  }
  const left = action === 'replace' ? 1 - strength : 1
  for (let index = 0; index < (channels ?? vector).length; index++) {
    const i = channels ? channels[index] : index
    keep[offset + i] *= left
    shift[offset + i] = left * shift[offset + i] + strength * vector[i]
  }
}

/** Folds a point's edits, in order, into steps. A step projects first, so each edit with a basis begins a new one. */
export function editSteps(parts: readonly EditedRows[], { site, layer }: HookPoint, width: number): EditStep[] {
  const rows = parts.reduce((sum, { count }) => sum + count, 0)
  const steps: EditStep[] = []
  let firstRow = 0
  for (const { edits, position, count } of parts) {
    for (const edit of edits.filter((each) => each.site === site && each.layer === layer)) {
      let step = edit.basis ? undefined : steps.at(-1)
      for (let row = 0; row < count; row++) {
        const vector = edit.vectorAt(position + row)
        if (!vector) continue
        if (!step) {
          const [keep, shift] = [new Float32Array(rows * width).fill(1), new Float32Array(rows * width)]
          step = { basis: edit.basis ?? [], gain: new Float32Array(rows), keep, shift }
          steps.push(step)
        }
        foldInto(step, edit, firstRow + row, vector)
      }
    }
    firstRow += count
  }
  return steps
}

/** How many of the first `length` tokens have the states that a plain pass gives them. Only those may be cached. */
export function untouchedTokens(edits: readonly Edit[], length: number): number {
  for (let position = 0; edits.length && position < length; position++) {
    if (edits.some(({ vectorAt }) => vectorAt(position))) return position
  }
  return length
}
