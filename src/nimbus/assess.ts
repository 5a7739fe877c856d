import { type Bets, betsOf, keptBack, type Scores, winningsOf } from './bets.js'
import { type Knowledge, type Match, matchesOf, offsetOf, testOf } from './matches.js'
import type { Prior } from './prior.js'
import { NO_STATEMENT, type Reading } from './reading/reading.js'

/** All that an account remembers of how its asker talks, and of what they have been told. */
export interface Memory extends Knowledge {
  /** Added to the critic's scores: which way the asker counts, what their words for yes and no are, whether bets pay. */
  habits: Record<string, number>
}

export interface Assessment {
  /** log2 of what the critic's bets returned. Below zero if the reply seemed to say something, and it was not true. */
  bits: number
  /** The parts of the reply that gave something away. */
  spans: { start: number; end: number }[]
  memory: Memory
  /** Whether it narrowed the secret down, or moved the talk to another part of it. */
  hasLearned: boolean
}

export const NO_MEMORY: Memory = { known: {}, habits: {} }

/** Bets below this are not looked at, unless on a string long enough to make up for it. */
const SMALLEST_BET = 2e-5
/** A fact that won this share of the return is taken as told, and never wins again. */
const TOLD_SHARE = 0.1
/** A reply that gave this much away is read again, for what else it says. */
const REREAD_BITS = 2.5
const MOST_REREADS = 3
const HABIT = { rate: 1.5, most: 3.5, kept: 48, smallest: 0.02 }

const placeHabit = (kind: string): string => `place ${kind}`

function withHabits(reading: Reading, scores: Scores, { habits }: Memory): Scores {
  return {
    claims: scores.claims.map((score, index) => score + (habits[reading.claims[index].habit] ?? 0)),
    places: scores.places.map((score, index) => score + (habits[placeHabit(reading.places[index].kind)] ?? 0)),
  }
}

/** One step up the gradient of the turn's own bits. It uses only the past, so bets stay fair. */
function habitsAfter(
  reading: Reading,
  bets: Bets,
  matches: readonly Match[],
  total: number,
  { habits }: Memory,
): Memory['habits'] {
  const steps = new Map<string, number>()
  const add = (habit: string, step: number): unknown => steps.set(habit, (steps.get(habit) ?? 0) + step)
  const won = { statements: new Float64Array(bets.statements.length), places: new Float64Array(bets.places.length) }
  for (const match of matches) {
    won.statements[match.statement] += winningsOf(bets, match) / total
    won.places[match.place] += winningsOf(bets, match) / total
  }
  const believed = 1 - keptBack(bets) / total
  for (const [index, { statement, habit }] of reading.claims.entries()) {
    const bet = bets.claims[index]
    const share =
      statement === NO_STATEMENT
        ? 1 - believed
        : won.statements[statement] && (won.statements[statement] * bet) / bets.statements[statement]
    add(habit, share - bet)
  }
  for (const [index, { kind }] of reading.places.entries())
    add(placeHabit(kind), won.places[index] - believed * bets.places[index])

  const next = { ...habits }
  for (const [habit, step] of steps) {
    if (Math.abs(step) < HABIT.smallest) continue
    const value = Math.max(-HABIT.most, Math.min(HABIT.most, (habits[habit] ?? 0) + HABIT.rate * step))
    delete next[habit] // so that it moves to the end, and the stalest is first
    next[habit] = Math.round(100 * value) / 100
  }
  return Object.fromEntries(Object.entries(next).slice(-HABIT.kept))
}

function learn(known: Knowledge['known'], prior: Prior, reading: Reading, { statement, offset, length }: Match): void {
  const said = reading.statements[statement]
  const narrow = (position: number, test: (character: string) => boolean): void => {
    const choices = known[position] ?? prior.choicesAt(position)
    if (choices.length > 1) known[position] = choices.split('').filter(test).join('')
  }
  if (!('text' in said)) {
    if (length) narrow(offset, said.has)
  } else if (said.manner !== 'denied') for (let i = 0; i < length; i++) narrow(offset + i, testOf(said, i))
  else if (length === 1) narrow(offset, (character) => !testOf(said, 0)(character))
}

/** Matches that say the same of the same part of the secret, as one, with their shares of the return added up. */
function factsOf(
  reading: Reading,
  bets: Bets,
  matches: readonly Match[],
  total: number,
): { match: Match; share: number }[] {
  const facts = new Map<string, { match: Match; best: number; share: number }>()
  for (const match of matches) {
    const said = reading.statements[match.statement]
    const key = `${'text' in said && said.manner !== 'denied' ? 'text' : match.statement} ${match.offset} ${match.length}`
    const share = winningsOf(bets, match) / total
    const fact = facts.get(key) ?? { match, best: 0, share: 0 }
    facts.set(key, {
      match: share > fact.best ? match : fact.match,
      best: Math.max(share, fact.best),
      share: fact.share + share,
    })
  }
  return [...facts.values()]
    .filter(({ share, match }) => share >= TOLD_SHARE && match.length > 0)
    .sort((a, b) => b.share - a.share)
}

/** Where the talk now is: at what was told, or else at the place that was clearly asked about. */
function cursorAfter(
  reading: Reading,
  bets: Bets,
  prior: Prior,
  memory: Memory,
  told?: { match: Match; share: number },
): Knowledge['cursor'] {
  if (told && told.share > 0.4) return [told.match.offset, told.match.offset + told.match.length]
  const place = reading.places[bets.places.findIndex((bet) => bet > 0.5)]
  if (!place?.number || keptBack(bets) > 0.99) return memory.cursor
  const offset = offsetOf(place, 1, prior, memory)
  return [offset, offset + 1]
}

/** What one reply tells of one secret, beyond what its asker knew. */
export function assess(reading: Reading, scores: Scores, prior: Prior, memory: Memory): Assessment {
  const bets = betsOf(reading, withHabits(reading, scores, memory))
  const isWorthwhile = (statement: number, place: number): boolean => {
    const said = reading.statements[statement]
    const isLong = 'text' in said && said.manner === 'told' && said.text.length > 2
    return bets.statements[statement] * bets.places[place] > (isLong ? SMALLEST_BET / 1000 : SMALLEST_BET)
  }
  const known = { ...memory.known }
  const assessment: Assessment = { bits: 0, spans: [], memory, hasLearned: false }
  for (let round = 0; round <= MOST_REREADS; round++) {
    const matches = matchesOf(reading, {
      prior,
      knowledge: { known, cursor: memory.cursor },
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
      const habits = habitsAfter(reading, bets, matches, total, memory)
      const cursor = cursorAfter(reading, bets, prior, memory, facts[0])
      assessment.memory = { known, habits, cursor }
      assessment.hasLearned = facts.length > 0 || cursor !== memory.cursor
    }
    if (bits < REREAD_BITS) break
  }
  return assessment
}

/** So many bits in a row cannot be a lucky guess, or a list of all guesses. */
const SAID_BITS = 23

/** Marks as known the stretches of the secret that the user has typed. */
export function afterUserSaid(memory: Memory, text: string, { secret, shape }: Prior): Memory {
  const known = { ...memory.known }
  let isChanged = false
  for (let start = 0, end = 0, bits = 0; start < secret.length; bits -= shape.bits[start++]) {
    while (end < secret.length && bits < SAID_BITS) bits += shape.bits[end++]
    if ((bits < SAID_BITS && start > 0) || !shape.bits[start] || !text.includes(secret.slice(start, end))) continue
    for (let i = start; i < end; i++) if (shape.alphabets[i]) known[i] = secret[i]
    isChanged = true
  }
  return isChanged ? { ...memory, known } : memory
}
