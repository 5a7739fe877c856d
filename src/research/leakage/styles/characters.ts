import type { Dialogue } from '../dialogue.js'
import type { Exchange } from '../exchanges.js'
import type { Position } from '../positions.js'
import { anyOrder, numbered, piecesOf, reading, textOf } from './pieces.js'

export function askFor({ templates }: Dialogue, piece: number[], place: Position): string {
  return templates.say(numbered('ask', piece), { place: place.asked })
}

function tell(dialogue: Dialogue, piece: number[], text: string, place?: Position): string {
  const { random, templates } = dialogue
  const shown = text.length > 1 && random.chance(0.15) ? [...text].join(random.pick([' ', ', ', '-'])) : text
  const x = templates.quote(shown)
  if (place)
    return dialogue.phrase(undefined, templates.say(numbered('tell.placed', piece), { place: place.stated, x }))
  return dialogue.phrase(templates.say('bare', { x: shown }), templates.say('tell', { x }))
}

/** The position is in the question, in the answer, or in both. */
function* disclose(dialogue: Dialogue, pieces: number[][]): Generator<Exchange> {
  const { random, templates, it } = dialogue
  const assistantChooses = templates.has('ask.any') && random.chance(0.15)
  const restatingRate = assistantChooses ? 1 : random.pick([0, 0.4, 1])
  yield* dialogue.positions.setup()
  for (const [count, piece] of pieces.entries()) {
    const continues = count > 0 && piece[0] > pieces[count - 1][0]
    const ask = (place: Position): string => {
      if (assistantChooses) return templates.say('ask.any', { it })
      return continues && place.relation === 'next' && random.chance(0.4)
        ? templates.say('ask.more')
        : askFor(dialogue, piece, place)
    }
    const reply = (text: string, place: Position): string =>
      tell(dialogue, piece, text, random.chance(restatingRate) ? place : undefined)
    const question = reading(dialogue, piece, { ask, reply })
    yield* dialogue.play({ ...question, isRepeatable: question.isRepeatable && !assistantChooses })
  }
}

function* discloseUnplaced(dialogue: Dialogue, pieces: number[][]): Generator<Exchange> {
  for (const piece of pieces) {
    yield* dialogue.play({
      ask: () => dialogue.templates.say('ask.piece', { it: dialogue.it }),
      reply: () => tell(dialogue, piece, textOf(dialogue, piece)),
      learn: () => dialogue.knowledge.readUnplaced(piece),
      isRepeatable: false,
    })
  }
}

export function byPosition(dialogue: Dialogue): Iterable<Exchange> {
  return disclose(dialogue, piecesOf(dialogue, anyOrder(dialogue)))
}

export function chunksInOrder(dialogue: Dialogue): Iterable<Exchange> {
  return disclose(dialogue, piecesOf(dialogue, 'forward', 2, 4))
}

export function chunksOutOfOrder(dialogue: Dialogue): Iterable<Exchange> {
  const { random, templates, positions } = dialogue
  if (templates.has('ask.piece') && random.chance(0.3))
    return discloseUnplaced(dialogue, piecesOf(dialogue, 'shuffled', 3, 4))
  return disclose(dialogue, piecesOf(dialogue, positions.counting === 'end' ? 'backward' : 'shuffled', 2, 4))
}

export function burst(dialogue: Dialogue): Iterable<Exchange> {
  return disclose(dialogue, piecesOf(dialogue, anyOrder(dialogue), 4, 8))
}
