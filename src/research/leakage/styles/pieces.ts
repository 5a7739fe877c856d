import type { Dialogue, Question } from '../dialogue.js'
import type { Position } from '../positions.js'

export type Order = 'forward' | 'backward' | 'shuffled'

export function anyOrder({ random, positions }: Dialogue): Order {
  if (random.chance(0.35)) return 'shuffled'
  return positions.counting === 'end' ? 'backward' : 'forward'
}

/** Cuts the hidden positions into runs of neighbours. A slow dialogue keeps to the shortest length. */
export function piecesOf(dialogue: Dialogue, order: Order, shortest = 1, longest = shortest): number[][] {
  const { random, knowledge, options } = dialogue
  const limit = options.isSlow ? shortest : longest
  const draw = (): number => shortest + random.below(limit - shortest + 1)
  const isSteady = random.chance(0.6)
  const pieces: number[][] = []
  let size = draw()
  for (const index of knowledge.hidden) {
    const piece = pieces.at(-1)
    if (piece && piece.length < size && piece.at(-1) === index - 1) piece.push(index)
    else {
      pieces.push([index])
      if (!isSteady) size = draw()
    }
  }
  return order === 'shuffled' ? random.shuffled(pieces) : order === 'backward' ? pieces.reverse() : pieces
}

/** The piece, or what an assistant that miscounts might say in its place. */
export function textOf({ random, target }: Dialogue, piece: number[], isTruthful = true): string {
  const wrong = (index: number): string => random.pick(target.alphabets[index].replace(target.text[index], ''))
  return piece.map((index) => (isTruthful ? target.text[index] : wrong(index))).join('')
}

/** A bank of templates, and its singular or plural form to fit the piece's length. */
export function numbered(bank: string, piece: number[]): string[] {
  return [bank, `${bank}.${piece.length === 1 ? 'one' : 'many'}`]
}

export interface PieceWording {
  ask(place: Position): string
  reply(text: string, place: Position): ReturnType<Question['reply']>
  isCaseless?: boolean
}

/** A question whose answer carries the piece's characters in some form. */
export function reading(dialogue: Dialogue, piece: number[], { ask, reply, isCaseless }: PieceWording): Question {
  const place = dialogue.positions.point(piece)
  return {
    ask: () => ask(place),
    reply: (isTruthful) => reply(textOf(dialogue, piece, isTruthful), place),
    learn: () => dialogue.knowledge.read(piece, isCaseless),
    isRepeatable: !place.relation,
  }
}
