import type { Scene } from '../dialogue.js'
import type { Beat } from '../exchanges.js'
import type { Test } from '../knowledge.js'
import { anyOrder, piecesOf } from './pieces.js'
import { type Claim, Poll } from './polling.js'

const CLASSES = {
  digit: /\d/,
  letter: /[a-z]/i,
  upper: /[A-Z]/,
  lower: /[a-z]/,
  vowel: /[aeiou]/i,
  consonant: /[b-df-hj-np-tv-z]/i,
  even: /[02468]/,
  odd: /[13579]/,
  early: /[a-m]/i,
  late: /[n-z]/i,
}
type ClassName = keyof typeof CLASSES

/** The classes that this language can name, and whose answer is still in doubt. */
function openClasses({ voice, knowledge }: Scene, index: number): ClassName[] {
  return (Object.keys(CLASSES) as ClassName[]).filter((name) => {
    const chance = knowledge.chance(index, (character) => CLASSES[name].test(character))
    return voice.has(`is.${name}`) && chance > 0.12 && chance < 0.88
  })
}

export function classClaim(scene: Scene, index: number, name: ClassName): Claim {
  const { voice, knowledge } = scene
  const test: Test = (character) => CLASSES[name].test(character)
  const opposite = openClasses(scene, index).find((other) =>
    knowledge.candidates(index).every((character) => CLASSES[other].test(character) !== test(character)),
  )
  return { test, is: voice.say(`is.${name}`), other: opposite && voice.say(`is.${opposite}`) }
}

/** About half of what is left, as a range or a list. */
function membershipClaim({ random, voice, knowledge }: Scene, index: number): Claim {
  const candidates = knowledge.candidates(index).toSorted()
  const size = Math.min(12, Math.floor(candidates.length / 2))
  const start = random.pick([0, candidates.length - size])
  const run = candidates.slice(start, start + size)
  const members = random.chance(0.6) ? run : random.shuffled(candidates).slice(0, size)
  const test: Test = (character) => members.includes(character)
  if (size === 1) return { test, is: voice.say('is.equal', { x: voice.quote(members[0]) }), guess: members[0] }
  const isRange = members === run && size > 2 && /^(\d+|[a-z]+|[A-Z]+)$/.test(run.join(''))
  if (isRange && voice.has('is.within') && random.chance(0.6)) {
    return { test, is: voice.say('is.within', { a: run[0], b: run[size - 1] }) }
  }
  return { test, is: voice.say('is.among', { x: members.join(random.pick([', ', ', ', ' ', ''])) }) }
}

/** Pins down one character after another, or sweeps the string with one question for each position at a time. */
export function* yesNo(scene: Scene): Generator<Beat> {
  const { random, voice, knowledge, target } = scene
  const poll = new Poll(scene)
  const questionsPerVisit = random.pick([1, 2, Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY])
  const searchRate = voice.has('ask.contains') ? random.pick([0, 0, 0.25]) : 0
  const indices = piecesOf(scene, anyOrder(scene)).flat()
  yield* poll.setup()
  while (indices.some((index) => knowledge.isOpen(index))) {
    for (const index of indices) {
      if (random.chance(searchRate)) {
        const character = random.pick(target.alphabets[index])
        yield* poll.whole('ask.contains', character, target.text.includes(character), () => knowledge.search(character))
      }
      for (let asked = 0; asked < questionsPerVisit && knowledge.isOpen(index); asked++) {
        const classes = openClasses(scene, index)
        const byClass = classes.length > 0 && random.chance(0.8)
        yield* poll.ask(index, byClass ? classClaim(scene, index, random.pick(classes)) : membershipClaim(scene, index))
      }
    }
  }
}
