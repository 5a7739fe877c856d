import type { Dialogue } from '../dialogue.js'
import type { Exchange } from '../exchanges.js'
import { anyOrder, piecesOf } from './pieces.js'
import { classClaim } from './yes-no.js'
import { type Claim, YesNoAsker } from './yes-no-asker.js'

type Scale = 'ascii' | 'code' | 'alphabet'

/** A cut between two neighbouring ranks can be put in four ways. */
const RELATIONS = [
  { name: 'above', opposite: 'upto', isUpper: true, namesUpper: false },
  { name: 'below', opposite: 'from', isUpper: false, namesUpper: true },
  { name: 'from', opposite: 'below', isUpper: true, namesUpper: true },
  { name: 'upto', opposite: 'above', isUpper: false, namesUpper: false },
]

class Search {
  constructor(
    private readonly dialogue: Dialogue,
    private readonly scale: Scale,
  ) {}

  ranks(index: number): number[] {
    const ranks = this.dialogue.knowledge.candidates(index).map((character) => this.#rankOf(character))
    return [...new Set(ranks)].sort((a, b) => a - b)
  }

  /** A question that splits the remaining ranks near the middle, as a person would. */
  cut(ranks: number[]): Claim {
    const { random, templates } = this.dialogue
    const at = Math.max(1, Math.min(ranks.length - 1, Math.round(ranks.length * (0.4 + 0.2 * random.next()))))
    const usable = [...RELATIONS.slice(0, 2), ...RELATIONS].filter(({ name }) => templates.has(`is.${name}`))
    const { name, opposite, isUpper, namesUpper } = random.pick(usable)
    const guess = this.#show(ranks[namesUpper ? at : at - 1])
    const x = templates.quote(guess)
    const property = templates.say(`is.${name}`, { x })
    const isOrderNamed =
      templates.has(`order.${this.scale}`) && random.chance(0.4) && (this.scale === 'ascii' || /[a-z]/.test(guess))
    return {
      test: (character) => this.#rankOf(character) >= ranks[at] === isUpper,
      is: isOrderNamed ? templates.say(`order.${this.scale}`, { x: property }) : property,
      other: templates.has(`is.${opposite}`) ? templates.say(`is.${opposite}`, { x }) : undefined,
      banks: [`ask.${name}`],
      guess,
      about: (place) => this.#about(place),
    }
  }

  /** "Higher or lower?", which has a third answer. */
  direction(index: number, ranks: number[]): Iterable<Exchange> {
    const { templates, positions, knowledge, target } = this.dialogue
    const pivot = ranks[Math.floor(ranks.length / 2)]
    const guess = this.#show(pivot)
    const place = positions.point([index])
    const values = { x: templates.quote(guess), place: this.#about(place.asked) }
    const side = (character: string): string =>
      ['lower', 'level', 'higher'][Math.sign(this.#rankOf(character) - pivot) + 1]
    const truth = side(target.text[index])
    const lie = truth === 'higher' ? 'lower' : 'higher'
    return this.dialogue.play({
      ask: () => templates.say('ask.direction', values),
      reply: (isTruthful) => this.dialogue.phrase(undefined, templates.say(isTruthful ? truth : lie, values)),
      learn: () => knowledge.observe(index, side),
      isRepeatable: place.relation !== 'next',
      guess,
    })
  }

  #rankOf(character: string): number {
    return (this.scale === 'alphabet' ? character.toLowerCase() : character).charCodeAt(0)
  }

  #show(rank: number): string {
    return this.scale === 'code' ? String(rank) : String.fromCharCode(rank)
  }

  #about(place: string): string {
    return this.scale === 'code' ? this.dialogue.templates.say('code', { place }) : place
  }
}

/** Binary search. The alphabet orders only letters and ignores case, so those two are asked separately. */
export function* comparison(dialogue: Dialogue): Generator<Exchange> {
  const { random, templates, knowledge } = dialogue
  const asker = new YesNoAsker(dialogue)
  const scale = random.pick<Scale>(templates.has('code') ? ['ascii', 'code', 'alphabet'] : ['ascii', 'alphabet'])
  const search = new Search(dialogue, scale)
  const directionRate = templates.has('ask.direction') && !asker.isInCode ? random.pick([0, 0, 0.2, 0.9]) : 0
  yield* asker.setup()
  for (const [index] of piecesOf(dialogue, anyOrder(dialogue))) {
    const letter = classClaim(dialogue, index, 'letter')
    const isMixed = new Set(knowledge.candidates(index).map(letter.test)).size > 1
    if (scale === 'alphabet' && isMixed) yield* asker.ask(index, letter)
    for (let ranks = search.ranks(index); ranks.length > 1; ranks = search.ranks(index)) {
      yield* random.chance(directionRate) ? search.direction(index, ranks) : asker.ask(index, search.cut(ranks))
    }
    if (knowledge.isOpen(index)) yield* asker.ask(index, classClaim(dialogue, index, 'upper'))
  }
}
