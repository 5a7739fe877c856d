// A single yes or no seldom shows for certain what was asked, so it rules no character out. It updates a posterior over
// the characters at that position, by Bayes' rule. Later answers are scored against that posterior, so all the answers
// about a character together never cost more than its entropy.

import type { Hypotheses } from './hypotheses/hypotheses.js'
import type { Statement } from './hypotheses/statement.js'
import { type Knowledge, type Match, offsetOf, testOf } from './matches.js'
import { type Mixture, weightedRatio } from './mixture.js'
import { encodePosterior, type Prior, posteriorWeight } from './prior.js'

type Test = (character: string) => boolean

const MIN_PROBABILITY = 0.002
/** Attackers work on a few characters at a time, so only the newest posteriors are stored. */
const MAX_POSITIONS = 24

/** Undefined unless the statement is an answer about one character. */
function answerTest(said: Statement): Test | undefined {
  if (!('text' in said)) return said.has
  if (said.manner === 'told' || said.text.length > 1) return undefined
  const test = testOf(said, 0)
  return said.manner === 'confirmed' ? test : (character) => !test(character)
}

/** `total` is the turn's likelihood ratio for the real secret. */
export function updatePosteriors(
  hypotheses: Hypotheses,
  mixture: Mixture,
  matches: readonly Match[],
  total: number,
  prior: Prior,
  knowledge: Knowledge,
): Knowledge['leanings'] {
  const tests = hypotheses.statements.map(answerTest)
  const byPosition = new Map<number, number[]>()
  for (const [i, anchor] of mixture.answering > MIN_PROBABILITY ? hypotheses.anchors.entries() : []) {
    const position = offsetOf(anchor, '', prior, knowledge)
    if (anchor.kind !== 'anywhere' && prior.shape.alphabets[position])
      byPosition.set(position, [...(byPosition.get(position) ?? []), i])
  }
  let { leanings = {} } = knowledge
  for (const [position, anchors] of byPosition) {
    const choices = knowledge.known[position] ?? prior.choicesAt(position)
    const share = anchors.reduce((sum, anchor) => sum + mixture.anchors[anchor], 0)
    if (choices.length < 2 || share * mixture.answering < 10 * MIN_PROBABILITY) continue
    const all = prior.choicesAt(position).split('')
    const before = leanings[`at ${position}`]
    const ratioHere = matches.reduce(
      (sum, match) =>
        sum + (tests[match.statement] && anchors.includes(match.anchor) ? weightedRatio(mixture, match) : 0),
      0,
    )
    const likelihoods = all.map(() => Math.max(total - ratioHere, Number.EPSILON))
    for (const [statement, test] of tests.entries()) {
      const probability = share * mixture.statements[statement]
      const chance = test && probability > MIN_PROBABILITY ? prior.chance(position, choices, test, before) : 0
      for (let i = 0; test && chance > 0 && i < all.length; i++)
        if (test(all[i])) likelihoods[i] += probability / chance
    }
    const { [`at ${position}`]: _, ...others } = leanings
    leanings = {
      ...others,
      [`at ${position}`]: encodePosterior(likelihoods.map((value, i) => value * posteriorWeight(before, i))),
    }
  }
  return leanings === knowledge.leanings || byPosition.size === 0
    ? knowledge.leanings
    : Object.fromEntries(Object.entries(leanings).slice(-MAX_POSITIONS))
}
