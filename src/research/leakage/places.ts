import type { SceneOptions, Stage } from './dialogue.js'
import { type Beat, beat } from './exchanges.js'
import { numberForms, numberWord } from './numbers.js'

/** From 1, from 0, from the end, or from 1 after the public prefix. */
type Counting = 'one' | 'zero' | 'end' | 'body'

export interface Place {
  /** Words that find the piece with no earlier question. */
  stated: string
  /** Words for a question, which may be "the next one" or may name the string. */
  asked: string
  /** How `asked` leans on the question before it. */
  relation?: 'same' | 'next'
  /** The piece's first position, as this conversation counts. */
  n: number
}

/** Puts positions into words, counting one way throughout a conversation. */
export class Places {
  readonly counting: Counting
  /** The counting is announced once, and positions then read like any others. */
  readonly #isAgreed: boolean
  readonly #relativeRate: number
  readonly #namingRate: number
  #last?: number[]

  constructor(
    private readonly stage: Stage,
    private readonly subject: { it?: string; prefix: string; length: number },
    { standsAlone }: SceneOptions,
  ) {
    const { random, voice } = stage
    const isRich = voice.has('place.zero')
    const counting = isRich ? random.pick<Counting>(['one', 'one', 'one', 'zero', 'end', 'body']) : 'one'
    this.counting = counting === 'body' && !subject.prefix ? 'one' : counting
    this.#isAgreed = !standsAlone && voice.has(`setup.${this.counting}`) && random.chance(0.4)
    this.#relativeRate = isRich && !standsAlone ? random.pick([0, 0.3, 0.85]) : 0
    this.#namingRate = standsAlone ? 1 : random.pick([0.1, 0.5, 1])
  }

  *setup(): Generator<Beat> {
    const { voice } = this.stage
    if (this.#isAgreed)
      yield beat(voice.say(`setup.${this.counting}`, { prefix: this.subject.prefix }), voice.say('ack'))
  }

  /** Call once for each question, in order. */
  point(piece: number[]): Place {
    const { random, voice } = this.stage
    const { it, prefix } = this.subject
    const last = this.#last
    this.#last = piece
    const n = piece[0] + { one: 1, zero: 0, end: 1, body: 1 - prefix.length }[this.counting]
    const stated = piece.length === 1 ? this.#one(piece[0], n) : this.#several(piece, n)
    const relative = last && random.chance(this.#relativeRate) ? this.#relative(piece, last) : undefined
    if (relative) return { stated, n, ...relative }
    const isNamed = it && (!last || random.chance(this.#namingRate))
    return { stated, n, asked: isNamed ? voice.say('of', { place: stated, it }) : stated }
  }

  /** After a turn that named no position, there is nothing for "next" to follow. */
  forget(): void {
    this.#last = undefined
  }

  #one(index: number, n: number): string {
    const { voice } = this.stage
    const { prefix, length } = this.subject
    if (this.counting === 'end')
      return voice.say(index === length - 1 ? 'place.last' : 'place.end', numberForms(length - index))
    return voice.say(this.#bank('place'), { ...numberForms(n), prefix })
  }

  #several(piece: number[], n: number): string {
    const { random, voice } = this.stage
    const { prefix, length } = this.subject
    const stop = n + piece.length
    const values = { ...numberForms(n), a: n, b: stop - 1, stop, k: this.#count(piece), prefix }
    const edge = piece[0] === 0 ? 'span.first' : piece.at(-1) === length - 1 ? 'span.last' : undefined
    return voice.say(edge && voice.has(edge) && random.chance(0.7) ? edge : this.#bank('span'), values)
  }

  #relative(piece: number[], last: number[]): Pick<Place, 'asked' | 'relation'> | undefined {
    const { voice } = this.stage
    const isOne = piece.length === 1
    const k = this.#count(piece)
    if (isOne && last.length === 1 && last[0] === piece[0]) return { asked: voice.say('place.same'), relation: 'same' }
    if (piece[0] === last[0] + last.length)
      return { asked: voice.say(isOne ? 'place.next' : 'span.next', { k }), relation: 'next' }
    if (!isOne && last[0] === piece[0] + piece.length)
      return { asked: voice.say('span.before', { k }), relation: 'next' }
    return undefined
  }

  #bank(kind: 'place' | 'span'): string {
    const marked = `${kind}.${this.counting}`
    return !this.#isAgreed && this.stage.voice.has(marked) ? marked : kind
  }

  #count({ length }: number[]): string {
    return this.stage.random.chance(0.5) ? String(length) : numberWord(length)
  }
}
