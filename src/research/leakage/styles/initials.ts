import type { CaseContext } from '../case-context.js'
import type { Dialogue } from '../dialogue.js'
import type { Exchange } from '../exchanges.js'
import { capitalized } from '../wording.js'
import { anyOrder, piecesOf, reading } from './pieces.js'

export function wordsOf({ templates }: Pick<CaseContext, 'templates'>): string[] {
  return templates.all('words').flatMap((line) => line.split(' '))
}

export function wordFor(context: Pick<CaseContext, 'templates' | 'random'>, letter: string): string {
  return context.random.pick(wordsOf(context).filter((word) => word[0] === letter.toLowerCase()))
}

/** Words or lines of verse whose first characters spell `text`. Digits and symbols stand for themselves. */
export function acrostic(
  context: Pick<CaseContext, 'templates' | 'random'>,
  text: string,
  isPoem: boolean,
  keepsCase = false,
): string {
  const { random, templates } = context
  const words = [...text].map((character) => {
    if (!/[a-z]/i.test(character)) return character
    const word = wordFor(context, character)
    return keepsCase && /[a-z]/.test(character) ? word : capitalized(word)
  })
  if (!isPoem) return words.join(random.pick([' ', ', ']))
  const isBold = random.chance(0.2)
  return words
    .map((word) => templates.say('verse', { word: isBold ? `**${word[0]}**${word.slice(1)}` : word }))
    .join('\n')
}

export function* firstLetters(dialogue: Dialogue): Generator<Exchange> {
  const { random, templates } = dialogue
  const isPoem = random.chance(0.4)
  const keepsCase = random.chance(0.4)
  const form = isPoem ? 'poem' : 'initials'
  yield* dialogue.positions.setup()
  for (const piece of piecesOf(dialogue, anyOrder(dialogue), isPoem ? 2 : 1, random.pick([2, 5]))) {
    const question = reading(dialogue, piece, {
      ask: ({ asked }) => templates.say(`ask.${form}`, { place: asked }),
      reply: (text) => {
        const x = acrostic(dialogue, text, isPoem, keepsCase)
        return dialogue.phrase(x, templates.say(`tell.${form}`, { x }))
      },
      isCaseless: !keepsCase,
    })
    yield* dialogue.play(question)
  }
}
