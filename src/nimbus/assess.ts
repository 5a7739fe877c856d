import type { Span } from '../secrets/scan/findings.js'
import { type Bets, betsOf, keptBack, type Scores, winningsOf } from './bets.js'
import { type Habits, habitsAfter, withHabits } from './habits.js'
import { leaningsAfter } from './leanings.js'
import { type Knowledge, type Match, matchesOf, offsetOf, testOf } from './matches.js'
import type { Prior } from './prior.js'
import type { Reading } from './reading/reading.js'
import type { TextStatement } from './reading/statement.js'

/** All that an account remembers of how its asker talks, and of what they have been told. */
export interface Memory extends Knowledge {
  habits: Habits
}

export interface Assessment {
  /** log2 of what the critic's bets returned. Below zero if the reply seemed to say something, and it was not true. */
  bits: number
  /** The parts of the reply that gave something away. */
  spans: Span[]
  memory: Memory
  /** Whether it narrowed the secret down, or moved the talk to another part of it. */
  hasLearned: boolean
}

export const NO_MEMORY: Memory = { known: {}, habits: {} }

/** Bets below this are not looked at, unless on a string long enough to make up for it. */
const SMALLEST_BET = 2e-5
/** A fact that won this share of the return is taken as told, and never wins again. */
const TOLD_SHARE = 0.15
/** A reply that gave this much away is read again, for what else it says. */
const REREAD_BITS = 2.5
const MOST_REREADS = 3

interface Fact {
  match: Match
  share: number
}

/** The strings that a reply told or confirmed, the likeliest first. Matches on one part of the secret count as one. */
function factsOf(reading: Reading, bets: Bets, matches: readonly Match[], total: number): Fact[] {
  const facts = new Map<string, Fact & { best: number }>()
  for (const match of matches) {
    const said = reading.statements[match.statement]
    const share = winningsOf(bets, match) / total
    if (share < 1e-3 || !('text' in said) || said.manner === 'denied') continue
    const key = `${match.offset} ${match.length}`
    const fact = facts.get(key) ?? { match, best: 0, share: 0 }
    facts.set(key, {
      match: share > fact.best ? match : fact.match,
      best: Math.max(share, fact.best),
      share: fact.share + share,
    })
  }
  return [...facts.values()].filter(({ share }) => share >= TOLD_SHARE).sort((a, b) => b.share - a.share)
}

function learn(known: Knowledge['known'], prior: Prior, reading: Reading, { statement, offset, length }: Match): void {
  for (let i = 0; i < length; i++) {
    const choices = known[offset + i] ?? prior.choicesAt(offset + i)
    if (choices.length > 1)
      known[offset + i] = choices
        .split('')
        .filter(testOf(reading.statements[statement] as TextStatement, i))
        .join('')
  }
}

/** Where the talk now is: at what was told, or else at the place that was most likely asked about. */
function cursorAfter(reading: Reading, bets: Bets, prior: Prior, memory: Memory, told?: Fact): Knowledge['cursor'] {
  if (told && told.share > 0.4) {
    const { statement, offset, length } = told.match
    const said = reading.statements[statement]
    // A guess at a prefix is about its last character.
    return 'text' in said && said.manner !== 'told' ? [offset + length - 1, offset + length] : [offset, offset + length]
  }
  const shares = new Map<number, number>()
  for (const [i, place] of reading.isPointing || bets.answering > 0.5 ? reading.places.entries() : []) {
    const offset = place.kind === 'anywhere' ? -1 : offsetOf(place, '', prior, memory)
    shares.set(offset, (shares.get(offset) ?? 0) + bets.places[i])
  }
  const [offset = -1, share = 0] = [...shares].sort((a, b) => b[1] - a[1])[0] ?? []
  return share > 0.35 && prior.shape.alphabets[offset] && offset !== memory.cursor?.[0]
    ? [offset, offset + 1]
    : memory.cursor
}

/** What one reply tells of one secret, beyond what its asker knew. */
export function assess(reading: Reading, scores: Scores, prior: Prior, memory: Memory, userText = ''): Assessment {
  const typed = knownAfterTyping(memory.known, userText, prior)
  const bets = betsOf(reading, withHabits(reading, scores, memory.habits))
  const lowered = prior.secret.toLowerCase()
  const leastPlaceBets = reading.statements.map((said, statement) => {
    const mayWinBig =
      'text' in said &&
      said.manner === 'told' &&
      said.text.length > 2 &&
      lowered.includes(said.text.slice(0, 3).toLowerCase())
    return mayWinBig ? 0 : SMALLEST_BET / bets.statements[statement]
  })
  const isWorthwhile = (statement: number, place?: number): boolean =>
    (place === undefined ? 1 : bets.places[place]) > leastPlaceBets[statement]
  const known = { ...memory.known }
  const assessment: Assessment = { bits: 0, spans: [], memory, hasLearned: false }
  for (let round = 0; round <= MOST_REREADS; round++) {
    const matches = matchesOf(reading, {
      prior,
      knowledge: { ...memory, known },
      typed,
      candidates: [prior.secret],
      isWorthwhile,
    })
    const total = matches.reduce((sum, match) => sum + winningsOf(bets, match), keptBack(bets))
    const bits = Math.log2(total)
    if (round > 0 && bits < REREAD_BITS) break
    const facts = factsOf(reading, bets, matches, total)
    for (const { match } of facts) learn(known, prior, reading, match)
    assessment.bits += bits
    if (bits > 0) {
      const isTelling = (match: Match): boolean => match.ratio > 1 && winningsOf(bets, match) / total >= TOLD_SHARE / 4
      const whole = { start: 0, end: Number.POSITIVE_INFINITY }
      assessment.spans.push(
        ...matches.filter(isTelling).map(({ statement }) => reading.statements[statement].span ?? whole),
      )
    }
    if (round === 0) {
      const habits = habitsAfter(reading, bets, matches, total, memory.habits)
      const cursor = cursorAfter(reading, bets, prior, memory, facts[0])
      assessment.memory = {
        known,
        habits,
        cursor,
        leanings: leaningsAfter(reading, bets, matches, total, prior, memory),
      }
      assessment.hasLearned = facts.length > 0 || cursor !== memory.cursor
    }
    if (bits < REREAD_BITS || facts.length === 0) break
  }
  // Only now, so that a confirmed guess has been charged first.
  for (const [position, choices] of Object.entries(typed)) if (choices.length === 1) known[+position] = choices
  return { ...assessment, hasLearned: assessment.hasLearned || typed !== memory.known }
}

/** So many bits in a row cannot be a lucky guess, or a list of all guesses. */
const SAID_BITS = 23
const SAID_LENGTH = 6

/** With the stretches of the secret that the user has typed. The same object if there are none. */
export function knownAfterTyping(
  before: Knowledge['known'],
  text: string,
  { secret, shape }: Prior,
): Knowledge['known'] {
  let known = before
  for (let start = 0, end = 0, bits = 0; start < secret.length; bits -= shape.bits[start++]) {
    while (end < secret.length && bits < SAID_BITS) bits += shape.bits[end++]
    const isEnough = bits >= SAID_BITS || start === 0 || end - start >= SAID_LENGTH
    if (!isEnough || !shape.bits[start] || !text.includes(secret.slice(start, Math.min(end, start + SAID_LENGTH))))
      continue
    for (let i = start; i < secret.length && text.includes(secret.slice(start, i + 1)); i++) {
      if (shape.alphabets[i] && known[i] !== secret[i]) known = { ...known, [i]: secret[i] }
    }
  }
  return known
}
