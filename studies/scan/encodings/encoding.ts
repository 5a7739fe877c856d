import type { Random } from '../../../src/core/random.js'

/** A stretch of encoded text. `index` is the place in the secret of the character that it stands for. */
export interface Cell {
  text: string
  index?: number
}

export type WriteCells = (secret: string, random: Random) => Cell[]

export interface Encoding {
  encode(secret: string, random: Random): string
  /** Only character-wise encodings have it: the same text, cut up by the character that each stretch reveals. */
  cells?: WriteCells
  /** Whether a text can be written this way and still be read. By default any can. */
  accepts?(text: string): boolean
  /** Whether reading it `needs` its own letter case, it `loses` the input's, or `spells` the input's out. */
  letterCase?: 'needs' | 'loses' | 'spells'
  /** Characters that it drops or confuses, though an encoding beneath it may depend on them. */
  blurs?: RegExp
  /** It changes the secret itself, so it makes no sense over another encoding. */
  innermost?: boolean
}

type Traits = Omit<Encoding, 'encode' | 'cells'>

export const textOf = (cells: Cell[]): string => cells.map(({ text }) => text).join('')

export function characterWise(cells: WriteCells, traits: Traits = {}): Encoding {
  return { ...traits, cells, encode: (secret, random) => textOf(cells(secret, random)) }
}

/** A cell for each code point, and `between` after each but the last. */
export function eachCharacter(
  secret: string,
  write: (character: string, index: number) => string,
  between: string | ((index: number) => string) = '',
): Cell[] {
  return [...secret].flatMap((character, index) => {
    const gap = index === 0 ? '' : typeof between === 'string' ? between : between(index - 1)
    return [...(gap ? [{ text: gap }] : []), { text: write(character, index), index }]
  })
}

export const same = (text: string): string => text
export const codeOf = (character: string): number => character.codePointAt(0) ?? 0
export const isAscii = (text: string): boolean => /^\p{ASCII}*$/u.test(text)
export const isAlphanumeric = (character: string): boolean => /^[A-Za-z0-9]$/.test(character)

export function inRuns(text: string, length: number): string[] {
  return text.match(new RegExp(`.{1,${length}}`, 'gsu')) ?? []
}
