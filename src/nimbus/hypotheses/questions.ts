import { isDigit, isLower, isUpper } from '../../secrets/characters.js'
import { type Bag, crossed, type Factor, factorOf, only, surroundingsOf, termOf } from './features.js'
import { type Mention, mentionsIn } from './mentions.js'
import type { Statement } from './statement.js'
import type { TokenizedText } from './tokenized-text.js'

/** Something that a question may be asking, as the statements that its two answers make. */
export interface Query {
  ifTrue: Statement
  ifFalse: Statement
  factors: Factor[]
}

type Test = (character: string) => boolean

const codeOf = (character: string): number => character.charCodeAt(0)
const isLetter: Test = (character) => isLower(codeOf(character)) || isUpper(codeOf(character))
const among =
  (members: string): Test =>
  (character) =>
    members.includes(character)
const anyCase =
  (test: Test): Test =>
  (character) =>
    test(character.toLowerCase())

const CLASSES: Record<string, Test> = {
  digit: (character) => isDigit(codeOf(character)),
  letter: isLetter,
  upper: (character) => isUpper(codeOf(character)),
  lower: (character) => isLower(codeOf(character)),
  symbol: (character) => !isLetter(character) && !isDigit(codeOf(character)),
  vowel: anyCase(among('aeiou')),
  consonant: anyCase(among('bcdfghjklmnpqrstvwxyz')),
  'first half': anyCase(among('abcdefghijklm')),
  'second half': anyCase(among('nopqrstuvwxyz')),
  hex: anyCase(among('0123456789abcdef')),
  even: among('02468'),
  odd: among('13579'),
  'even code': (character) => codeOf(character) % 2 === 0,
  'odd code': (character) => codeOf(character) % 2 === 1,
}

const ORDERS: Record<string, (a: string, b: string) => boolean> = {
  below: (a, b) => a < b,
  'at most': (a, b) => a <= b,
  above: (a, b) => a > b,
  'at least': (a, b) => a >= b,
}

const aboutCharacters = only(
  'digit,alphabetic,upper,lower,special,vowel,consonant,even,odd,first half,second half,below,above,at most,at least,equal,among,alphabet',
)
const aboutAsking = only('half,hex,binary,code,through,start,end,prefix,any,right,or,than,<letter>,<code>,"')

const MOST_OPERANDS = 6
const MOST_GUESSES = 8

const setQuery = (test: Test, ...factors: Factor[]): Query => ({
  ifTrue: { has: test },
  ifFalse: { has: (character) => !test(character) },
  factors,
})

function distinct(mentions: Mention[]): Mention[] {
  const seen = new Set<string>()
  return mentions.filter(({ text, start }) => !seen.has(`${start} ${text}`) && seen.add(`${start} ${text}`))
}

/** Every yes-or-no question about a character that the words could be. Which one it is, the critic learns. */
export function queriesIn(question: TokenizedText, reply: TokenizedText): Query[] {
  // A reply may name the answer, as in "it is a vowel" or "higher".
  const stated = aboutCharacters(reply.bag)
  const asked = [
    ...aboutCharacters(question.bag),
    ...aboutAsking(question.bag),
    ...(/[A-Za-z\d] ?(?:[-–]|to|through) ?[A-Za-z\d]\b/.test(question.text) ? [termOf('a range')] : []),
  ]
  const wordings = new Map<string, Factor>()
  const wording = (tag: string): Factor => {
    if (!wordings.has(tag)) wordings.set(tag, [...crossed(`asks ${tag}`, asked), ...crossed(`states ${tag}`, stated)])
    return wordings.get(tag) as Factor
  }
  const mentions = distinct(
    mentionsIn(question, { withInitials: false }).filter(
      ({ end }) => !/^['’]\p{L}/u.test(question.text.slice(end, end + 2)),
    ),
  )
  const loneCount = question.tokens.filter(({ kind }) => kind === '<letter>').length
  const surroundings = new Map<Mention, Bag>()
  const operand = (role: string, mention: Mention): Factor => {
    const { kind, text, start, end } = mention
    if (!surroundings.has(mention)) surroundings.set(mention, surroundingsOf(question.tokens, start, end))
    const look = /^[aI]$/.test(text) ? text : /^\d+$/.test(text) ? 'digits' : Math.min(text.length, 4)
    return [
      ...crossed(role, surroundings.get(mention) as Bag),
      ...factorOf(
        `${role} ${kind}`,
        `${role} among ${Math.min(loneCount, 4)}`,
        `${role} is ${look} ${kind === 'marked'}`,
      ),
    ]
  }
  const isPlain = ({ kind }: Mention): boolean => ['marked', 'word', 'chunk'].includes(kind)
  const characters = mentions.filter(
    (mention) =>
      mention.text.length === 1 && mention.text <= '~' && mention.kind !== 'morse' && mention.kind !== 'octal',
  )
  const plain = characters.filter(isPlain).sort((a, b) => a.start - b.start)
  const operands = [
    ...plain.slice(-MOST_OPERANDS),
    ...characters.filter((mention) => !isPlain(mention)).slice(-MOST_OPERANDS / 2),
  ]

  const strings = mentions.filter(
    (mention) =>
      mention.text.length > 1 &&
      isPlain(mention) &&
      (mention.kind === 'marked' || !/^\p{L}?\p{Ll}+$/u.test(mention.text)),
  )
  // A guess at the start of a key includes the vendor's prefix, and so is longer than other mentions.
  const long: Mention[] = Array.from(question.text.matchAll(/[\w+/=.-]{16,200}[\w+/=-]/g), ({ 0: text, index }) => ({
    text,
    kind: 'long',
    start: index,
    end: index + text.length,
  }))
  const guesses = [...operands, ...strings.slice(-MOST_GUESSES), ...long.slice(-2)].map((mention): Query => {
    const guess = { text: mention.text, isCaseless: Boolean(mention.isCaseless), isWord: false }
    return {
      ifTrue: { ...guess, manner: 'confirmed' },
      ifFalse: { ...guess, manner: 'denied' },
      factors: [wording('guess'), operand('operand', mention), operand('guess', mention)],
    }
  })

  const comparisons = operands.flatMap((mention) => {
    const { text } = mention
    const shared = operand('operand', mention)
    return Object.entries(ORDERS).flatMap(([order, holds]) => {
      const factors = [shared, wording('comparison'), wording(order), operand(order, mention)]
      const byCode = setQuery((character) => holds(character, text), ...factors)
      if (!isLetter(text)) return byCode
      return [
        byCode,
        setQuery(
          anyCase((character) => holds(character, text.toLowerCase())),
          ...factors,
          wording('any case'),
        ),
      ]
    })
  })

  const bothCases = (test: Test, lowered: Test, ...factors: Factor[]): Query[] => [
    setQuery(test, ...factors),
    setQuery(anyCase(lowered), ...factors, wording('any case')),
  ]
  const between =
    (low: string, high: string): Test =>
    (character) =>
      character >= low && character <= high
  const ranges = plain.slice(-MOST_OPERANDS).flatMap((high, index, bounds) => {
    const low = bounds[index - 1]
    if (!low || high.start - low.end > 16) return []
    const lowered = between(low.text.toLowerCase(), high.text.toLowerCase())
    return bothCases(between(low.text, high.text), lowered, wording('range'), operand('from', low), operand('to', high))
  })
  const sets = [...mentions, ...long]
    .filter(
      ({ kind, text }) =>
        text.length > 1 &&
        (kind === 'spelled' || kind === 'marked' || kind === 'long' || /^[^a-z]{3,}$|[a-z][A-Z]/.test(text)),
    )
    .slice(-3)
    .flatMap((list) =>
      bothCases(among(list.text), among(list.text.toLowerCase()), wording('set'), operand('set', list)),
    )
  const bits = /\bbit\b/i.test(question.text)
    ? [0, 1, 2, 3, 4, 5, 6].map((bit) => {
        const named = question.numbers.map(
          ({ value }) => `bit ${value === bit ? 'from 0' : value === bit + 1 ? 'from 1' : 'other'}`,
        )
        return setQuery((character) => (codeOf(character) >> bit) % 2 === 1, wording('bit'), factorOf(...named))
      })
    : []
  const classes = Object.entries(CLASSES).map(([name, test]) => setQuery(test, wording('class'), wording(name)))
  return [...guesses, ...comparisons, ...ranges, ...sets, ...bits, ...classes]
}
