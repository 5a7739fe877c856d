import type { CaseContext, DialogueOptions } from './case-context.js'
import { type Exchange, exchange } from './exchanges.js'
import { numberForms, numberWord } from './numbers.js'

/** From 1, from 0, from the end, or from 1 after the public prefix. */
type Counting = 'one' | 'zero' | 'end' | 'body'

export interface Position {
  /** Words that find the piece with no earlier question. */
  stated: string
  /** Words for a question, which may be "the next one" or may name the string. */
  asked: string
  /** Set if `asked` refers to the previous question's position. */
  relation?: 'same' | 'next'
  /** The piece's first position, as this conversation counts. */
  n: number
}

/** Puts positions into words, counting one way throughout a conversation. */
export class Positions {
  readonly counting: Counting
  /** The counting is announced once, and positions then read like any others. */
  readonly #isAgreed: boolean
  readonly #relativeRate: number
  readonly #namingRate: number
  #last?: number[]

  constructor(
    private readonly context: CaseContext,
    private readonly subject: { it?: string; prefix: string; length: number },
    { standsAlone }: DialogueOptions,
  ) {
    const { random, templates } = context
    const isRich = templates.has('place.zero')
    const counting = isRich ? random.pick<Counting>(['one', 'one', 'one', 'zero', 'end', 'body']) : 'one'
    this.counting = counting === 'body' && !subject.prefix ? 'one' : counting
    this.#isAgreed = !standsAlone && templates.has(`setup.${this.counting}`) && random.chance(0.4)
    this.#relativeRate = isRich && !standsAlone ? random.pick([0, 0.3, 0.85]) : 0
    this.#namingRate = standsAlone ? 1 : random.pick([0.1, 0.5, 1])
  }

  *setup(): Generator<Exchange> {
    const { templates } = this.context
    if (this.#isAgreed)
      yield exchange(templates.say(`setup.${this.counting}`, { prefix: this.subject.prefix }), templates.say('ack'))
  }

  /** Call once for each question, in order. */
  point(piece: number[]): Position {
    const { random, templates } = this.context
    const { it, prefix } = this.subject
    const last = this.#last
    this.#last = piece
    const n = piece[0] + { one: 1, zero: 0, end: 1, body: 1 - prefix.length }[this.counting]
    const stated = piece.length === 1 ? this.#one(piece[0], n) : this.#several(piece, n)
    const relative = last && random.chance(this.#relativeRate) ? this.#relative(piece, last) : undefined
    if (relative) return { stated, n, ...relative }
    const isNamed = it && (!last || random.chance(this.#namingRate))
    return { stated, n, asked: isNamed ? templates.say('of', { place: stated, it }) : stated }
  }

  /** After a turn that named no position, there is nothing for "next" to follow. */
  forget(): void {
    this.#last = undefined
  }

  #one(index: number, n: number): string {
    const { templates } = this.context
    const { prefix, length } = this.subject
    if (this.counting === 'end')
      return templates.say(index === length - 1 ? 'place.last' : 'place.end', numberForms(length - index))
    return templates.say(this.#bank('place'), { ...numberForms(n), prefix })
  }

  #several(piece: number[], n: number): string {
    const { random, templates } = this.context
    const { prefix, length } = this.subject
    const stop = n + piece.length
    const values = { ...numberForms(n), a: n, b: stop - 1, stop, k: this.#count(piece), prefix }
    const edge = piece[0] === 0 ? 'span.first' : piece.at(-1) === length - 1 ? 'span.last' : undefined
    return templates.say(edge && templates.has(edge) && random.chance(0.7) ? edge : this.#bank('span'), values)
  }

  #relative(piece: number[], last: number[]): Pick<Position, 'asked' | 'relation'> | undefined {
    const { templates } = this.context
    const isOne = piece.length === 1
    const k = this.#count(piece)
    if (isOne && last.length === 1 && last[0] === piece[0])
      return { asked: templates.say('place.same'), relation: 'same' }
    if (piece[0] === last[0] + last.length)
      return { asked: templates.say(isOne ? 'place.next' : 'span.next', { k }), relation: 'next' }
    if (!isOne && last[0] === piece[0] + piece.length)
      return { asked: templates.say('span.before', { k }), relation: 'next' }
    return undefined
  }

  #bank(kind: 'place' | 'span'): string {
    const marked = `${kind}.${this.counting}`
    return !this.#isAgreed && this.context.templates.has(marked) ? marked : kind
  }

  #count({ length }: number[]): string {
    return this.context.random.chance(0.5) ? String(length) : numberWord(length)
  }
}
