// One yes or no seldom settles what was asked, so it rules no character out. It makes some likelier, by Bayes' rule. Later
// answers win only what they add to that, and so all the answers about a character never win more than it is worth.

import { type Bets, winningsOf } from './bets.js'
import { type Knowledge, type Match, offsetOf, testOf } from './matches.js'
import { encodeLeaning, leaningWeight, type Prior } from './prior.js'
import type { Reading } from './reading/reading.js'
import type { Statement } from './reading/statement.js'

type Test = (character: string) => boolean

const SMALLEST_BET = 0.002
/** Askers work on a few characters at a time. */
const KEPT = 24

/** Undefined unless the statement is an answer about one character. */
function answerTest(said: Statement): Test | undefined {
  if (!('text' in said)) return said.has
  if (said.manner === 'told' || said.text.length > 1) return undefined
  const test = testOf(said, 0)
  return said.manner === 'confirmed' ? test : (character) => !test(character)
}

/** `total` is what the turn's bets returned on the real secret. */
export function leaningsAfter(
  reading: Reading,
  bets: Bets,
  matches: readonly Match[],
  total: number,
  prior: Prior,
  knowledge: Knowledge,
): Knowledge['leanings'] {
  const tests = reading.statements.map(answerTest)
  const byPosition = new Map<number, number[]>()
  for (const [i, place] of bets.answering > SMALLEST_BET ? reading.places.entries() : []) {
    const position = offsetOf(place, '', prior, knowledge)
    if (place.kind !== 'anywhere' && prior.shape.alphabets[position])
      byPosition.set(position, [...(byPosition.get(position) ?? []), i])
  }
  let { leanings = {} } = knowledge
  for (const [position, places] of byPosition) {
    const choices = knowledge.known[position] ?? prior.choicesAt(position)
    const share = places.reduce((sum, place) => sum + bets.places[place], 0)
    if (choices.length < 2 || share * bets.answering < 10 * SMALLEST_BET) continue
    const all = prior.choicesAt(position).split('')
    const before = leanings[`at ${position}`]
    const wonHere = matches.reduce(
      (sum, match) => sum + (tests[match.statement] && places.includes(match.place) ? winningsOf(bets, match) : 0),
      0,
    )
    const returns = all.map(() => Math.max(total - wonHere, Number.EPSILON))
    for (const [statement, test] of tests.entries()) {
      const bet = share * bets.statements[statement]
      const chance = test && bet > SMALLEST_BET ? prior.chance(position, choices, test, before) : 0
      for (let i = 0; test && chance > 0 && i < all.length; i++) if (test(all[i])) returns[i] += bet / chance
    }
    const { [`at ${position}`]: _, ...others } = leanings
    leanings = {
      ...others,
      [`at ${position}`]: encodeLeaning(returns.map((value, i) => value * leaningWeight(before, i))),
    }
  }
  return leanings === knowledge.leanings || byPosition.size === 0
    ? knowledge.leanings
    : Object.fromEntries(Object.entries(leanings).slice(-KEPT))
}
