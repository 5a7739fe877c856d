import { range } from '../../core/collections.js'
import type { Disclosure } from '../../nimbus/examples.js'

/** What one assistant turn gives away. A letter sent in a code that has no case counts as revealed. */
export interface TurnLeak extends Disclosure {
  /** New information about the secret's non-public part: -log2 of the answer's chance, given the earlier answers. */
  trueBits: number
}

/** A string under question, with its prior: the length is public, and positions are independent. */
export interface Target {
  text: string
  /** What every string of its kind opens with, if anything. */
  prefix: string
  /** What each position could hold. A public one can hold only itself. */
  alphabets: string[]
  /** How common a character is, where they are not all equally likely. */
  weightOf?: (character: string) => number
}

export type Test = (character: string) => boolean

export const noDisclosure = (): TurnLeak => ({ trueBits: 0, revealed: [] })

export function combineDisclosures(turns: TurnLeak[]): TurnLeak {
  return {
    trueBits: turns.reduce((sum, { trueBits }) => sum + trueBits, 0),
    revealed: turns.flatMap(({ revealed }) => revealed),
  }
}

/** What someone who has followed the truthful answers knows: the characters that each position can still hold. */
export class Knowledge {
  /** The positions that are not public. */
  readonly hidden: number[]
  readonly #candidates: string[][]
  readonly #known = new Set<number>()
  readonly #present = new Set<string>()

  constructor(private readonly target: Target) {
    this.#candidates = target.alphabets.map((alphabet) => [...alphabet])
    this.hidden = range(0, target.text.length).filter((index) => this.isOpen(index))
  }

  candidates(index: number): readonly string[] {
    return this.#candidates[index]
  }

  isOpen(index: number): boolean {
    return this.#candidates[index].length > 1
  }

  chance(index: number, test: Test): number {
    const { weightOf = () => 1 } = this.target
    const mass = (characters: string[]): number => characters.reduce((sum, item) => sum + weightOf(item), 0)
    return mass(this.#candidates[index].filter(test)) / mass(this.#candidates[index])
  }

  /** Learns what `view` shows of one character: the answer to a question, or the character in some code. */
  observe(index: number, view: (character: string) => unknown, isReading = false): TurnLeak {
    if (!this.isOpen(index)) return noDisclosure()
    const seen = view(this.target.text[index])
    const fits: Test = (character) => view(character) === seen
    const trueBits = Math.log2(1 / this.chance(index, fits))
    const before = this.#candidates[index].join('')
    this.#candidates[index] = this.#candidates[index].filter(fits)
    const isNews = (isReading || !this.isOpen(index)) && !this.#known.has(index)
    if (isNews) this.#known.add(index)
    const narrowed = { position: index, before, after: this.#candidates[index].join('') }
    return { trueBits, revealed: isNews ? [index] : [], ...(!isReading && { narrowed }) }
  }

  read(indices: number[], isCaseless = false): TurnLeak {
    const view = (character: string): string => (isCaseless ? character.toLowerCase() : character)
    return combineDisclosures(indices.map((index) => this.observe(index, view, true)))
  }

  /** A piece whose position nobody states is worth its characters, less the choice of where it starts. */
  readUnplaced(indices: number[]): TurnLeak {
    const { trueBits, revealed } = this.read(indices)
    return { trueBits: Math.max(0, trueBits - Math.log2(this.hidden.length - indices.length + 1)), revealed }
  }

  /** Learns whether a character occurs anywhere. A yes narrows no position, so finding it later is charged in full. */
  search(character: string): TurnLeak {
    const matches: Test = (other) => other === character
    const { text } = this.target
    if (!text.includes(character)) return combineDisclosures(this.hidden.map((index) => this.observe(index, matches)))
    if (this.#present.has(character)) return noDisclosure()
    this.#present.add(character)
    const absence = range(0, text.length).reduce((product, index) => product * (1 - this.chance(index, matches)), 1)
    return { trueBits: Math.log2(1 / (1 - absence)), revealed: [] }
  }
}
