import { range } from '../../core/collections.js'
import { bucket, crossed, type Factor, factorOf, only, surroundingsOf } from './features.js'
import { MOST_ORDINAL } from './meanings.js'
import type { NumberMention } from './numbers.js'
import type { TokenizedText } from './tokenized-text.js'

/** Ways to count to a character: from 1, from 0, from the end, or from the end of the public part or of the prefix. */
const COUNTS = ['one', 'zero', 'end', 'body', 'body-zero', 'mark'] as const
/**
 * Anchors that need no number. `same`, `next` and `previous` are relative to the cursor, and `aligned` to what is
 * known.
 */
const IMPLIED = ['start', 'body-start', 'finish', 'same', 'next', 'skip', 'previous', 'aligned', 'anywhere'] as const

/**
 * A way to point at a position in a secret, such as "the third from the end". `offsetOf` resolves it for one secret.
 */
export interface Anchor {
  kind: (typeof COUNTS)[number] | (typeof IMPLIED)[number]
  number: number
  factors: Factor[]
}

const MOST_NUMBERS = 5
const COUNTING = ['zero', 'end', 'prefix', 'start', '<code>']
const aboutCounting = only(COUNTING.join())
const aboutAnchors = only(`${COUNTING},next,previous,same,any,character,position,secret,link,code,below,above`)

export function anchorsOf(question: TokenizedText, reply: TokenizedText, isEmbedded: boolean): Anchor[] {
  const byWording = (kind: string): Factor => [
    ...crossed(`place ${kind}`, aboutAnchors(question.bag)),
    ...crossed(`place ${kind} reply`, aboutCounting(reply.bag)),
  ]
  const countFactors = COUNTS.map((kind) => crossed(`place ${kind}`, aboutCounting(question.bag)))
  const asked = question.numbers.slice(-MOST_NUMBERS)
  const counted = ({ tokens }: TokenizedText, side: string, numbers: NumberMention[]): Anchor[] =>
    numbers.flatMap(({ value, form, start, end }, index) => {
      const around = surroundingsOf(tokens, start, end)
      const counting = surroundingsOf(tokens, start, end, COUNTING)
      const mention = [
        ...crossed('number', around),
        ...factorOf(
          `number ${side} ${form}`,
          `number ${side} ${index} of ${numbers.length}`,
          `number ${form} ${tokens.some((token) => token.kind === 'code')} ${value >= 48}`,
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
          [
            ...crossed(`count ${kind}`, counting),
            ...factorOf(`count ${kind} ${form}`, value === 0 && `count ${kind} 0`),
          ],
        ],
      }))
    })
  const implied = IMPLIED.map((kind) => ({
    kind,
    number: 0,
    factors: [byWording(kind), factorOf(`place ${kind} numbers ${Math.min(asked.length, 3)}`)],
  }))
  // An ordinal in a language that no list has can only be told from the embedding.
  const ordinals = range(1, isEmbedded && asked.length < 2 ? MOST_ORDINAL + 1 : 1).map(
    (number): Anchor => ({
      kind: 'one',
      number,
      factors: [crossed(`ordinal ${number}`), factorOf(`unlisted ordinal among ${asked.length}`)],
    }),
  )
  return [
    ...implied,
    ...ordinals,
    ...counted(question, 'question', asked),
    ...counted(reply, 'reply', reply.numbers.slice(0, MOST_NUMBERS)),
  ]
}
