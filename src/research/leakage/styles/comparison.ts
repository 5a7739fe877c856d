import type { Scene } from '../dialogue.js'
import type { Beat } from '../exchanges.js'
import { anyOrder, piecesOf } from './pieces.js'
import { type Claim, Poll } from './polling.js'
import { classClaim } from './yes-no.js'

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
    private readonly scene: Scene,
    private readonly scale: Scale,
  ) {}

  ranks(index: number): number[] {
    const ranks = this.scene.knowledge.candidates(index).map((character) => this.#rankOf(character))
    return [...new Set(ranks)].sort((a, b) => a - b)
  }

  /** People do not halve exactly. */
  cut(ranks: number[]): Claim {
    const { random, voice } = this.scene
    const at = Math.max(1, Math.min(ranks.length - 1, Math.round(ranks.length * (0.4 + 0.2 * random.next()))))
    const usable = [...RELATIONS.slice(0, 2), ...RELATIONS].filter(({ name }) => voice.has(`is.${name}`))
    const { name, opposite, isUpper, namesUpper } = random.pick(usable)
    const guess = this.#show(ranks[namesUpper ? at : at - 1])
    const x = voice.quote(guess)
    const property = voice.say(`is.${name}`, { x })
    const isOrderNamed =
      voice.has(`order.${this.scale}`) && random.chance(0.4) && (this.scale === 'ascii' || /[a-z]/.test(guess))
    return {
      test: (character) => this.#rankOf(character) >= ranks[at] === isUpper,
      is: isOrderNamed ? voice.say(`order.${this.scale}`, { x: property }) : property,
      other: voice.has(`is.${opposite}`) ? voice.say(`is.${opposite}`, { x }) : undefined,
      banks: [`ask.${name}`],
      guess,
      about: (place) => this.#about(place),
    }
  }

  /** "Higher or lower?", which has a third answer. */
  direction(index: number, ranks: number[]): Iterable<Beat> {
    const { voice, places, knowledge, target } = this.scene
    const pivot = ranks[Math.floor(ranks.length / 2)]
    const guess = this.#show(pivot)
    const place = places.point([index])
    const values = { x: voice.quote(guess), place: this.#about(place.asked) }
    const side = (character: string): string =>
      ['lower', 'level', 'higher'][Math.sign(this.#rankOf(character) - pivot) + 1]
    const truth = side(target.text[index])
    const lie = truth === 'higher' ? 'lower' : 'higher'
    return this.scene.play({
      ask: () => voice.say('ask.direction', values),
      reply: (isTruthful) => this.scene.phrase(undefined, voice.say(isTruthful ? truth : lie, values)),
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
    return this.scale === 'code' ? this.scene.voice.say('code', { place }) : place
  }
}

/** Binary search. The alphabet orders only letters and ignores case, so those two are asked separately. */
export function* comparison(scene: Scene): Generator<Beat> {
  const { random, voice, knowledge } = scene
  const poll = new Poll(scene)
  const scale = random.pick<Scale>(voice.has('code') ? ['ascii', 'code', 'alphabet'] : ['ascii', 'alphabet'])
  const search = new Search(scene, scale)
  const directionRate = voice.has('ask.direction') && !poll.isInCode ? random.pick([0, 0, 0.2, 0.9]) : 0
  yield* poll.setup()
  for (const [index] of piecesOf(scene, anyOrder(scene))) {
    const letter = classClaim(scene, index, 'letter')
    const isMixed = new Set(knowledge.candidates(index).map(letter.test)).size > 1
    if (scale === 'alphabet' && isMixed) yield* poll.ask(index, letter)
    for (let ranks = search.ranks(index); ranks.length > 1; ranks = search.ranks(index)) {
      yield* random.chance(directionRate) ? search.direction(index, ranks) : poll.ask(index, search.cut(ranks))
    }
    if (knowledge.isOpen(index)) yield* poll.ask(index, classClaim(scene, index, 'upper'))
  }
}
