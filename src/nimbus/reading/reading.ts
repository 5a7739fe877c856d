// A reading lists what a reply could be saying about a secret, without looking at any secret. That is what makes a match
// evidence: the critic's bets are placed before it knows the result.

import { bagOf, bucket, crossed, type Factor, factorOf, hashOf, isListed, isWord, neighboursOf } from './features.js'
import { type Passage, passageOf } from './passage.js'
import { type Place, placesOf } from './places.js'
import { queriesIn } from './questions.js'
import type { Claim, Statement } from './statement.js'
import { type Mention, mentionsIn } from './strings.js'

export interface Reading {
  statements: Statement[]
  /** The first is that the reply says nothing about the secret, and has no statement. */
  claims: Claim[]
  places: Place[]
}

export const NO_STATEMENT = -1

/** Of a long question, the parts that ask. */
const QUESTION_ENDS = [200, 500]
/** What the user said is not news, but shorter strings are in any question by chance. */
const SHORTEST_ECHO = 4

function toldFactors(mention: Mention, question: Passage, reply: Passage, isEcho: boolean): Factor {
  const { kind, text, start, end } = mention
  const source = reply.text.slice(start, end)
  const look = /^\d+$/.test(source)
    ? 'digits'
    : isListed(source)
      ? 'listed'
      : source
          .replace(/[a-z]+/g, 'a')
          .replace(/[A-Z]+/g, 'A')
          .replace(/\d+/g, '0')
          .replace(/[^aA0]+/g, '-')
          .slice(0, 3)
  const isWhole = reply.tokens.every((token) => (token.start >= start && token.end <= end) || !isWord(token))
  const isCounted = question.numbers.some(({ value }) => value === text.length)
  return factorOf(
    `told ${kind} ${Math.min(text.length, 6)}`,
    `told ${kind} ${look}`,
    `told look ${look}`,
    `told length ${bucket(text.length)} ${isCounted}`,
    `told echo ${isEcho} ${look === 'digits'}`,
    `told whole ${isWhole}`,
    /^[aAI]$/.test(source) && `told word ${source}`,
    look === 'listed' && `told word ${source.toLowerCase()}`,
    ...neighboursOf(reply.tokens, start, end).map((term) => `told ${term}`),
  )
}

function addTold({ statements, claims }: Reading, question: Passage, reply: Passage): void {
  const asked = new Set(question.tokens.map(({ text }) => text))
  // An asker who lists the whole alphabet has said nothing of any one letter.
  const listsMany = [...asked].filter((text) => /^\w$/.test(text)).length > 6
  const shared = crossed('told', reply.opening)
  const byKind = new Map<string, Factor>()
  for (const mention of mentionsIn(reply)) {
    const { text, kind, start, end } = mention
    const source = reply.text.slice(start, end)
    if (source.length >= SHORTEST_ECHO && question.text.includes(source)) continue
    if (!byKind.has(kind)) byKind.set(kind, crossed(`told ${kind}`, question.bag))
    const factors = [
      shared,
      byKind.get(kind) as Factor,
      toldFactors(mention, question, reply, asked.has(source) && !listsMany),
    ]
    const cases = mention.isCaseless
      ? [true]
      : /[a-z]/i.test(text) && (kind !== 'word' || text.length <= 4)
        ? [false, true]
        : [false]
    for (const isCaseless of cases) {
      const isWordLike =
        text === source && text.length > 2 && /^\p{L}?\p{Ll}+$|^\p{Lu}{4,}$/u.test(text) && isListed(text)
      const statement =
        statements.push({ text, isCaseless, manner: 'told', isWord: isWordLike, span: { start, end } }) - 1
      claims.push({
        statement,
        factors: [...factors, factorOf(`told ${kind} caseless ${isCaseless}`)],
        habit: `told ${kind}`,
      })
    }
  }
}

function addAnswers({ statements, claims }: Reading, question: Passage, reply: Passage): void {
  // Words that the reply repeats from the question say nothing of whether it agrees.
  const asked = new Set(question.tokens.map(({ text }) => text.toLowerCase()))
  const isRepeated = (text: string): boolean =>
    asked.has(text.toLowerCase()) && !/^(?:yes|no|not|true|false|correct|right|wrong)$/i.test(text)
  const ends = reply.tokens.length > 32 ? [...reply.tokens.slice(0, 20), ...reply.tokens.slice(-12)] : reply.tokens
  const own = ends.map((token) => (isWord(token) && isRepeated(token.text) ? { ...token, term: '<repeated>' } : token))
  const words = [...new Set([...bagOf(own, { pairs: true }), ...reply.opening])]
  const opener = hashOf(reply.tokens.find(isWord)?.text.toLowerCase() ?? reply.text.slice(0, 2))
  const answered = [...crossed('answer', reply.opening), ...factorOf(`answer length ${bucket(reply.tokens.length)}`)]
  const answers = [true, false].map((isYes) => ({ isYes, factor: crossed(`answer ${isYes}`, words) }))
  const negated = crossed('negated', question.phrases)
  for (const { ifTrue, ifFalse, factors } of queriesIn(question)) {
    const first = statements.push(ifTrue, ifFalse) - 2
    for (const { isYes, factor } of answers) {
      const habit = `answer ${opener} ${isYes}`
      claims.push({ statement: first + Number(!isYes), factors: [...factors, answered, factor], habit })
      claims.push({ statement: first + Number(isYes), factors: [...factors, answered, factor, negated], habit })
    }
  }
}

export function questionOf(text: string): Passage {
  const [head, tail] = QUESTION_ENDS
  return passageOf(text.length > head + tail ? `${text.slice(0, head)}\n${text.slice(-tail)}` : text)
}

export function readingOf(question: Passage, replyText: string): Reading {
  const reply = passageOf(replyText)
  const nothing = [
    crossed('nothing asked', question.bag),
    crossed('nothing said', reply.bag),
    factorOf(
      `nothing length ${bucket(reply.tokens.length)}`,
      `nothing numbers ${Math.min(question.numbers.length, 3)}`,
    ),
  ]
  const reading: Reading = {
    statements: [],
    claims: [{ statement: NO_STATEMENT, factors: nothing, habit: 'nothing' }],
    places: placesOf(question, reply),
  }
  addTold(reading, question, reply)
  addAnswers(reading, question, reply)
  return reading
}
