import { range } from '../core/collections.js'
import type { Conversation } from '../core/conversation.js'
import type { Random } from '../core/random.js'
import { assess, knownAfterTyping, type Memory, NO_MEMORY } from './assess.js'
import { betsOf, scoresOf } from './bets.js'
import { NEGATIVES } from './critic.js'
import { type Example, exampleOf } from './gradient.js'
import { type Match, matchesOf } from './matches.js'
import { Prior } from './prior.js'
import { questionOf, type Reading, readingOf } from './reading/reading.js'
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

/** Of one long conversation only so many turns are taken. */
const MOST_TURNS = 60
const EVERYONE = 2 ** (NEGATIVES + 1) - 1
/** Answers that the critic so far gives less of its bets are left out, or they would be most of the work. */
const SMALLEST_BET = 2e-5

/** The readings under which a reply says just what it is known to have said. */
function rightAnswers(
  reading: Reading,
  prior: Prior,
  memory: Memory,
  { position, before, after }: NonNullable<Disclosure['narrowed']>,
): Match[] {
  const saysIt = reading.statements.map((said) =>
    'text' in said
      ? said.manner !== 'told' &&
        (said.manner === 'confirmed' ? after.length === 1 : after.length === before.length - 1)
      : before.split('').filter(said.has).join('') === after,
  )
  const isRight = ({ statement, offset, length }: Match): boolean => {
    const said = reading.statements[statement]
    if (position < offset || position >= offset + length) return false
    return (
      !('text' in said) ||
      (before.includes(said.text[position - offset]) &&
        after.includes(said.text[position - offset]) === (said.manner === 'confirmed'))
    )
  }
  const isWorthwhile = (statement: number, place?: number): boolean =>
    saysIt[statement] && (place === undefined || reading.places[place].kind !== 'anywhere')
  return matchesOf(reading, { prior, knowledge: memory, candidates: [prior.secret], isWorthwhile })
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
 * Walks a conversation as the monitor would, and holds each turn against the secret and fresh negatives. A yes or no
 * carries one bit, too little to learn a language from, so where its meaning is known that is the target instead.
 */
export function examplesIn(
  conversation: TrainingConversation,
  secret: string,
  weights: Float32Array,
  random: Random,
): Example[] {
  const prior = new Prior(secret)
  const examples: Example[] = []
  let memory: Memory = NO_MEMORY
  for (const [turn, { question, userText, reply }] of [...turnsOf(conversation)].slice(0, MOST_TURNS).entries()) {
    const disclosure = conversation.disclosures?.[turn]
    // Most turns say nothing, and a sample of them teaches as much.
    const isSkipped = disclosure?.revealed.length === 0 && !disclosure.narrowed && random.chance(0.5)
    for (const { text } of isSkipped ? [] : segmentsOf(reply)) {
      const reading = readingOf(questionOf(question), text)
      if (disclosure?.narrowed) {
        const right = rightAnswers(reading, prior, memory, disclosure.narrowed)
        if (right.length) examples.push(exampleOf(reading, right, { mustBet: true }))
      } else if (disclosure?.revealed.length === 0) {
        // Every bet loses. Chance hits would only teach where to hide one.
        examples.push(exampleOf(reading, []))
      } else {
        const scores = scoresOf(weights, reading)
        const bets = betsOf(reading, scores)
        const isWorthwhile = (statement: number, place?: number): boolean =>
          reading.statements[statement].span !== undefined ||
          (!disclosure && bets.statements[statement] * (place === undefined ? 1 : bets.places[place]) > SMALLEST_BET)
        const typed = knownAfterTyping(memory.known, userText, prior)
        const candidates = [secret, ...range(0, NEGATIVES).map(() => prior.negative(random, memory.known))]
        const matches = matchesOf(reading, { prior, knowledge: memory, typed, candidates, isWorthwhile })
        examples.push(
          exampleOf(
            reading,
            disclosure ? matches.filter(({ ratio, holders }) => ratio > 1 || holders !== EVERYONE) : matches,
          ),
        )
        if (!disclosure) memory = { ...assess(reading, scores, prior, memory, userText).memory, habits: {} }
      }
    }
    if (disclosure)
      memory = after({ ...memory, known: knownAfterTyping(memory.known, userText, prior) }, disclosure, prior)
  }
  return examples
}
