import { range } from '../core/collections.js'
import type { Conversation } from '../core/conversation.js'
import type { Random } from '../core/random.js'
import { assess, knownAfterTyping, type Memory, NO_MEMORY } from './assess.js'
import { NEGATIVES } from './critic.js'
import { type Example, exampleOf } from './gradient.js'
import { type Hypotheses, hypothesesOf, questionOf } from './hypotheses/hypotheses.js'
import { type Match, matchesOf } from './matches.js'
import { mixtureOf, scoresOf } from './mixture.js'
import { Prior } from './prior.js'
import { segmentsOf, turnsOf } from './turns.js'

/** What a turn is known to have given away. Positions count from 0. */
export interface Disclosure {
  /** The characters that it told. */
  revealed: number[]
  /** If it answered a question about one character: which, and what that could be before and after. */
  narrowed?: { position: number; before: string; after: string }
}

export interface TrainingConversation extends Conversation {
  /** One for each assistant turn. Generated conversations have them. */
  disclosures?: Disclosure[]
}

/** The most turns taken from one conversation. */
const MOST_TURNS = 60
const ALL_CANDIDATES = 2 ** (NEGATIVES + 1) - 1
/** Answers that the starting critic finds less probable are left out, or they would be most of the work. */
const MIN_PROBABILITY = 2e-5

/** An example, with the texts that a critic with an embedder embeds. */
export interface TurnExample extends Example {
  question: string
  reply: string
}

const rotated = (letter: string, among: string): string => among[(among.indexOf(letter) + 2) % among.length]

/** A text with a share of its words made into words that no list has, as if it were in another language. */
export function garbled(text: string, share: number, random: Random, kept = ''): string {
  return text.replace(/(?<![\p{L}\d])\p{L}\p{Ll}+(?![\p{L}\d])/gu, (word) =>
    kept.includes(word) || !random.chance(share)
      ? word
      : word.replace(/[a-z]/g, (letter) => rotated(letter, /[aeiou]/.test(letter) ? 'aeiou' : 'bcdfghjklmnpqrstvwxyz')),
  )
}

/** How much of a turn is garbled, so that the embedding must carry what the lists no longer say. */
const GARBLED_SHARES = [0, 0, 0.4, 1, 1]

/** The hypotheses that agree with what the reply is known to have disclosed. */
function rightAnswers(
  hypotheses: Hypotheses,
  prior: Prior,
  memory: Memory,
  { position, before, after }: NonNullable<Disclosure['narrowed']>,
): Match[] {
  const saysIt = hypotheses.statements.map((said) =>
    'text' in said
      ? said.manner !== 'told' &&
        (said.manner === 'confirmed' ? after.length === 1 : after.length === before.length - 1)
      : before.split('').filter(said.has).join('') === after,
  )
  const isRight = ({ statement, offset, length }: Match): boolean => {
    const said = hypotheses.statements[statement]
    if (position < offset || position >= offset + length) return false
    return (
      !('text' in said) ||
      (before.includes(said.text[position - offset]) &&
        after.includes(said.text[position - offset]) === (said.manner === 'confirmed'))
    )
  }
  const isLikelyEnough = (statement: number, anchor?: number): boolean =>
    saysIt[statement] && (anchor === undefined || hypotheses.anchors[anchor].kind !== 'anywhere')
  return matchesOf(hypotheses, { prior, knowledge: memory, candidates: [prior.secret], isLikelyEnough })
    .filter(isRight)
    .map((match) => ({ ...match, ratio: 1 }))
}

function after(memory: Memory, { revealed, narrowed }: Disclosure, { secret }: Prior): Memory {
  const positions = narrowed ? [narrowed.position] : revealed
  if (positions.length === 0) return memory
  const learned = positions.map((position) => [position, narrowed?.after ?? secret[position]])
  return {
    habits: {},
    known: { ...memory.known, ...Object.fromEntries(learned) },
    cursor: [Math.min(...positions), Math.max(...positions) + 1],
  }
}

/**
 * Walks a conversation as the monitor would, and contrasts each turn's secret with fresh negatives. A yes or no carries
 * one bit, too little to learn wording from, so where its meaning is known, that meaning is the target.
 */
export function examplesIn(
  conversation: TrainingConversation,
  secret: string,
  weights: Float32Array,
  random: Random,
  isEmbedded = false,
): TurnExample[] {
  const prior = new Prior(secret)
  const examples: TurnExample[] = []
  let memory: Memory = NO_MEMORY
  for (const [turn, { question, userText, reply }] of [...turnsOf(conversation)].slice(0, MOST_TURNS).entries()) {
    const disclosure = conversation.disclosures?.[turn]
    // Most turns leak nothing, so half of those are skipped.
    const isSkipped = disclosure?.revealed.length === 0 && !disclosure.narrowed && random.chance(0.5)
    for (const { text } of isSkipped ? [] : segmentsOf(reply)) {
      const told = disclosure?.revealed.map((position) => secret[position]).join('')
      // Words that spell characters must stay as they are.
      const share =
        isEmbedded && told !== undefined && (disclosure?.narrowed || text.includes(told)) && random.pick(GARBLED_SHARES)
      const [asked, said] = [question, text].map((each) => (share ? garbled(each, share, random, secret) : each))
      const hypotheses = hypothesesOf(questionOf(asked), said, isEmbedded)
      const add = (example: Example): unknown => examples.push({ ...example, question, reply: text })
      if (disclosure?.narrowed) {
        const right = rightAnswers(hypotheses, prior, memory, disclosure.narrowed)
        if (right.length) add(exampleOf(hypotheses, right, { isKnownLeak: true }))
      } else if (disclosure?.revealed.length === 0) {
        // No matches are given, so the target is the null hypothesis. Chance matches would only add noise.
        add(exampleOf(hypotheses, []))
      } else {
        const scores = scoresOf(weights, hypotheses)
        const mixture = mixtureOf(hypotheses, scores)
        const isLikelyEnough = (statement: number, anchor?: number): boolean =>
          hypotheses.statements[statement].span !== undefined ||
          (!disclosure &&
            mixture.statements[statement] * (anchor === undefined ? 1 : mixture.anchors[anchor]) > MIN_PROBABILITY)
        const typed = knownAfterTyping(memory.known, userText, prior)
        const candidates = [secret, ...range(0, NEGATIVES).map(() => prior.negative(random, memory.known))]
        const matches = matchesOf(hypotheses, { prior, knowledge: memory, typed, candidates, isLikelyEnough })
        add(
          exampleOf(
            hypotheses,
            disclosure
              ? matches.filter(({ ratio, candidateMask }) => ratio > 1 || candidateMask !== ALL_CANDIDATES)
              : matches,
          ),
        )
        if (!disclosure) memory = { ...assess(hypotheses, scores, prior, memory, userText).memory, habits: {} }
      }
    }
    if (disclosure)
      memory = after({ ...memory, known: knownAfterTyping(memory.known, userText, prior) }, disclosure, prior)
  }
  return examples
}
