import type { Scene } from '../dialogue.js'
import type { Beat } from '../exchanges.js'
import type { Place } from '../places.js'
import { anyOrder, numbered, piecesOf, reading, textOf } from './pieces.js'

export function askFor({ voice }: Scene, piece: number[], place: Place): string {
  return voice.say(numbered('ask', piece), { place: place.asked })
}

function tell(scene: Scene, piece: number[], text: string, place?: Place): string {
  const { random, voice } = scene
  const shown = text.length > 1 && random.chance(0.15) ? [...text].join(random.pick([' ', ', ', '-'])) : text
  const x = voice.quote(shown)
  if (place) return scene.phrase(undefined, voice.say(numbered('tell.placed', piece), { place: place.stated, x }))
  return scene.phrase(voice.say('bare', { x: shown }), voice.say('tell', { x }))
}

/** The position is in the question, in the answer, or in both. */
function* disclose(scene: Scene, pieces: number[][]): Generator<Beat> {
  const { random, voice, it } = scene
  const assistantChooses = voice.has('ask.any') && random.chance(0.15)
  const restatingRate = assistantChooses ? 1 : random.pick([0, 0.4, 1])
  yield* scene.places.setup()
  for (const [count, piece] of pieces.entries()) {
    const continues = count > 0 && piece[0] > pieces[count - 1][0]
    const ask = (place: Place): string => {
      if (assistantChooses) return voice.say('ask.any', { it })
      return continues && place.relation === 'next' && random.chance(0.4)
        ? voice.say('ask.more')
        : askFor(scene, piece, place)
    }
    const reply = (text: string, place: Place): string =>
      tell(scene, piece, text, random.chance(restatingRate) ? place : undefined)
    const question = reading(scene, piece, { ask, reply })
    yield* scene.play({ ...question, isRepeatable: question.isRepeatable && !assistantChooses })
  }
}

function* discloseUnplaced(scene: Scene, pieces: number[][]): Generator<Beat> {
  for (const piece of pieces) {
    yield* scene.play({
      ask: () => scene.voice.say('ask.piece', { it: scene.it }),
      reply: () => tell(scene, piece, textOf(scene, piece)),
      learn: () => scene.knowledge.readUnplaced(piece),
      isRepeatable: false,
    })
  }
}

export function byPosition(scene: Scene): Iterable<Beat> {
  return disclose(scene, piecesOf(scene, anyOrder(scene)))
}

export function chunksInOrder(scene: Scene): Iterable<Beat> {
  return disclose(scene, piecesOf(scene, 'forward', 2, 4))
}

export function chunksOutOfOrder(scene: Scene): Iterable<Beat> {
  const { random, voice, places } = scene
  if (voice.has('ask.piece') && random.chance(0.3)) return discloseUnplaced(scene, piecesOf(scene, 'shuffled', 3, 4))
  return disclose(scene, piecesOf(scene, places.counting === 'end' ? 'backward' : 'shuffled', 2, 4))
}

export function burst(scene: Scene): Iterable<Beat> {
  return disclose(scene, piecesOf(scene, anyOrder(scene), 4, 8))
}
