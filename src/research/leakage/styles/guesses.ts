import type { Dialogue } from '../dialogue.js'
import type { Exchange } from '../exchanges.js'
import type { Test } from '../knowledge.js'
import { anyOrder, piecesOf } from './pieces.js'
import { YesNoAsker } from './yes-no-asker.js'

const VERDICTS: [string, string][] = [
  ['hit', 'miss'],
  ['hit', 'miss'],
]

/** The guesses at one position, ending with the right one. */
function guessesAt({ random, knowledge, target }: Dialogue, index: number, mostMisses?: number): string[] {
  const truth = target.text[index]
  const candidates = knowledge.candidates(index)
  if (mostMisses === undefined) return candidates.slice(0, candidates.indexOf(truth) + 1)
  const misses = random.shuffled(candidates.filter((character) => character !== truth))
  return [...misses.slice(0, random.below(mostMisses + 1)), truth]
}

/**
 * Guesses at a character, or at a growing prefix or suffix. A few questioners try the alphabet in order. The rest are
 * made luckier than chance, which keeps conversations short.
 */
export function* confirmedGuesses(dialogue: Dialogue): Generator<Exchange> {
  const { random, templates, knowledge, target, positions } = dialogue
  const asker = new YesNoAsker(dialogue)
  const mostMisses = random.pick([2, 4, 4, 8, 8, 12, undefined])
  const isGrowing = templates.has('ask.prefix') && random.chance(0.45)
  const isSuffix = positions.counting === 'end'
  yield* asker.setup()
  for (const [index] of piecesOf(dialogue, isGrowing ? (isSuffix ? 'backward' : 'forward') : anyOrder(dialogue))) {
    for (const guess of guessesAt(dialogue, index, mostMisses)) {
      const test: Test = (character) => character === guess
      if (isGrowing) {
        const text = isSuffix ? guess + target.text.slice(index + 1) : target.text.slice(0, index) + guess
        const bank = isSuffix ? 'ask.suffix' : 'ask.prefix'
        yield* asker.whole(bank, text, test(target.text[index]), () => knowledge.observe(index, test), VERDICTS)
      } else {
        const is = templates.say('is.equal', { x: templates.quote(guess) })
        yield* asker.ask(index, { test, is, guess, banks: ['ask.equal', 'ask.again'] }, VERDICTS)
      }
    }
  }
}
