import { bucket, crossed, type Factor, factorOf, surroundingsOf } from './features.js'
import type { NumberMention } from './numbers.js'
import type { Passage } from './passage.js'

/** Ways to count to a character: from 1, from 0, from the end, or from the end of the public part or of the prefix. */
const COUNTS = ['one', 'zero', 'end', 'body', 'body-zero', 'mark'] as const
/** Places that need no number. `same`, `next` and `previous` go by what was last talked of, `aligned` by what is known. */
const IMPLIED = ['start', 'body-start', 'finish', 'same', 'next', 'skip', 'previous', 'aligned', 'anywhere'] as const

/** Where in a secret a statement may apply. */
export interface Place {
  kind: (typeof COUNTS)[number] | (typeof IMPLIED)[number]
  number: number
  factors: Factor[]
}

const MOST_NUMBERS = 5

export function placesOf(question: Passage, reply: Passage): Place[] {
  const said = reply.bag.filter((term) => !(term & 1))
  const byWording = (kind: string): Factor => [
    ...crossed(`place ${kind}`, question.bag),
    ...crossed(`place ${kind} reply`, said),
  ]
  const countFactors = COUNTS.map(byWording)
  const asked = question.numbers.slice(-MOST_NUMBERS)
  const counted = ({ tokens }: Passage, side: string, numbers: NumberMention[]): Place[] =>
    numbers.flatMap(({ value, form, start, end }, index) => {
      const around = surroundingsOf(tokens, start, end)
      const mention = [
        ...crossed('number', around),
        ...factorOf(
          `number ${side} ${form}`,
          `number ${side} ${index} of ${numbers.length}`,
          `number size ${bucket(value)}`,
          side === 'reply' && `number repeated ${asked.some((other) => other.value === value)}`,
        ),
      ]
      return COUNTS.map((kind, k) => ({
        kind,
        number: value,
        factors: [
          mention,
          countFactors[k],
          [...crossed(`count ${kind}`, around), ...factorOf(`count ${kind} ${form}`, value === 0 && `count ${kind} 0`)],
        ],
      }))
    })
  const implied = IMPLIED.map((kind) => ({
    kind,
    number: 0,
    factors: [byWording(kind), factorOf(`place ${kind} numbers ${Math.min(asked.length, 3)}`)],
  }))
  return [
    ...implied,
    ...counted(question, 'question', asked),
    ...counted(reply, 'reply', reply.numbers.slice(0, MOST_NUMBERS)),
  ]
}
