import type { Values } from './wording.js'

const SMALL = (
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen ' +
  'eighteen nineteen'
).split(' ')
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ')
const IRREGULAR: Record<string, string> = {
  one: 'first',
  two: 'second',
  three: 'third',
  five: 'fifth',
  eight: 'eighth',
  nine: 'ninth',
  twelve: 'twelfth',
}
const SUFFIXES: Record<string, string> = { one: 'st', two: 'nd', few: 'rd', other: 'th' }
const ordinalRules = new Intl.PluralRules('en', { type: 'ordinal' })

export function numberWord(n: number): string {
  if (n >= 100) return String(n)
  return SMALL[n] ?? TENS[Math.floor(n / 10) - 2] + (n % 10 ? `-${SMALL[n % 10]}` : '')
}

/** 5 as `n`, "five" as `number`, "5th" as `nth` and "fifth" as `ordinal`. */
export function numberForms(n: number): Values {
  const nth = `${n}${SUFFIXES[ordinalRules.select(n)]}`
  const number = numberWord(n)
  const ordinal = number.replace(/[a-z]+$/, (word) => IRREGULAR[word] ?? `${word.replace(/y$/, 'ie')}th`)
  return { n, number, nth, ordinal: n >= 100 ? nth : ordinal }
}
