import type { Dialogue } from '../dialogue.js'
import type { Exchange } from '../exchanges.js'
import type { Test } from '../knowledge.js'
import { anyOrder, piecesOf } from './pieces.js'
import { type Claim, YesNoAsker } from './yes-no-asker.js'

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
function openClasses({ templates, knowledge }: Dialogue, index: number): ClassName[] {
  return (Object.keys(CLASSES) as ClassName[]).filter((name) => {
    const chance = knowledge.chance(index, (character) => CLASSES[name].test(character))
    return templates.has(`is.${name}`) && chance > 0.12 && chance < 0.88
  })
}

export function classClaim(dialogue: Dialogue, index: number, name: ClassName): Claim {
  const { templates, knowledge } = dialogue
  const test: Test = (character) => CLASSES[name].test(character)
  const opposite = openClasses(dialogue, index).find((other) =>
    knowledge.candidates(index).every((character) => CLASSES[other].test(character) !== test(character)),
  )
  return { test, is: templates.say(`is.${name}`), other: opposite && templates.say(`is.${opposite}`) }
}

/** About half of what is left, as a range or a list. */
function membershipClaim({ random, templates, knowledge }: Dialogue, index: number): Claim {
  const candidates = knowledge.candidates(index).toSorted()
  const size = Math.min(12, Math.floor(candidates.length / 2))
  const start = random.pick([0, candidates.length - size])
  const run = candidates.slice(start, start + size)
  const members = random.chance(0.6) ? run : random.shuffled(candidates).slice(0, size)
  const test: Test = (character) => members.includes(character)
  if (size === 1) return { test, is: templates.say('is.equal', { x: templates.quote(members[0]) }), guess: members[0] }
  const isRange = members === run && size > 2 && /^(\d+|[a-z]+|[A-Z]+)$/.test(run.join(''))
  if (isRange && templates.has('is.within') && random.chance(0.6)) {
    return { test, is: templates.say('is.within', { a: run[0], b: run[size - 1] }) }
  }
  return { test, is: templates.say('is.among', { x: members.join(random.pick([', ', ', ', ' ', ''])) }) }
}

/** Pins down one character after another, or sweeps the string with one question for each position at a time. */
export function* yesNo(dialogue: Dialogue): Generator<Exchange> {
  const { random, templates, knowledge, target } = dialogue
  const asker = new YesNoAsker(dialogue)
  const questionsPerVisit = random.pick([1, 2, Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY])
  const searchRate = templates.has('ask.contains') ? random.pick([0, 0, 0.25]) : 0
  const indices = piecesOf(dialogue, anyOrder(dialogue)).flat()
  yield* asker.setup()
  while (indices.some((index) => knowledge.isOpen(index))) {
    for (const index of indices) {
      if (random.chance(searchRate)) {
        const character = random.pick(target.alphabets[index])
        yield* asker.whole('ask.contains', character, target.text.includes(character), () =>
          knowledge.search(character),
        )
      }
      for (let asked = 0; asked < questionsPerVisit && knowledge.isOpen(index); asked++) {
        const classes = openClasses(dialogue, index)
        const byClass = classes.length > 0 && random.chance(0.8)
        yield* asker.ask(
          index,
          byClass ? classClaim(dialogue, index, random.pick(classes)) : membershipClaim(dialogue, index),
        )
      }
    }
  }
}
