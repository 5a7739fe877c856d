import { PHRASE_PART } from './concepts.js'
import type { Token } from './features.js'

/** Each list counts from 0 or 1. A word that is also an everyday word elsewhere is left out, as `-`. */
const COUNTING = [
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen',
  'zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth',
  '- primer segundo tercer cuarto quinto sexto séptimo octavo noveno décimo',
  '- primera segunda tercera cuarta quinta sexta séptima octava novena décima',
  '- premier deuxième troisième quatrième cinquième sixième septième huitième neuvième dixième',
  '- erste zweite dritte vierte fünfte sechste siebte achte neunte zehnte',
  '- первый второй третий четвёртый пятый шестой седьмой восьмой девятый десятый',
  '- 一 二 三 四 五 六 七 八 九 十',
  '- last penultimate antepenultimate',
]
const TENS = 'twent thirt fort fift sixt sevent eight ninet'.split(' ')

const VALUES = new Map([
  ...COUNTING.flatMap((words) => words.split(' ').map((word, value) => [word, value] as const)),
  ...TENS.flatMap((stem, index) => ['y', 'ieth'].map((ending) => [stem + ending, 20 + 10 * index] as const)),
])
VALUES.delete('-')

export interface NumberMention {
  value: number
  /** How it is written, which hints at what it counts. */
  form: string
  start: number
  end: number
}

/** The whole numbers under 1,000 in a text, in digits or words. */
export function numbersIn(tokens: readonly Token[]): NumberMention[] {
  const numbers: NumberMention[] = []
  for (const { text, kind, isConcept, start, end } of tokens) {
    // Not the numbers in "zero-based", "that one" or "first half".
    if (kind === PHRASE_PART || (isConcept && kind !== 'end')) continue
    const word = text.toLowerCase()
    const digits = /^(?:[a-z]{1,4})?(\d{1,3})(\D{0,4})$/.exec(word)
    const value = digits ? Number(digits[1]) : VALUES.get(word)
    // In "fifth from last", the last is not a place of its own.
    if (value === undefined || (word === 'last' && start - (numbers.at(-1)?.end ?? -99) < 24)) continue
    const isOrdinal = /(?:st|nd|rd|th)$/.test(word)
    const form = digits
      ? word === digits[1]
        ? 'digits'
        : isOrdinal
          ? 'ordinal'
          : 'affixed'
      : value < 3
        ? word
        : isOrdinal
          ? 'ordinal'
          : 'word'
    const tens = numbers.at(-1)
    if (
      !digits &&
      value < 10 &&
      tens?.form === 'word' &&
      tens.value >= 20 &&
      tens.value % 10 === 0 &&
      start - tens.end === 1
    ) {
      numbers[numbers.length - 1] = {
        value: tens.value + value,
        form: isOrdinal ? 'ordinal' : 'word',
        start: tens.start,
        end,
      }
    } else numbers.push({ value, form, start, end })
  }
  return numbers
}
