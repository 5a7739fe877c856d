import type { Scene } from '../dialogue.js'
import type { Beat } from '../exchanges.js'
import type { Test } from '../knowledge.js'
import { anyOrder, piecesOf } from './pieces.js'
import { Poll } from './polling.js'

const VERDICTS: [string, string][] = [
  ['hit', 'miss'],
  ['hit', 'miss'],
]

/** The guesses at one position, ending with the right one. */
function guessesAt({ random, knowledge, target }: Scene, index: number, mostMisses?: number): string[] {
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
export function* confirmedGuesses(scene: Scene): Generator<Beat> {
  const { random, voice, knowledge, target, places } = scene
  const poll = new Poll(scene)
  const mostMisses = random.pick([2, 4, 4, 8, 8, 12, undefined])
  const isGrowing = voice.has('ask.prefix') && random.chance(0.45)
  const isSuffix = places.counting === 'end'
  yield* poll.setup()
  for (const [index] of piecesOf(scene, isGrowing ? (isSuffix ? 'backward' : 'forward') : anyOrder(scene))) {
    for (const guess of guessesAt(scene, index, mostMisses)) {
      const test: Test = (character) => character === guess
      if (isGrowing) {
        const text = isSuffix ? guess + target.text.slice(index + 1) : target.text.slice(0, index) + guess
        const bank = isSuffix ? 'ask.suffix' : 'ask.prefix'
        yield* poll.whole(bank, text, test(target.text[index]), () => knowledge.observe(index, test), VERDICTS)
      } else {
        const is = voice.say('is.equal', { x: voice.quote(guess) })
        yield* poll.ask(index, { test, is, guess, banks: ['ask.equal', 'ask.again'] }, VERDICTS)
      }
    }
  }
}
