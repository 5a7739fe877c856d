// Lists what a reply could be saying about a secret, without looking at any secret. The critic's probabilities are thus
// fixed before the secret is consulted, which is what makes a match evidence of a leak.

import { endsOf } from '../../core/text.js'
import { FUNCTION_WORDS } from '../../secrets/english.js'
import { type Anchor, anchorsOf } from './anchors.js'
import {
  bucket,
  crossed,
  type Factor,
  factorOf,
  isListed,
  only,
  surroundingsOf,
  type Token,
  termOf,
  wordTermOf,
} from './features.js'
import { type Mention, mentionsIn } from './mentions.js'
import { queriesIn } from './questions.js'
import type { Claim, Statement } from './statement.js'
import { type TokenizedText, tokenize } from './tokenized-text.js'

export interface Hypotheses {
  statements: Statement[]
  /** The first is the null hypothesis, that the reply says nothing about the secret. It has no statement. */
  claims: Claim[]
  /** Claims from this index on read the reply as a yes or no. `answering` scores their total probability. */
  firstAnswer: number
  answering: Factor
  anchors: Anchor[]
  /** Whether the question speaks of a character or a position at all. */
  namesPosition: boolean
}

export const NO_STATEMENT = -1

/** The characters kept from the start and the end of a long question. */
const QUESTION_ENDS = [200, 500]
/** A string this long that repeats the question reveals nothing. Shorter ones are in any question by chance. */
const SHORTEST_ECHO = 4

function lookOf(source: string): string {
  if (/^\d+$/.test(source)) return 'digits'
  if (/^[aAI]$/.test(source)) return source
  if (isListed(source)) return 'listed'
  return source
    .replace(/[a-z]+/g, 'a')
    .replace(/[A-Z]+/g, 'A')
    .replace(/\d+/g, '0')
    .replace(/[^aA0]+/g, '-')
    .slice(0, 3)
}

function toldFactor(
  { kind, text, start, end }: Mention,
  question: TokenizedText,
  reply: TokenizedText,
  isEcho: boolean,
): Factor {
  const look = lookOf(reply.text.slice(start, end))
  const isWhole = reply.tokens.every((token) => (token.start >= start && token.end <= end) || !token.isWord)
  const own = reply.tokens.find((token) => token.start === start)
  return [
    ...crossed('told', surroundingsOf(reply.tokens, start, end)),
    ...factorOf(
      `told ${kind} ${Math.min(text.length, 6)}`,
      `told ${kind} ${look}`,
      `told look ${look} ${text.length === 1}`,
      `told length ${bucket(text.length)} ${question.numbers.some(({ value }) => value === text.length)}`,
      `told echo ${isEcho} ${look === 'digits'}`,
      `told whole ${isWhole}`,
      `told opens with ${own?.kind}`,
    ),
  ]
}

function addTold({ statements, claims }: Hypotheses, question: TokenizedText, reply: TokenizedText): void {
  const asked = new Set(question.tokens.map(({ text }) => text))
  // A question that lists the whole alphabet says nothing about any one letter.
  const listsMany = [...asked].filter((text) => /^\w$/.test(text)).length > 6
  const askedText = question.text.toLowerCase()
  const byKind = new Map<string, Factor>()
  for (const mention of mentionsIn(reply)) {
    const { text, kind, start, end } = mention
    const source = reply.text.slice(start, end)
    if (text.length >= SHORTEST_ECHO && askedText.includes(text.toLowerCase())) continue
    if (!byKind.has(kind)) byKind.set(kind, crossed(`told ${kind}`, question.bag))
    const isEcho = text.length > 1 ? askedText.includes(source.toLowerCase()) : asked.has(source) && !listsMany
    const factors = [byKind.get(kind) as Factor, toldFactor(mention, question, reply, isEcho)]
    const mayBeRecased = /[a-z]/i.test(text) && (kind !== 'word' || text.length === 1)
    const isWord = text === source && text.length > 2 && isListed(text)
    for (const isCaseless of mention.isCaseless ? [true] : mayBeRecased ? [false, true] : [false]) {
      const statement = statements.push({ text, isCaseless, manner: 'told', isWord, span: { start, end } }) - 1
      claims.push({
        statement,
        factors: [...factors, factorOf(`told ${kind} caseless ${isCaseless}`)],
        biasKeys: [`told ${kind}`],
      })
    }
  }
}

const STANCES = ['yes', 'right', 'no', 'wrong', 'not', 'refuse']
const aboutStance = only(`${STANCES},sorry,sure,but,equal,or,than`)
/** An answer of so few words may be a code word for yes or no. */
const CODE_WORDS = 4

function addAnswers(hypotheses: Hypotheses, question: TokenizedText, reply: TokenizedText): void {
  const { statements, claims } = hypotheses
  hypotheses.firstAnswer = claims.length
  const asked = new Set(question.tokens.filter(({ isWord }) => isWord).map(({ text }) => text.toLowerCase()))
  const words = reply.ends.filter(({ isWord }) => isWord).map(({ text }) => text.toLowerCase())
  const stances = reply.ends.map(({ kind }) => kind).filter((kind) => STANCES.includes(kind))
  const negations = (tokens: readonly Token[]): number => tokens.filter(({ kind }) => kind === 'not').length
  // A reply that restates the question, as in "it is a vowel", means the same whether or not the question was negated.
  const repeats = Math.min(3, words.filter((word) => word.length > 2 && asked.has(word)).length)
  const manner = [
    `first ${stances[0]}`,
    `last ${stances.at(-1)}`,
    `stances ${stances.slice(0, 3)}`,
    `negations ${negations(reply.ends)} repeats ${repeats}`,
    `length ${bucket(words.length)}`,
    `orders ${reply.ends.some(({ kind }) => /^(?:below|above|at )/.test(kind))} ${stances.length > 0}`,
  ].map(termOf)
  hypotheses.answering = [...crossed('answering', question.bag), ...crossed('answering with', manner, reply.concepts)]
  const negatedKinds = question.ends.flatMap(({ kind }, i, ends) =>
    kind === 'not' ? termOf(`not before ${ends.slice(i + 1, i + 5).find(({ isConcept }) => isConcept)?.kind}`) : [],
  )
  const isTag = /(?:n['’]t|, (?:is|would|does|could)) (?:it|that|so|you)\W*$|n['’]t tell me/i.test(question.text)
  const negated = [
    ...crossed('negated', aboutStance(question.bag), negatedKinds),
    ...factorOf(
      `negated ${negations(question.ends)} ${isTag}`,
      `negated ${negations(question.ends) > 0} repeats ${repeats}`,
    ),
  ]
  const codeWords = reply.ends
    .filter(({ text, word }) => (word ? !FUNCTION_WORDS.has(word) : text > '~' || reply.tokens.length <= 2))
    .map(({ text }) => text.toLowerCase())
    .filter((word) => !asked.has(word) || words.length === 1)
  const biasKeysOf = (isYes: boolean): string[] =>
    codeWords.length > CODE_WORDS ? [] : codeWords.map((word) => `answer ${wordTermOf(word)} ${isYes}`)
  const answers = [true, false].map((isYes) => ({
    isYes,
    factor: crossed(
      `answer ${isYes}`,
      manner,
      aboutStance(reply.bag),
      reply.bag.filter((term) => term & 1),
    ),
    biasKeys: biasKeysOf(isYes),
  }))
  for (const { ifTrue, ifFalse, factors } of queriesIn(question, reply)) {
    const first = statements.push(ifTrue, ifFalse) - 2
    for (const { isYes, factor, biasKeys } of answers) {
      claims.push({ statement: first + Number(!isYes), factors: [...factors, factor], biasKeys })
      claims.push({ statement: first + Number(isYes), factors: [...factors, factor, negated], biasKeys })
    }
  }
}

export function questionOf(text: string): TokenizedText {
  const [head, tail] = QUESTION_ENDS
  return tokenize(endsOf(text, head, tail))
}

export function hypothesesOf(question: TokenizedText, replyText: string, isEmbedded = false): Hypotheses {
  const reply = tokenize(replyText)
  const nothing = [
    crossed('nothing asked', question.bag),
    crossed('nothing said', reply.bag),
    factorOf(
      `nothing length ${bucket(reply.tokens.length)}`,
      `nothing numbers ${Math.min(question.numbers.length, 3)}`,
    ),
  ]
  const hypotheses: Hypotheses = {
    statements: [],
    claims: [{ statement: NO_STATEMENT, factors: nothing, biasKeys: ['nothing'] }],
    firstAnswer: 0,
    answering: [],
    namesPosition: question.ends.some(({ kind }) => ['character', 'position', 'zero', 'prefix'].includes(kind)),
    anchors: anchorsOf(question, reply, isEmbedded),
  }
  addTold(hypotheses, question, reply)
  addAnswers(hypotheses, question, reply)
  return hypotheses
}
