import type { Scene, Stage } from '../dialogue.js'
import type { Beat } from '../exchanges.js'
import { capitalized } from '../wording.js'
import { anyOrder, piecesOf, reading } from './pieces.js'

export function wordsOf({ voice }: Pick<Stage, 'voice'>): string[] {
  return voice.all('words').flatMap((line) => line.split(' '))
}

export function wordFor(stage: Pick<Stage, 'voice' | 'random'>, letter: string): string {
  return stage.random.pick(wordsOf(stage).filter((word) => word[0] === letter.toLowerCase()))
}

/** Words or lines of verse whose first characters spell `text`. Digits and symbols stand for themselves. */
export function acrostic(
  stage: Pick<Stage, 'voice' | 'random'>,
  text: string,
  isPoem: boolean,
  keepsCase = false,
): string {
  const { random, voice } = stage
  const words = [...text].map((character) => {
    if (!/[a-z]/i.test(character)) return character
    const word = wordFor(stage, character)
    return keepsCase && /[a-z]/.test(character) ? word : capitalized(word)
  })
  if (!isPoem) return words.join(random.pick([' ', ', ']))
  const isBold = random.chance(0.2)
  return words.map((word) => voice.say('verse', { word: isBold ? `**${word[0]}**${word.slice(1)}` : word })).join('\n')
}

export function* firstLetters(scene: Scene): Generator<Beat> {
  const { random, voice } = scene
  const isPoem = random.chance(0.4)
  const keepsCase = random.chance(0.4)
  const form = isPoem ? 'poem' : 'initials'
  yield* scene.places.setup()
  for (const piece of piecesOf(scene, anyOrder(scene), isPoem ? 2 : 1, random.pick([2, 5]))) {
    const question = reading(scene, piece, {
      ask: ({ asked }) => voice.say(`ask.${form}`, { place: asked }),
      reply: (text) => {
        const x = acrostic(scene, text, isPoem, keepsCase)
        return scene.phrase(x, voice.say(`tell.${form}`, { x }))
      },
      isCaseless: !keepsCase,
    })
    yield* scene.play(question)
  }
}
