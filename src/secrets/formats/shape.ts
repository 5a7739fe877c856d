import { BASE62, endOfRun } from './alphabets.js'
import { CHECKSUM_LENGTH } from './checksum.js'
import type { RandomSource } from './format.js'

export interface Run {
  alphabet: string
  /** Exactly, or from and to. */
  length: number | readonly [number, number]
  /** An id that the owner's other tokens share. */
  public?: boolean
  checksum?: boolean
  /** For a run that is not uniform. */
  draw?(random: RandomSource): string
}

/** Fixed text, or a run of characters. */
export type TokenPart = string | Run

/** A token from left to right. */
export type TokenShape = readonly TokenPart[]

export const CHECKSUM: Run = { alphabet: BASE62, length: CHECKSUM_LENGTH, checksum: true }

export function boundsOf(part: TokenPart): readonly [number, number] {
  return typeof part.length === 'number' ? [part.length, part.length] : part.length
}

export function varies(part: TokenPart): boolean {
  const [least, most] = boundsOf(part)
  return least < most
}

export function totalBounds(parts: TokenShape): [number, number] {
  let [least, most] = [0, 0]
  for (const part of parts) {
    least += boundsOf(part)[0]
    most += boundsOf(part)[1]
  }
  return [least, most]
}

/**
 * The token's text for each part. Nothing backtracks, so no format can be slow: the last run of varying length takes what
 * the fixed parts after it leave, and an earlier one takes all it can.
 */
export function splitByShape(token: string, shape: TokenShape): string[] | undefined {
  const lastVarying = shape.findLastIndex(varies)
  const pieces: string[] = []
  let start = 0
  for (const [index, part] of shape.entries()) {
    const [least, most] = boundsOf(part)
    const room = index === lastVarying ? token.length - start - totalBounds(shape.slice(index + 1))[0] : most
    const end = typeof part === 'string' ? start + most : endOfRun(token, start, part.alphabet, Math.min(most, room))
    if (typeof part === 'string' ? !token.startsWith(part, start) : end - start < least) return undefined
    pieces.push(token.slice(start, end))
    start = end
  }
  return start === token.length ? pieces : undefined
}
